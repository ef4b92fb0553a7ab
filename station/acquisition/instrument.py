"""Getting the spectrophotometer ready, and a reading from it."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from drivers.spectro import InstrumentReading, NotCalibrated, ReadingLost, Spectrophotometer
from drivers.spectro.types import InstrumentMode
from station.acquisition.bench import Bench
from station.acquisition.requests import WHITE_PLATE, ZERO_TRAP, Aim, Steer
from station.config.limits import FIXED
from station.records.reading import Reading
from station.spectra.metrics import apart_but_for_gloss
from station.spectra.spectrum import Spectrum
from station.spectra.types import Array, Geometry
from station.times import now


def ready_instrument(
    bench: Bench, geometry: str | None = None, uv: str | None = None, aperture: str | None = None
) -> tuple[Spectrophotometer, str]:
    """The instrument, calibrated in this mode, and its name. The settings fill in the mode."""
    instrument = bench.instrument()
    info = bench.step(instrument.connect)
    bench.step(partial(select_mode, bench, geometry, uv, aperture))
    if not bench.step(instrument.is_calibrated):
        _calibrate(bench, instrument)
    return instrument, f"{info.model} {info.serial}"


def select_mode(
    bench: Bench, geometry: str | None = None, uv: str | None = None, aperture: str | None = None
) -> InstrumentMode:
    instrument, chosen = bench.instrument(), bench.settings.instrument
    assert chosen
    return instrument.select(
        geometry, _stated(uv) or chosen.uv_condition, _stated(aperture) or chosen.aperture
    )


def _stated(word: str | None) -> str | None:
    return None if (word or "").strip().lower() in ("", "unknown") else word


class InstrumentResult(NamedTuple):
    """A sample's mean over its placements."""

    readings: list[Reading]  # one for each geometry that it gave, the one asked for first
    covariance: Array | None  # (31, 31): of the first, where the placements show it


def read_sample(
    bench: Bench,
    what: str,
    aim: Aim,
    mode: Reading | None = None,
    *,
    geometry: str | None = None,
    placements: int | None = None,
) -> InstrumentResult:
    """Read `what` in the geometry, UV condition and aperture of `mode`, or in the default ones."""
    geometry = geometry or (mode.geometry if mode and mode.geometry != Geometry.UNKNOWN else None)
    instrument, name = ready_instrument(
        bench, geometry, *((mode.uv, mode.aperture) if mode else ())
    )
    count = placements or (bench.settings.instrument.placements if bench.settings.instrument else 1)
    taken: list[InstrumentReading] = []
    while len(taken) < count:
        text = f"Hold the instrument to {'another part of ' * bool(taken)}{what}"
        asked = replace(aim, text=f"{text} (reading {len(taken) + 1} of {count}).")
        answer = bench.step(partial(_measure, bench, instrument, asked))
        apart = (
            apart_but_for_gloss(spectrum_of(answer, "").on_grid(), np.array(aim.like))
            if aim.like
            else 0
        )
        if apart > FIXED.other_sample and not bench.operator.confirm(
            f"That does not look like {what}: it is off by ΔE {apart:.0f}. Keep it all the same?"
        ):
            continue
        taken.append(answer)
    for warning in {warning for answer in taken for warning in answer.warnings}:
        bench.note(warning)

    readings, first = [], spectrum_of(taken[0], what, geometry)
    for kind in dict.fromkeys([first.geometry, *taken[0].spectra]):
        mean = np.mean([answer.spectra[kind] for answer in taken], axis=0)
        spectrum = replace(first, values=mean, geometry=Geometry(kind), instrument=name, time=now())
        how = {"placements": count, "aperture": taken[0].aperture}
        readings.append(Reading.from_spectrum(spectrum).changed(**how))
    each = np.array([spectrum_of(answer, what, geometry).on_grid() for answer in taken])
    return InstrumentResult(readings, np.cov(each.T) / count if count > 1 else None)


def _measure(bench: Bench, instrument: Spectrophotometer, aim: Aim) -> InstrumentReading:
    bench.ask(aim)
    with suppress(NotCalibrated):
        return instrument.measure()
    _calibrate(bench, instrument)
    bench.ask(aim)
    return instrument.measure()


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
