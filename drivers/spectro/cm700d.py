"""Konica Minolta CM-700d and CM-600d: d/8, SCI and SCE from one trigger."""

from drivers.errors import DeviceError
from drivers.line import LostContact
from drivers.spectro import base
from drivers.spectro.base import InstrumentReading
from drivers.spectro.minolta import ERRORS, Minolta, Reply

SCI_AND_SCE = 3
FULL_SCALE = 10000
USER_CALIBRATION = (
    DeviceError,
    "is set to a user calibration that it lacks; switch user calibration off on the instrument",
)


class CM700d(Minolta):
    name = "CM-700d"
    wavelengths = tuple(map(float, range(400, 701, 10)))
    baud = 115200
    reply_seconds = 60.0
    errors = ERRORS | {
        "ER03": base.MISHEARD,
        "ER17": (DeviceError, "has a clock fault; set its date and time"),
        "ER22": USER_CALIBRATION,
        "ER28": base.NOT_READY,
        "ER35": base.NOT_READY,
        "ER36": USER_CALIBRATION,
    }
    status_fields = 8
    calibrated_states = (3,)
    flash_ready = 1
    busy_codes = ("ER28", "ER35")
    zero_command = "ZRC"

    # How a press is announced is not known, so only a reading that differs counts as new.
    _before_press: list[str] | None = None

    def _set_up(self) -> None:
        area, *_ = self._integers(self._ask("CPR", 5).fields)
        self._ask(f"CPS,{area},{SCI_AND_SCE},00,01,01")  # no delay, no averaging

    def _is_calibrated(self) -> bool:
        status = self._status()
        return status[2] in self.calibrated_states and not status[7]  # "recalibration advised"

    def _measure(self) -> InstrumentReading:
        self._status(charged=True)
        started = self._ask("MES,1")
        self._status()  # answers once the measurement is over
        return self._fetch("MDR", started)

    def _arm(self) -> None:
        self._before_press = self._fetch_twice(lambda: self._button_data(*self.errors))
        self._ask("SWS,1")

    def _await_press(self, seconds: float) -> InstrumentReading | None:
        def pressed() -> bool | None:
            def look() -> list[str]:
                return self._button_data("ER10", *self.busy_codes)

            # The second look keeps a damaged copy of the old reading from passing as new.
            return all(look() not in ([], self._before_press) for _ in range(2)) or None

        if not self._poll(pressed, seconds):
            return None
        with self._press_at_stake(LostContact):
            reading = self._fetch("RDR")
            self._ask("SWS,0")
        return reading

    def _button_data(self, *expected: str) -> list[str]:
        return self._ask("RDR,1", len(self.wavelengths), expected=expected).fields

    def _fetch(self, command: str, *earlier: Reply) -> InstrumentReading:
        def fetch() -> dict[str, Reply]:
            return {
                geometry: self._ask(f"{command},{index}", len(self.wavelengths))
                for index, geometry in enumerate(self.geometries, 1)
            }

        replies = self._fetch_twice(fetch)
        for reply in replies.values():
            self._integers(reply.fields)  # a decimal point would mean another scale
        return self._reading(replies, FULL_SCALE, *earlier)
