"""Konica Minolta CM-2600d and CM-2500d: d/8, SCI and SCE from one trigger."""

from statistics import median

from drivers.spectro.base import Garbled, InstrumentReading, NotCalibrated
from drivers.spectro.minolta import ERRORS, Minolta, Reply

SCI_AND_SCE = 1
WHITE_PLATE = (0.7, 1.1)  # any plate reads within this, and only one power of ten can
SPIKE = 0.03  # one band this far beyond both neighbours; about 1 dyed fabric in 100 has one
AGREEMENT = 0.01


class CM2600d(Minolta):
    name = "CM-2600d"
    wavelengths = tuple(map(float, range(360, 741, 10)))
    baud = 9600
    rtscts = True
    reply_seconds = 20.0
    errors = ERRORS
    status_fields = 6
    calibrated_states = (2, 3)
    flash_ready = 0
    zero_command = "UZC"

    # No source shows the digits. With a decimal point they are percent; without one,
    # only the white plate can tell what stands for 100 %.
    _integer_scale: float | None = None
    _scale_in_doubt = False

    def _set_up(self) -> None:
        area, _ = self._integers(self._ask("CPR", 2).fields)
        self._ask(f"CPS,{area},{SCI_AND_SCE}")

    def _is_calibrated(self) -> bool:
        return super()._is_calibrated() and not self._scale_in_doubt

    def _calibrate_white(self) -> None:
        super()._calibrate_white()
        plate = self._trigger()
        level = median(self._numbers(plate["SCI"].fields))
        decimal = self._is_decimal(plate)
        low, high = WHITE_PLATE
        for scale in (100.0,) if decimal else (1e3, 1e4, 1e5):
            if low <= level / scale <= high:
                self._integer_scale = None if decimal else scale
                self._scale_in_doubt = False
                return
        self._scale_in_doubt = True
        raise self._fault(
            f"reads its white plate as {level:g}, which fits no known scale; "
            "keep it on the plate and calibrate again"
        )

    def _measure(self) -> InstrumentReading:
        return self._confirmed(self._scaled(self._trigger()))

    def _arm(self) -> None:
        self._ask("SWE")

    def _await_press(self, seconds: float) -> InstrumentReading | None:
        if not self._line.wait(seconds):
            return None
        self._armed = False
        with self._press_at_stake():
            return self._confirmed(self._scaled(self._replies()))

    def _trigger(self) -> dict[str, Reply]:
        self._status(charged=True)
        self._line.send("MES")
        return self._replies()

    def _replies(self) -> dict[str, Reply]:
        return {geometry: self._reply(len(self.wavelengths)) for geometry in self.geometries}

    def _is_decimal(self, replies: dict[str, Reply]) -> bool:
        points = {"." in field for reply in replies.values() for field in reply.fields}
        if len(points) > 1:
            raise self._garbled(",".join(replies["SCI"].fields))
        return points.pop()

    def _scaled(self, replies: dict[str, Reply]) -> InstrumentReading:
        scale = 100.0 if self._is_decimal(replies) else self._integer_scale
        if scale is None or self._scale_in_doubt:
            self._scale_in_doubt = True
            raise self._fault(
                "sends numbers whose scale is not yet known; calibrate it on its white plate",
                NotCalibrated,
            )
        return self._reading(replies, scale)

    def _confirmed(self, reading: InstrumentReading) -> InstrumentReading:
        """A reading cannot be fetched twice. A damaged digit shows as a spike: see if it recurs."""
        if any(map(_has_spike, reading.spectra.values())):
            again = self._scaled(self._trigger())
            if any(
                abs(first - second) > AGREEMENT
                for geometry, values in reading.spectra.items()
                for first, second in zip(values, again.spectra[geometry], strict=True)
            ):
                raise self._fault("sent a reading with a stray value; check the cable", Garbled)
        return reading


def _has_spike(values: tuple[float, ...]) -> bool:
    return any(
        not min(before, after) - SPIKE <= value <= max(before, after) + SPIKE
        for before, value, after in zip(values, values[1:], values[2:], strict=False)
    )
