"""Konica Minolta CM-2600d and CM-2500d: d/8, SCI and SCE from one trigger."""

from drivers.spectro.minolta import ERRORS, SPECULAR_ORDER, UV_IS_INCLUDED, Reply
from drivers.spectro.minolta_percent import PercentMinolta
from drivers.spectro.types import InstrumentReading

SCI_AND_SCE = 1
AREAS = {0: "MAV", 1: "SAV"}


class CM2600d(PercentMinolta):
    key, name = "cm2600d", "CM-2600d"
    wavelengths = tuple(map(float, range(360, 741, 10)))
    baud = 9600
    rtscts = True
    reply_seconds = 20.0
    errors = ERRORS
    status_fields = range(6, 7)
    calibrated_states = (2, 3)
    flash_ready = 0
    zero_command = "UZC"
    inferred = PercentMinolta.inferred | SPECULAR_ORDER | UV_IS_INCLUDED

    def _follow_slider(self, *, afresh: bool) -> None:
        area, _ = self._integers(self._ask("CPR", 2).fields)
        aperture = AREAS.get(area, f"area {area}")
        if afresh or aperture != self._aperture:
            self._ask(f"CPS,{area},{SCI_AND_SCE}")
            self._aperture = aperture

    def _arm(self) -> None:
        self._ask("SWE")

    def _await_press(self, seconds: float) -> InstrumentReading | None:
        if not self._line.wait(seconds):
            return None
        self._armed = False
        with self._press_at_stake():
            return self._confirmed(self._scaled(self._replies()), self._flash)

    def _replies(self) -> dict[str, Reply]:
        return {geometry: self._reply(len(self.wavelengths)) for geometry in self.geometries}
