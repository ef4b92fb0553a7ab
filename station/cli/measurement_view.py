"""A measurement as JSON and as text, for `measure` and `log show`."""

from collections.abc import Sequence
from typing import Any, NoReturn

import typer

from station.cli.output import Chip, print_json, print_table, say
from station.quality.verdict import Verdict
from station.records.measurement import Measurement, Region
from station.records.reading import Reading
from station.records.standards import Standard
from station.reports.rows import measurement_facts
from station.spectra.colorimetry import REPORTED_ILLUMINANTS, illuminant_label, lab_to_lch, swatch
from station.spectra.types import WAVELENGTHS
from station.times import local_time

_BARS = "▁▂▃▄▅▆▇█"


def measurement_json(measurement: Measurement) -> dict[str, Any]:
    return {
        **measurement.model_dump(mode="json", exclude={"regions"}),
        "lot": measurement.lot,
        "standard": measurement.standard and standard_json(measurement.standard),
        "outcome": measurement.outcome,
        "advice": measurement.advice and measurement.advice.model_dump(),
        "grades": {kind: grade.model_dump() for kind, grade in measurement.grades.items()},
        "lamps": list(measurement.lamps),
        "raw_hashes": measurement.raw_hashes,
        "wavelengths": WAVELENGTHS.astype(int).tolist(),
        "regions": [_region_json(region) for region in measurement.regions],
    }


def standard_json(standard: Standard) -> dict[str, Any]:
    return standard.model_dump(mode="json") | {
        "reading": standard.reading and _reading_json(standard.reading)
    }


def _reading_json(reading: Reading) -> dict[str, Any]:
    """On the 31 wavelengths, whatever its own are."""
    fields = reading.model_dump(mode="json", exclude={"wavelengths", "responses", "file_fields"})
    return fields | {"reflectance": reading.values.tolist(), "station": reading.device}


def _region_json(region: Region) -> dict[str, Any]:
    reading = region.reading
    labs = {
        f"{illuminant}/{observer}": reading.lab(illuminant, observer)
        for illuminant in REPORTED_ILLUMINANTS
        for observer in (2, 10)
    }
    return {
        **_reading_json(reading),
        **region.model_dump(mode="json", exclude={"standard"}),
        "standard": region.standard and region.standard.name,
        "verdict": region.verdict and region.verdict.model_dump(mode="json"),
        "origin": reading.origin,
        "flags": reading.flags,
        "lab": {name: lab.tolist() for name, lab in labs.items()},
        "lch": {name: lab_to_lch(lab).tolist() for name, lab in labs.items()},
        "srgb": swatch(reading.values),
    }


def print_measurement(measurement: Measurement) -> None:
    number = f" {measurement.id}" if measurement.id else ""
    say(f"Measurement{number}, {local_time(measurement.time)}")
    for name, value in measurement_facts(measurement).items():
        say(f"  {name + ':':<11}{value}")
    for region in measurement.regions:
        say()
        _print_region(region, measurement)
    say()
    for kind, grade in measurement.grades.items():
        say(f"Grey-scale grade for {kind}: {grade.label} ({grade.value:.2f})")
    for note in measurement.all_notes:
        say(f"Note: {note}")
    for each in measurement.amendments:
        said = f"{each.what}, {local_time(each.time)}, by {each.by}"
        say(f"{said}: {each.reason}" if each.reason else said)
    if advice := measurement.advice:
        say(f"Next: {advice}" + " (station settle)" * (advice.step == "instrument"))
    if measurement.outcome:
        say(f"Outcome: {measurement.outcome.upper()}")


def _print_region(region: Region, measurement: Measurement) -> None:
    reading, verdict = region.reading, region.verdict
    several = region.standard and len(measurement.standards) > 1
    say(
        f"{region.title}, against {region.standard.name}"
        if several and region.standard
        else region.title
    )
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
    if white := region.white:
        say(f"CIE whiteness {white.whiteness}; tint {white.tint}; yellowness {white.yellowness}")
    if region.instrument_verdict and region.camera_verdict:
        say(f"The camera said {region.camera_verdict.summary}")
    if verdict:
        _print_verdict(verdict)
    if region.decision:
        say(f"Decision: {region.decision}")


def _print_verdict(verdict: Verdict) -> None:
    say(verdict.summary)
    if verdict.pass_probability is not None and verdict.margin:
        say(f"Probability that it is within tolerance: {verdict.pass_probability:.0%}")
    say(verdict.components)
    if (found := verdict.comparison) and len(found.rows) > 1:
        rows = (
            [
                illuminant_label(r.illuminant),
                r.delta_e,
                r.limit or "",
                r.dL,
                r.dC,
                r.dH,
                r.metamerism or "",
            ]
            for r in found.rows
        )
        print_table(["Illuminant", "ΔE", "Limit", "dL*", "dC*", "dH*", "Metamerism"], rows)
    elif verdict.metamerism:
        say(f"Metamerism index: {verdict.metamerism}")
    if found and found.breaches:
        say(f"Over the limit: {'; '.join(map(str, found.breaches))}")
    if found and found.unchecked:
        say(f"Not checked, since the standard has no spectrum: {', '.join(found.unchecked)}")
    if verdict.strength:
        say(f"Strength: {verdict.strength}")


def finish(measurement: Measurement, as_json: bool, standards: Sequence[str] = ()) -> NoReturn:
    """Print it, and exit with 0 only if it passed or was not judged."""
    if not as_json:
        print_measurement(measurement)
    elif len(standards) > 1:
        print_json([measurement_json(each) for each in measurement.by_standard(standards)])
    else:
        print_json(measurement_json(measurement))
    raise typer.Exit(0 if measurement.outcome in (None, "pass") else 1)
