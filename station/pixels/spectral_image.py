"""A capture as a picture with a spectrum at every pixel."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from station.config.limits import FIXED
from station.errors import FrameError, InputError
from station.imaging.box import Box
from station.imaging.capture import Capture
from station.imaging.checks import require_still
from station.measuring.reader import Reader
from station.pixels.compiler import refitted
from station.pixels.guide import Guide
from station.pixels.lattice import Lattice
from station.pixels.renderings import Rendering
from station.pixels.scene import LampPlanes, Scene, in_threads
from station.pixels.writers import assembled
from station.spectra.metrics import delta_e
from station.spectra.samples import Samples
from station.spectra.types import Array

_SHIFT_WINDOWS = (800, 400, 200)
# The picture's colours are sampled in blocks, large enough to be nearly free of noise.
_BLOCK, _BLOCK_ROWS, _MOST_COLOURS = 16, 48, 600
_COLOUR_STEPS = (0.02, 0.035, 0.06)
_ASTRAY = 1.0  # ΔE from the exact estimator
_WORTH_A_NOTE = 0.01  # of the picture


@dataclass(frozen=True)
class Survey:
    """What the exact estimator says of the picture's main colours."""

    delta_e: float | None  # mean, of the lattice from it
    notes: tuple[str, ...]


class SpectralImage:
    """Refuses frames that are not aligned. Masked pixels are NaN."""

    def __init__(
        self, capture: Capture, reader: Reader, lattice: Lattice, crop: Box | None, binning: int
    ) -> None:
        self.box = box = crop or Box(0, 0, *capture.main.size)
        box.require_inside(capture.main.size)
        if not 1 <= binning <= min(box.width, box.height):
            raise InputError(
                f"A picture of {box.width}×{box.height} cannot be binned by {binning}."
            )
        exposures = []
        for lamp, white in zip(capture.lamps, lattice.white.reshape(-1, 3), strict=True):
            flat = capture.corrections[lamp]  # the lattice takes responses as shares of its white
            in_whites = replace(flat, gain=flat.gain * white)
            exposures.append(LampPlanes(capture.frames[lamp], in_whites, box))
        self._scene = Scene(exposures, box, binning)
        self.shape = self._scene.shape
        if not len(self._scene.covered_rows):
            raise FrameError(
                f"All of {box} lies outside the area where uneven light is corrected: "
                "crop elsewhere, or calibrate with a flat board that covers it."
            )
        _require_aligned(capture, box)
        blocks = Scene(exposures, box, min(_BLOCK, box.width, box.height))
        self._lattice, self.survey = _surveyed(lattice, reader, blocks)
        self._guide = Guide(self._scene)
        self._unusable = self._masked = 0

    def strips(self, rendering: Rendering) -> Iterator[NDArray[Any]]:
        """Each (rows, width, values), from the top."""
        matrix, finish = rendering
        lattice = self._lattice if matrix is None else self._lattice.then(matrix)

        def render(rows: range) -> tuple[NDArray[Any], int, int]:
            responses, guides = self._guide.responses(rows)
            values = lattice.apply(responses, guides)
            masked = np.count_nonzero(np.isnan(values[:, 0]))
            unusable = np.count_nonzero(np.isnan(responses).any(axis=0)) if masked else 0
            return finish(values).reshape(len(rows), self.shape[1], -1), int(unusable), int(masked)

        self._unusable = self._masked = 0
        for strip, unusable, masked in in_threads(render, self._scene.strips):
            self._unusable += unusable
            self._masked += masked
            yield strip

    def array(self, rendering: Rendering) -> NDArray[Any]:
        return assembled(self.strips(rendering), self.shape[0])

    @property
    def masked(self) -> dict[str, float]:
        """Shares of the picture by cause, once it has been rendered."""
        counts = {
            "outside_flat_field": self._scene.outside,
            "clipped": self._unusable - self._scene.outside,
            "unfamiliar": self._masked - self._unusable,
        }
        return {cause: int(count) / prod(self.shape) for cause, count in counts.items()}


def _require_aligned(capture: Capture, box: Box) -> None:
    """The middle in full detail, and then the whole, which shows a shift too large for that."""
    width, height = capture.main.size
    side = next((side for side in _SHIFT_WINDOWS if 2 * side <= min(width, height)), 0)
    x = min(max(box.x + (box.width - side) // 2, 0), width - side)
    y = min(max(box.y + (box.height - side) // 2, 0), height - side)
    if side:
        require_still(capture.frames, Box(x, y, side, side), "sample", FIXED.picture_shift)
    require_still(capture.frames, box, "sample", max(4, max(box.width, box.height) / 250))


def _surveyed(lattice: Lattice, reader: Reader, blocks: Scene) -> tuple[Lattice, Survey]:
    """The lattice is checked against the exact estimator, and if it can be, drawn to it."""
    # One lamp's table is the estimator's own, and needs only a spot check.
    step = 1 if len(reader.lamps) > 1 else len(blocks.covered_rows) // _BLOCK_ROWS + 1
    rows = blocks.covered_rows[::step].tolist() or [0]
    levels = np.hstack(list(in_threads(blocks.responses, (range(row, row + 1) for row in rows))))
    levels = levels[:, ~np.isnan(levels).any(axis=0)]
    responses, shares = _main_colours(levels.T * lattice.white, lattice.white)
    usable = ~np.isnan(lattice(responses)[:, 0])
    responses, shares = responses[usable], shares[usable]
    if not len(responses):
        return lattice, Survey(None, ())
    names = ("",) * len(responses)
    exact = reader.estimator.predict(Samples(names=names, lamps=reader.lamps, responses=responses))
    lattice = refitted(lattice, responses, exact.reflectance)
    errors = delta_e(lattice(responses), exact.reflectance)
    findings = {
        "is unlike the profile's training samples, so it is less certain": exact.unfamiliar,
        "shows an optical brightener, so it holds for this light only": exact.fluorescent,
        f"lies over ΔE {_ASTRAY:g} from what a measurement would give": errors > _ASTRAY,
    }
    notes = [
        f"About {shares[found].sum():.0%} of the picture {finding}."
        for finding, found in findings.items()
        if shares[found].sum() >= _WORTH_A_NOTE
    ]
    return lattice, Survey(float(np.average(errors, weights=shares)), tuple(notes))


def _main_colours(responses: Array, white: Array) -> tuple[Array, Array]:
    """Like blocks averaged, the most frequent first, with their shares of all blocks."""
    roots = np.sqrt((responses / white).clip(0))
    # Coarser until nearly all blocks are in, or a noisy ground's shades would crowd out a motif.
    for step in _COLOUR_STEPS:
        # As the digits of one number, which sorts much faster than rows do.
        keys = (roots / step).astype(np.int64) @ 101 ** np.arange(len(white))
        _, group, counts = np.unique(keys, return_inverse=True, return_counts=True)
        main = np.argsort(-counts, kind="stable")[:_MOST_COLOURS]
        if counts[main].sum() >= 0.95 * len(responses):
            break
    sums = np.column_stack([np.bincount(group, channel) for channel in responses.T])
    return sums[main] / counts[main, None], counts[main] / len(responses)
