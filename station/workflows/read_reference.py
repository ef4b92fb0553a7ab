"""Getting a reference: patch by patch from the instrument, or from a file."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Literal

import numpy as np

from drivers.spectro import InstrumentReading, NotCalibrated, ReadingLost, Spectrophotometer
from station.charts.layout import Chart
from station.charts.matching import arrange, suspect_reading
from station.errors import InputError
from station.spectra.spectrum import Spectrum
from station.spectra.types import Array, Geometry
from station.workflows.bench import Bench, open_bench
from station.workflows.operator import WHITE_PLATE, ZERO_TRAP, Aim, NextPatch, Operator, Steer
from station.workflows.references import Reference
from station.workflows.station import Station


def reference_from_spectra(
    spectra: Sequence[Spectrum],
    chart: Chart,
    serial: str,
    repeats: Literal["average", "order"] | None = None,
) -> Reference:
    arranged = arrange(spectra, chart, repeats)
    return Reference(
        serial=serial,
        chart=chart.name,
        patches=list(chart.patches),
        geometry=arranged[0].geometry,
        condition=arranged[0].condition,
        instrument=arranged[0].instrument,
        spectra={spectrum.name: spectrum.on_grid().tolist() for spectrum in arranged},
    )


def read_reference(station: Station, operator: Operator, chart: Chart, serial: str) -> Reference:
    """Read a chart, or go on where the last reading stopped. It is unfinished if they quit."""
    with open_bench(station, operator) as bench:
        return read_on_bench(bench, chart, serial)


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


def read_on_bench(bench: Bench, chart: Chart, serial: str) -> Reference:
    references = bench.station.references
    instrument, name = ready_instrument(bench)
    begun = references.get(serial, complete=False)
    for other in (begun, references.get(serial)):
        if other and other.chart != chart.name:
            raise InputError(f"Serial '{serial}' belongs to a {other.chart} chart: give another.")
    if begun and begun.instrument != name:
        raise InputError(
            f"Reference '{serial}' was begun on {begun.instrument}, not {name}: "
            "finish it on that instrument, or use another serial."
        )
    reference = begun or Reference(
        serial=serial, chart=chart.name, patches=list(chart.patches), instrument=name
    )

    def unread(after: int) -> int:
        order = np.roll(np.arange(len(chart.patches)), -after - 1)
        return next(int(i) for i in order if chart.patches[i] not in reference.spectra)

    index, warned = unread(-1), set[str]()
    while not reference.complete:
        patch = chart.patches[index]
        read: dict[str, Array] = {key: np.array(each) for key, each in reference.spectra.items()}
        bench.operator.report(NextPatch(chart, patch, read))
        aim = Aim(chart.name, patch, text=f"Hold the instrument to patch {patch}.", assumed=True)
        answer = bench.step(partial(await_reading, bench, instrument, aim))
        if answer is Steer.QUIT:
            break
        if isinstance(answer, Steer):
            index = (index + (1 if answer is Steer.FORWARD else -1)) % len(chart.patches)
            continue
        for warning in set(answer.warnings) - warned:
            bench.note(warning)
        warned.update(answer.warnings)
        spectrum = spectrum_of(answer, patch)
        doubt = suspect_reading(chart, index, spectrum.on_grid())
        if doubt and not bench.operator.confirm(f"{doubt} Keep it all the same?"):
            continue
        reference.geometry, reference.condition = spectrum.geometry, spectrum.condition
        reference.spectra[patch] = spectrum.on_grid().round(6).tolist()
        if "SCI" in answer.spectra:
            with_gloss = spectrum_of(answer, patch, "SCI").on_grid()
            reference.with_specular[patch] = with_gloss.round(6).tolist()
        references.save(reference)
        if not reference.complete:
            index = unread(index)
    return reference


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
