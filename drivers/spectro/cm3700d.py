"""Konica Minolta CM-3700d: a d/8 bench instrument that reads one geometry at a time."""

from drivers.spectro import meanings
from drivers.spectro.minolta import ERRORS, Reply
from drivers.spectro.minolta_percent import PercentMinolta
from drivers.spectro.types import (
    UV_CALIBRATED,
    UV_EXCLUDED,
    UV_INCLUDED,
    InstrumentCapabilities,
    InstrumentMode,
)

MODEL_CODE = "1"
MASKS = ("LAV", "MAV", "SAV")
SPECULAR_CODES = {"SCE": 1, "SCI": 0}
FIRST_BLOCK = 30  # values; the rest come on request


class CM3700d(PercentMinolta):
    key, name = "cm3700d", "CM-3700d"
    wavelengths = tuple(map(float, range(360, 741, 10)))
    baud = 9600
    xonxoff = True
    reply_seconds = 20.0
    errors = ERRORS
    status_fields = range(4, 12)  # the sources name the first four
    flash_ready = 0
    zero_command = "UZC"
    uv_positions = range(1000)
    advice = PercentMinolta.advice | {"aperture": "fit that mask"}
    inferred = PercentMinolta.inferred | {
        "uv-amount": "A UV amount of 999 is full UV, and 0 is none.",
        "calibration": "Each geometry, UV condition and aperture needs its own calibration.",
    }

    # The instrument does not say in which mode it was calibrated, so only our own counts.
    _sent: InstrumentMode | None = None
    _zeroed = _calibrated = False

    def _is_this_model(self, code: str, span: list[str]) -> bool:
        return code == MODEL_CODE

    def _set_up(self) -> None:
        if self._sent:  # after a break in contact, in which it may have been switched off
            self._send_mode(self._sent)

    def _capabilities(self) -> InstrumentCapabilities:
        mask = self._status()[1]
        if mask not in range(len(MASKS)):
            raise self._fault("has no target mask; fit one")
        self._aperture = MASKS[mask]
        return InstrumentCapabilities(
            tuple(SPECULAR_CODES), tuple(self._uv_amounts()), (self._aperture,), has_button=False
        )

    def _uv_amounts(self) -> dict[str, int]:
        own = {} if self._uv_position is None else {UV_CALIBRATED: self._uv_position}
        return {UV_INCLUDED: 999, UV_EXCLUDED: 0} | own

    def _enter(self, mode: InstrumentMode) -> None:
        if mode != self._sent:
            self._sent, self._zeroed, self._calibrated = None, False, False
            self._send_mode(mode)
            self._sent = mode

    def _send_mode(self, mode: InstrumentMode) -> None:
        specular, area = SPECULAR_CODES[mode.geometry], MASKS.index(mode.aperture)
        self._ask(f"CPS,01,{specular},{area},{self._uv_amounts()[mode.uv]:03},0")

    def _is_calibrated(self) -> bool:
        self._settle()
        return self._calibrated and not self._scale_in_doubt and self._status()[2:4] == [1, 1]

    def _calibrate_zero(self) -> None:
        self._settle()
        self._zeroed = self._calibrated = False
        super()._calibrate_zero()
        self._zeroed = True

    def _calibrate_white(self) -> None:
        self._settle()
        self._require(self._zeroed, meanings.NO_ZERO)
        self._calibrated = False
        super()._calibrate_white()
        self._calibrated = True

    def _prepare(self) -> str:
        mode = self._settle()
        self._require(self._calibrated, meanings.UNCALIBRATED)
        return mode.uv

    def _replies(self) -> dict[str, Reply]:
        assert self._sent
        first = self._reply(FIRST_BLOCK)
        rest = self._ask("&", len(self.wavelengths) - FIRST_BLOCK)
        # Of two statuses the higher is the warning, if there is one.
        whole = Reply(max(first.status, rest.status), first.fields + rest.fields)
        return {self._sent.geometry: whole}
