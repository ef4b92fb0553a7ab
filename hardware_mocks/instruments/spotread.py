"""ArgyllCMS's spotread with an i1Pro behind it, as a program that opens no real port.

The program only relays between its pipes and the pty. What it says is decided here.
"""

import shlex
import sys
from pathlib import Path

import numpy as np

from hardware_mocks.instruments.base import Simulator

STARTED = "started"  # the relay's first line
GREETING = (
    "Connecting to the instrument ..\nInstrument Type:   X-Rite i1 Pro\n"
    "Serial Number:     1042042\nFirmware version:  502\nU.V. filter ?:     No\n"
    "Init instrument success !\n\nSpot read needs a calibration before continuing\n"
)
PLACE_ON_WHITE = (
    "\nPlace the instrument on its reflective white reference S/N 1042042,\n"
    " and then hit any key to continue,\n or hit Esc or Q to abort: "
)
READY = (
    "\nPlace instrument on spot to be measured,\n"
    "Hit ESC or Q to exit, instrument switch or any other key to take a reading: "
)
CALIBRATION_FAILED = (
    "\nCalibration failed with 'Measurement misread' (Light level is too low)\n"
    "Hit any key to retry, or Esc or Q to abort:\n"
)
BAD_LINK = (
    "\nSpot read failed due to communication problem.\n"
    "Hit Esc or Q to give up, any other key to retry:"
)
END = "\x04"  # has the relay end


class SpotreadSimulator(Simulator):
    """Its `port` names the program and the instrument's number, as the driver wants them."""

    wavelengths = np.arange(380.0, 731.0, 10)
    geometries = ("45/0",)
    line_end = ""
    _prompt = PLACE_ON_WHITE

    def start(self) -> None:
        super().start()
        program = self._link.with_name("spotread")
        relay = Path(__file__).with_name("spotread_relay.py")
        command = shlex.join([sys.executable, "-I", "-S", str(relay), str(self._link)])
        program.write_text(f"#!/bin/sh\nexec {command}\n")
        program.chmod(0o700)
        self.port = f"{program}:1"

    def _answer(self, request: str) -> str:
        if request == STARTED:
            self._white_done = False
            return GREETING + self._ask(PLACE_ON_WHITE)
        if request == "q":
            return END
        if self._prompt == BAD_LINK:
            return self._ask(READY)
        if self._prompt == READY and request == "k":
            return "\nDoing a calibration\n" + self._ask(PLACE_ON_WHITE)
        return self._flash()

    def _pressed(self) -> None:
        self._say(self._flash())

    def _ask(self, prompt: str) -> str:
        self._prompt, self._button_enabled = prompt, prompt == READY
        return prompt

    def _flash(self) -> str:
        if self._flat or self._jammed:
            cause = "Power failure" if self._flat else "Drive error"
            return f"\nGot fatal error 'Hardware Failure' ({cause})\n{END}"
        if self._prompt != READY:
            if self._calibrate_white():
                return "\nCalibration complete\n" + self._ask(READY)
            return self._ask(CALIBRATION_FAILED)
        if not self._calibrated:
            complaint = "\nSpot read failed because instruments needs calibration.\n"
            return complaint + self._ask(PLACE_ON_WHITE)
        # Damage happens on the instrument's cable, never in the pipe, and spotread notices it.
        if self.faults & {"instrument-garbled", "instrument-garbled-once"}:
            self.faults.discard("instrument-garbled-once")
            return self._ask(BAD_LINK)
        (spectrum,) = self._scan()
        values = ", ".join(f"{value:g}" for value in (100 * spectrum).tolist())
        return f"\nSpectrum from 380.000 to 730.000 nm in 36 steps\n{values}\n{READY}"

    def _damage(self, data: bytearray) -> None:
        """None, in a pipe."""
