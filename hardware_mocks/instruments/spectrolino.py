"""The GretagMacbeth Spectrolino, complete enough for ArgyllCMS to drive it."""

import struct
import termios

import numpy as np

from hardware_mocks.instruments.base import Simulator, Values

ACK = "1F0000"
NO_FILTER = 1
SPEEDS = {"4D27": termios.B9600, "4D28": termios.B19200, "4D99": termios.B57600}
# Handshakes, reflectance mode and factory white data: none changes what a pty carries.
ACCEPTED = {"4DCF", "4D1E", "4D1F", "4D9B", "4A"}
NAME = b"Spectrolino"
SERIAL = 21042
WHITE_PLATE = 0.9
NO_SPECTRUM = 0x0020


class SpectrolinoSimulator(Simulator):
    wavelengths = np.arange(380.0, 731.0, 10)
    geometries = ("45/0",)
    speed = termios.B9600
    fitted_filter = NO_FILTER
    _settings = "01000300"  # density standard, white base (paper), illuminant, observer
    _spectrum: Values | None = None
    _news = 0

    def _answer(self, request: str) -> str | None:
        if termios.tcgetattr(self._host_end)[5] != self.speed:
            return None
        if not request.startswith(";"):
            return ":2601"
        body = request.lstrip(";")
        if set(body) - set("0123456789ABCDEF"):
            return ":2602"
        return ":2603" if len(body) % 2 else f":{self._execute(body)}"

    def _execute(self, request: str) -> str:
        match request:
            case _ if request in ACCEPTED:
                pass
            case _ if request in SPEEDS:
                self.speed = SPEEDS[request]
            case _ if request.startswith("16") and len(request) == 10:
                self._settings = request[2:]
            case "5A010405":
                self._white_done, self._spectrum, self._news = False, None, 0
            case "33000000" | "33000100":
                self._button_enabled = request == "33000000"
            case "220907":
                return "2502" if self._flat else "2513" if self._calibrate_white() else "250E"
            case "20":
                return self._measure()
            case _:
                return self._report(request)
        return ACK

    def _report(self, request: str) -> str:
        state = f"01{self.fitted_filter:02X}{self._settings[2:4]}02"
        values = np.zeros(36) if self._spectrum is None else self._spectrum
        mask = _hex("H", NO_SPECTRUM if self._spectrum is None else 0)
        match request:
            case "00":
                return f"0B{self._settings}{self.fitted_filter:02X}"
            case "2B":
                made = (SERIAL, 1, 2003, 5, 12, 9, 30)
                return "31" + _hex("18s7HB3H", NAME, *made, 2, 380, 36, 10)
            case "B5":
                return "B6" + _hex("18sB8sI12s16x", NAME, 0x20, b"36.55.52", SERIAL, b"1.13")
            case "B301":
                return "B4" + _hex("B36fB18s", NO_FILTER, *[WHITE_PLATE] * 36, 0, b"Plate")
            case "07":
                news, self._news = self._news, 0
                return f"12{news:02X}09"
            case "B80900":
                return "B90900" + _hex("36f", *values.tolist()) + state + mask
            case "BA0904":
                # Argyll asks for XYZ and we never do, so a grey of the same lightness will serve.
                xyz = np.array([96.42, 100, 82.49]) * values[17]
                return "BB0904" + _hex("3f", *xyz) + state + self._settings[4:] + mask
        return "2604"

    def _measure(self) -> str:
        if self._flat:
            return "2502"
        if self._jammed:
            return "2508"
        if not self._calibrated:
            return "2537"
        (self._spectrum,), self._news = self._scan(), 1
        return "2500"

    def _pressed(self) -> None:
        if self._measure() != "2500":
            self._spectrum, self._news = None, 1


def _hex(layout: str, *fields: object) -> str:
    return struct.pack(f"<{layout}", *fields).hex().upper()
