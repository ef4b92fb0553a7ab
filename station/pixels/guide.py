"""Steadier colours to look the lattice up by, where pixels are noisy.

The estimator bends, so the mean of noisy pixels' spectra is not the spectrum of their mean. A pixel
therefore takes its affine map from the colour around it, and then goes through that map unsmoothed.
"""

import numpy as np

from station.imaging.raw import Pixels
from station.pixels.kernels import DARK, RADIUS, surroundings
from station.pixels.scene import Scene

_HARMLESS = 0.012  # noise over the root of the level; it shifts a mean by about ΔE 0.05
_MOST_SHIFT = 4  # in standard deviations of the noise, so that an edge stays an edge
_ROWS_SAMPLED = 6


class Guide:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        unlimited = np.full(scene.channels, 1e6, np.float32)
        lit = scene.covered_rows
        tops = lit[np.linspace(0, len(lit), _ROWS_SAMPLED + 2, dtype=int)[1:-1]]
        rows = [self._with_surroundings(range(top, top + 1), unlimited) for top in tops]
        own, around = (np.hstack(each) for each in zip(*rows, strict=True))
        noise = np.abs(own - around) / np.sqrt(np.maximum(around, 0) + DARK)
        noise = noise[:, ~np.isnan(noise).any(axis=0)]
        self._noise = 1.48 * np.median(noise, axis=1) if noise.size else noise

    def responses(self, rows: range) -> tuple[Pixels, Pixels]:
        """The pixels' own responses, and those to look them up by."""
        if np.any(self._noise > _HARMLESS):
            return self._with_surroundings(rows, _MOST_SHIFT * self._noise)
        own = self._scene.responses(rows)
        return own, own

    def _with_surroundings(self, rows: range, reach: Pixels) -> tuple[Pixels, Pixels]:
        height, width = self._scene.shape
        wider = range(max(rows.start - RADIUS, 0), min(rows.stop + RADIUS, height))
        planes = self._scene.responses(wider).reshape(-1, len(wider), width)
        first_row = rows.start - wider.start
        own = planes[:, first_row : first_row + len(rows)].copy()
        around = np.empty_like(own)
        surroundings(planes, first_row, reach, around)
        return own.reshape(len(own), -1), around.reshape(len(own), -1)
