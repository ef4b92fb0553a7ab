"""What the simulated instruments share: optics, a button, and faults on the wire."""

import time
from abc import abstractmethod
from collections.abc import Callable
from itertools import pairwise
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from hardware_mocks.pty_device import PtyDevice

Values = NDArray[np.float64]

FAULTS: dict[str, tuple[bool, str]] = {
    "instrument-silent": (True, "The instrument never answers."),
    "instrument-garbled": (True, "Every reply from the instrument is garbled."),
    "instrument-garbled-once": (False, "One reply from the instrument is garbled."),
    "instrument-split": (False, "Replies come in pieces, up to the next spectrum."),
    "instrument-uncalibrated": (True, "The instrument lost its calibration and cannot regain it."),
    "instrument-unplugged": (True, "The instrument's cable is out."),
    "instrument-low-battery": (True, "The instrument has too little power to fire its lamp."),
    "instrument-jammed": (True, "A moving part of the instrument is jammed."),
}
NOISE = 0.0002  # standard deviation in each band
DARKEST_WHITE, LIGHTEST_ZERO = 0.7, 0.02
WRONG_MODE_GAIN = 0.95  # on a reading in another mode than that of the calibration


class Simulator(PtyDevice):
    """`read(wavelengths, geometry)` gives the reflectance of whatever is at the aperture."""

    unplugged_fault = "instrument-unplugged"
    wavelengths: ClassVar[Values]
    geometries: ClassVar[tuple[str, ...]]
    line_end = "\r\n"
    uv_share = 1.0  # how much of its flash's UV reaches the sample

    def __init__(self, read: Callable[[Values, str], Values], faults: set[str]) -> None:
        super().__init__(faults)
        self._read = read
        self._random = np.random.default_rng(0)
        self._white_done = False
        self._button_enabled = False
        self._button_held = False

    def press_button(self) -> None:
        """Press the button, and hold it until the host enables it."""
        with self._lock:
            self._button_held = True
            self._follow_button()

    @abstractmethod
    def _answer(self, request: str) -> str | None: ...

    def _pressed(self) -> None:
        """Only an instrument that enables its button comes here."""

    @property
    def _calibrated(self) -> bool:
        if "instrument-uncalibrated" in self.faults:
            self._white_done = False
        return self._white_done

    @property
    def _flat(self) -> bool:
        return "instrument-low-battery" in self.faults

    @property
    def _jammed(self) -> bool:
        return "instrument-jammed" in self.faults

    def _scan(self) -> list[Values]:
        """A noisy spectrum for each geometry."""
        noise = self._random.normal(0, NOISE, (len(self.geometries), len(self.wavelengths)))
        truth = [self._read(self.wavelengths, geometry) for geometry in self.geometries]
        return list(np.maximum(truth + noise, 0))

    def _level(self) -> float:
        return float(np.median(self._scan()[0]))

    def _calibrate_white(self) -> bool:
        self._white_done = self._level() >= DARKEST_WHITE
        return self._calibrated

    def _hear(self, line: str) -> None:
        if "instrument-silent" not in self.faults:
            if reply := self._answer(line):
                self._say(reply)
            self._follow_button()

    def _follow_button(self) -> None:
        if self._button_held and self._button_enabled and "instrument-silent" not in self.faults:
            self._button_held = False
            self._pressed()

    def _damage(self, data: bytearray) -> None:
        if "instrument-garbled" in self.faults or "instrument-garbled-once" in self.faults:
            self.faults.discard("instrument-garbled-once")
            data[(len(data) - len(self.line_end)) // 3] ^= 0x80

    def _say(self, reply: str) -> None:
        data = bytearray(f"{reply}{self.line_end}".encode())
        self._damage(data)
        if "instrument-split" not in self.faults:
            self._write(bytes(data))
            return
        if len(reply) > 120:  # nothing but a spectrum is this long
            self.faults.discard("instrument-split")
        cuts = (0, 1, len(data) // 2, len(data) - 1, len(data))
        for start, end in pairwise(cuts):
            time.sleep(0.002)
            self._write(bytes(data[start:end]))
