"""The lens's focus ring, and the blur that it puts on every frame when it is wrong."""

import math
from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import NDArray

Mosaic = NDArray[np.uint16]
Expose = Callable[[float, float, int], Mosaic]

FAULT = "out-of-focus"
KNOCK = 6  # steps from sharp at which the fault leaves the ring
_END_STOP = 20
_BLUR = 0.001  # standard deviation for each step, in frame widths
_ELECTRONS_PER_COUNT = 2.6


class Lens:
    """The fault is in force exactly while the ring is off its sharp position."""

    def __init__(self, expose: Expose, faults: set[str]) -> None:
        self._sharp, self._faults = expose, faults
        self._steps = 0
        self._random = np.random.default_rng(0)

    def turn(self, steps: int) -> int:
        """Turn the ring, and say how many steps from sharp it now is."""
        self._steps = max(-_END_STOP, min(self._error() + steps, _END_STOP))
        (self._faults.add if self._steps else self._faults.discard)(FAULT)
        return self._steps

    def expose(self, seconds: float, f_number: float, iso: int) -> Mosaic:
        mosaic = self._sharp(seconds, f_number, iso)
        if not (error := self._error()):
            return mosaic
        sigma = abs(error) * _BLUR * mosaic.shape[1] / 2  # a Bayer plane is half as wide
        # Blurring smooths the sensor's noise too, which a real lens cannot: put that share back.
        lost_noise = math.sqrt(max(0, 1 - 1 / (4 * math.pi * sigma**2)))
        blurred = np.empty_like(mosaic)
        for row, column in np.ndindex(2, 2):
            plane = mosaic[row::2, column::2].astype(np.float32)
            level = cv2.GaussianBlur(plane, (0, 0), sigma)
            noise = self._random.standard_normal(level.shape, np.float32) * lost_noise
            level = level + noise * np.sqrt(level / _ELECTRONS_PER_COUNT)
            blurred[row::2, column::2] = np.rint(level).clip(0, 2**14 - 1)
        return blurred

    def _error(self) -> int:
        self._steps = (self._steps or KNOCK) if FAULT in self._faults else 0
        return self._steps
