"""Getting the spectrophotometer ready, and a reading from it."""

from contextlib import suppress

import numpy as np

from drivers.spectro import NotCalibrated, ReadingLost
from drivers.spectro.base import InstrumentReading, Spectrophotometer
from station.acquisition.bench import Bench
from station.acquisition.requests import WHITE_PLATE, ZERO_TRAP, Aim, Steer
from station.spectra.spectrum import Spectrum
from station.spectra.types import Geometry


def ready_instrument(bench: Bench) -> tuple[Spectrophotometer, str]:
    """The instrument, calibrated, and its name."""
    instrument = bench.instrument()
    info = bench.step(instrument.connect)
    if not bench.step(instrument.is_calibrated):
        _calibrate(bench, instrument)
    return instrument, f"{info.model} {info.serial}"


def spectrum_of(reading: InstrumentReading, name: str, geometry: str | None = None) -> Spectrum:
    """By default without the gloss, which the camera does not see either."""
    geometry = geometry or ("SCE" if "SCE" in reading.spectra else next(iter(reading.spectra)))
    wavelengths, values = np.array(reading.wavelengths), np.array(reading.spectra[geometry])
    return Spectrum(name, wavelengths, values, Geometry(geometry), reading.uv)


def await_reading(
    bench: Bench, instrument: Spectrophotometer, aim: Aim
) -> InstrumentReading | Steer:
    """Wait for the instrument's button or the operator's key."""

    def wait() -> InstrumentReading | Steer:
        bench.ask(aim)
        while True:
            bench.operator.checkpoint()
            if steer := bench.operator.steer():
                return instrument.measure() if steer is Steer.MEASURE else steer
            try:
                if reading := instrument.poll_button(0.1):
                    return reading
            except ReadingLost as error:
                bench.note(str(error))

    with suppress(NotCalibrated):
        return wait()
    _calibrate(bench, instrument)
    return wait()


def _calibrate(bench: Bench, instrument: Spectrophotometer) -> None:
    if instrument.needs_zero:
        bench.ask(Aim(ZERO_TRAP, text="Put the instrument on its zero box, or face open space."))
        bench.step(instrument.calibrate_zero)
    bench.ask(Aim(WHITE_PLATE, text="Put the instrument on its white calibration plate."))
    bench.step(instrument.calibrate_white)
