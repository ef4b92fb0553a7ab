"""Steadier colours to look the lattice up by, where pixels are noisy.

The estimator bends, so the mean of noisy pixels' spectra is not the spectrum of their mean. A pixel
therefore takes its affine map from the colour around it, and then goes through that map unsmoothed.
"""

import cv2
import numpy as np

from station.imaging.raw import Pixels
from station.pixels.kernels import DARK
from station.pixels.scene import Scene

_RADIUS = 4
_HARMLESS = 0.012  # noise over the root of the level; it shifts a mean by about ΔE 0.05
_MOST_SHIFT = 4  # in standard deviations of the noise, so that an edge stays an edge
_STRIPS_SAMPLED = 6


class Guide:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        height = scene.shape[0]
        tops = np.unique(np.linspace(0, height, _STRIPS_SAMPLED + 2, dtype=int)[1:-1])
        rows = [self._with_surroundings(range(top, top + 1)) for top in tops]
        own, around = (np.hstack(each) for each in zip(*rows, strict=True))
        noise = np.abs(own - around) / _noise_shape(around)
        noise = noise[:, ~np.isnan(noise).any(axis=0)]
        self._noise = 1.48 * np.median(noise, axis=1, keepdims=True) if noise.size else noise

    def responses(self, rows: range) -> tuple[Pixels, Pixels]:
        """The pixels' own responses, and those to look them up by."""
        if not np.any(self._noise > _HARMLESS):
            own = self._scene.responses(rows)
            return own, own
        own, around = self._with_surroundings(rows)
        np.copyto(around, own, where=np.isnan(around))
        reach = _MOST_SHIFT * self._noise * _noise_shape(around)
        return own, around.clip(own - reach, own + reach)

    def _with_surroundings(self, rows: range) -> tuple[Pixels, Pixels]:
        height, width = self._scene.shape
        wider = range(max(rows.start - _RADIUS, 0), min(rows.stop + _RADIUS, height))
        planes = self._scene.responses(wider).reshape(-1, len(wider), width)
        # Not cv2.blur, whose running sums would carry a NaN along the whole row.
        box = np.full(2 * _RADIUS + 1, 1 / (2 * _RADIUS + 1), np.float32)
        means = np.array([cv2.sepFilter2D(plane, -1, box, box) for plane in planes])
        kept = slice(rows.start - wider.start, rows.stop - wider.start)
        own, around = (each[:, kept].reshape(len(planes), -1) for each in (planes, means))
        return np.ascontiguousarray(own), np.ascontiguousarray(around)


def _noise_shape(levels: Pixels) -> Pixels:
    return np.sqrt(np.maximum(levels, 0) + DARK)
