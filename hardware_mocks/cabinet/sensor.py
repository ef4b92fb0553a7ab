"""From light to counts, as in a D7000: noise, pre-scaled red and blue, and early clipping."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from hardware_mocks.cabinet.bands import Image

BAYER = ((0, 0, 0), (0, 1, 1), (1, 0, 1), (1, 1, 2))  # row, column, channel: RGGB
_PRESCALE = ((1.12, 1.0), (1.0, 1.14))
_CLIP = ((16383, 15778), (15778, 16383))
_ELECTRONS_PER_COUNT = 2.6  # at ISO 100
_READ_NOISE = 1.66  # counts
_STRIP = 1 << 16  # pixels at a time, which stay in the processor's cache


class Sensor:
    def __init__(self, width: int, random: np.random.Generator) -> None:
        self._random = random
        self._rows = 2 * (_STRIP // width // 2)
        repeats = (self._rows // 2, width // 2)
        self._prescale = np.tile(np.array(_PRESCALE, np.float32), repeats)
        self._clip = np.tile(np.array(_CLIP, np.float32), repeats)
        # Fresh normal numbers would cost more than all the rest: each row takes a random run.
        self._runs = sliding_window_view(random.standard_normal(8 * _STRIP, np.float32), width)

    def read(self, signal: Image, iso: int) -> NDArray[np.uint16]:
        """Digitise a mosaic of expected counts."""
        counts = np.empty(signal.shape, np.uint16)
        gain = iso / 100
        for top in range(0, len(signal), self._rows):
            expected = signal[top : top + self._rows]
            prescale = self._prescale[: len(expected)]
            level = expected / prescale
            noise = self._runs[self._random.integers(len(self._runs), size=len(level))]
            level += noise * np.sqrt(level * (gain / _ELECTRONS_PER_COUNT) + _READ_NOISE**2 * gain)
            level = np.rint(np.rint(level) * prescale)
            counts[top : top + self._rows] = np.minimum(level.clip(0), self._clip[: len(level)])
        return counts
