"""Konica Minolta's framing: comma-separated commands, and replies that start OKnn or ERnn."""

import re
from collections.abc import Mapping
from typing import ClassVar, NamedTuple

from drivers.errors import DeviceError
from drivers.line import PassingFault
from drivers.spectro import base
from drivers.spectro.base import InstrumentInfo, InstrumentReading, Meaning, Spectrophotometer

REPLY = re.compile(r"(OK|ER)[0-9]{2} *(,[ -~]*)?")
NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?")
MODEL_NAMES = {"03": "CM-2600d", "13": "CM-2500d", "0100": "CM-700d"}

WEAK_LAMP = "The instrument's lamp is getting weak; have it replaced soon."
LOW_BATTERY = "The instrument's battery is low; connect its mains adapter."
WARNINGS = {
    "OK00": (),
    "OK02": (WEAK_LAMP,),
    "OK03": (LOW_BATTERY,),
    "OK04": (WEAK_LAMP, LOW_BATTERY),
    "OK05": (),  # concerns a target stored in the instrument, which we do not use
    "OK09": ("The reflectance is above the instrument's range.",),
}
ERRORS: dict[str, Meaning] = {
    "ER00": base.MISHEARD,
    "ER02": (DeviceError, "has too little battery left; connect its mains adapter"),
    "ER05": base.LAMP_FAILED,
    "ER07": base.UNCALIBRATED,
    "ER08": base.MISHEARD,
    "ER10": base.NO_DATA,
    "ER11": (
        DeviceError,
        "could not calibrate; use open space or the zero box for zero, "
        "and its own clean plate for white",
    ),
    "ER13": base.BROKEN,
    "ER20": base.BROKEN,
    "ER24": base.UNCALIBRATED,
    "ER25": (DeviceError, "has a mask that does not match its area setting; make the two agree"),
    "ER27": (PassingFault, "could not charge its flash; connect its mains adapter"),
}


class Reply(NamedTuple):
    status: str
    fields: list[str]


class Minolta(Spectrophotometer):
    geometries = ("SCI", "SCE")
    needs_zero = True
    status_fields: ClassVar[int]
    calibrated_states: ClassVar[tuple[int, ...]]
    flash_ready: ClassVar[int]
    busy_codes: ClassVar[tuple[str, ...]] = ()
    zero_command: ClassVar[str]

    def _ask(self, command: str, count: int = 0, *, expected: tuple[str, ...] = ()) -> Reply:
        self._line.send(command)
        return self._reply(count, expected=expected)

    def _reply(
        self, count: int, *, expected: tuple[str, ...] = (), seconds: float | None = None
    ) -> Reply:
        """One line with `count` fields. An error is raised unless its code is `expected`."""
        line = self._receive(seconds)
        if not REPLY.fullmatch(line):
            raise self._garbled(line)
        status, *fields = (field.strip() for field in line.rstrip(", ").split(","))
        if status in expected:
            return Reply(status, [])
        if status.startswith("ER"):
            raise self._refusal(status)
        if len(fields) != count:
            raise self._garbled(line)
        return Reply(status, fields)

    def _numbers(self, fields: list[str]) -> list[float]:
        if not all(map(NUMBER.fullmatch, fields)):
            raise self._garbled(",".join(fields))
        return list(map(float, fields))

    def _integers(self, fields: list[str]) -> list[int]:
        if any("." in field for field in fields):
            raise self._garbled(",".join(fields))
        return list(map(int, self._numbers(fields)))

    def _identify(self) -> InstrumentInfo:
        self._line.send("IDR")
        code, rom, serial, _, *span = self._reply(7, seconds=base.GREETING_SECONDS).fields
        model = MODEL_NAMES.get(code, f"Konica Minolta model {code}")
        first, second, *_, last = self.wavelengths
        if self._numbers(span) != [first, last, second - first]:
            raise self._wrong_instrument(f"a {model}")
        return InstrumentInfo(model, serial, f"{rom[0]}.{rom[1:]}" if len(rom) == 3 else rom)

    def _status(self, *, charged: bool = False) -> list[int]:
        """Flash, battery, calibration and so on, once it is idle and, if need be, charged."""

        def look() -> list[int] | None:
            reply = self._ask("STR", self.status_fields, expected=self.busy_codes)
            status = self._integers(reply.fields)
            return status if status and (status[0] == self.flash_ready or not charged) else None

        status = self._poll(look, self._timeout or self.reply_seconds)
        if status is None:
            raise self._fault("stays busy; check its power, and switch it off and on")
        return status

    def _is_calibrated(self) -> bool:
        return self._status()[2] in self.calibrated_states

    def _calibrate_zero(self) -> None:
        self._status(charged=True)
        self._ask(self.zero_command)

    def _calibrate_white(self) -> None:
        self._status(charged=True)
        self._ask("CAL")

    def _reading(
        self, replies: Mapping[str, Reply], full_scale: float, *earlier: Reply
    ) -> InstrumentReading:
        spectra = {
            geometry: self._spectrum(value / full_scale for value in self._numbers(reply.fields))
            for geometry, reply in replies.items()
        }
        warnings = dict.fromkeys(
            warning
            for status, _ in (*earlier, *replies.values())
            for warning in WARNINGS.get(status, (f"The instrument gave warning {status}.",))
        )
        return InstrumentReading(self.wavelengths, spectra, "UV included", tuple(warnings))
