"""A measurement as JSON and as text, for `measure` and `log show`."""

from typing import Any

from station.cli.output import Chip, print_table, say
from station.quality.log import Measurement, RegionResult
from station.quality.times import local_time
from station.spectra.colorimetry import REPORTED_ILLUMINANTS, lab_to_lch, swatch
from station.spectra.types import WAVELENGTHS

_BARS = "▁▂▃▄▅▆▇█"


def measurement_json(measurement: Measurement) -> dict[str, Any]:
    return {
        **measurement.model_dump(mode="json", exclude={"regions"}),
        "outcome": measurement.outcome,
        "lamps": list(measurement.lamps),
        "wavelengths": WAVELENGTHS.astype(int).tolist(),
        "regions": [_region_json(region) for region in measurement.regions],
    }


def _region_json(region: RegionResult) -> dict[str, Any]:
    reading = region.reading
    labs = {
        f"{illuminant}/{observer}": reading.lab(illuminant, observer)
        for illuminant in REPORTED_ILLUMINANTS
        for observer in (2, 10)
    }
    return {
        **region.model_dump(mode="json", exclude={"reading"}),
        **reading.model_dump(mode="json"),
        "origin": reading.origin,
        "flags": reading.flags,
        "lab": {name: lab.tolist() for name, lab in labs.items()},
        "lch": {name: lab_to_lch(lab).tolist() for name, lab in labs.items()},
        "srgb": swatch(reading.values),
    }


def print_measurement(measurement: Measurement) -> None:
    number = f" {measurement.id}" if measurement.id else ""
    say(f"Measurement{number}, {local_time(measurement.time)}")
    for name, value in measurement.facts.items():
        say(f"  {name + ':':<11}{value}")
    for region in measurement.regions:
        say()
        _print_region(region, measurement)
    say()
    for kind, grade in measurement.grades.items():
        say(f"Grey-scale grade for {kind}: {grade.label} ({grade.value:.2f})")
    for note in measurement.all_notes:
        say(f"Note: {note}")
    if measurement.outcome:
        say(f"Outcome: {measurement.outcome.upper()}")


def _print_region(region: RegionResult, measurement: Measurement) -> None:
    reading, verdict = region.reading, region.verdict
    say(region.title)
    values = reading.values.clip(0)
    levels = (values / max(values.max(), 1e-9) * (len(_BARS) - 1)).round()
    curve = "".join(_BARS[int(level)] for level in levels)
    say(f"400 nm {curve} 700 nm, {100 * values.min():.1f} to {100 * values.max():.1f} %")
    say(reading.provenance)

    observer = measurement.observer
    colour = swatch(reading.values)
    labs = {name: reading.lab(name, observer) for name in REPORTED_ILLUMINANTS}
    print_table(
        ["Illuminant", "L*", "a*", "b*", "C*", "h°", ""],
        (
            [f"{name}/{observer}°", *lab, *lab_to_lch(lab)[1:], Chip(colour)]
            for name, lab in labs.items()
        ),
    )
    if verdict:
        say(verdict.summary)
        say(verdict.components)
        if verdict.metamerism:
            say(f"Metamerism index: {verdict.metamerism}")
