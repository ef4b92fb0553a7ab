"""A measurement as JSON and as text, for `measure` and `log show`."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NoReturn

import typer

from station.cli.output import Chip, print_json, print_table, say
from station.quality.verdict import OUTCOMES, Verdict
from station.records.measurement import Measurement, Region
from station.records.reading import Reading
from station.records.standards import Standard
from station.reports.fastness_rows import HEADINGS, fastness_rows
from station.reports.rows import measurement_facts
from station.spectra.colorimetry import REPORTED_ILLUMINANTS, illuminant_label, lab_to_lch, swatch
from station.spectra.types import WAVELENGTHS
from station.times import local_time

_BARS = "▁▂▃▄▅▆▇█"
_LAB = "L*", "a*", "b*"


def measurement_json(measurement: Measurement) -> dict[str, Any]:
    return {
        **measurement.model_dump(mode="json", exclude={"regions", "layout"}),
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
    test, facts = measurement.fastness, measurement_facts(measurement)
    tabled = len(measurement.regions) > 1 and not measurement.grades
    if tabled:
        facts = {name: value for name, value in facts.items() if name not in ("Lot", "Standard")}
    for name, value in ((test.method.facts if test else {}) | facts).items():
        say(f"  {name + ':':<11}{value}")
    say()
    if test:
        print_table(HEADINGS, fastness_rows(test))
    elif tabled:
        _print_regions(measurement)
    else:
        for region in measurement.regions:
            _print_region(region, measurement)
            say()
        for kind, grade in measurement.grades.items():
            say(f"Grey-scale grade for {kind}: {grade.label} ({grade.value:.2f})")
    if test or tabled:
        say()
    for note in measurement.all_notes:
        say(f"Note: {note}")
    for each in measurement.amendments:
        said = f"{each.what}, {local_time(each.time)}, by {each.by}"
        say(f"{said}: {each.reason}" if each.reason else said)
    if advice := measurement.advice:
        say(f"Next: {advice}" + " (station settle)" * (advice.step == "instrument"))
    if measurement.outcome:
        again = "" if measurement.new else " (not a new measurement, and not logged)"
        say(f"Outcome: {measurement.outcome.upper()}{again}")


def _print_regions(measurement: Measurement) -> None:
    """A row for each piece or colour. A column that none of them fills is left out."""
    rows = [_cells(region, measurement) for region in measurement.regions]
    headings = [name for name in rows[0] if any(row[name] != "" for row in rows)]
    print_table(headings, ([row[name] for name in headings] for row in rows))
    if counts := Counter(r.verdict.outcome for r in measurement.regions if r.verdict):
        say(", ".join(f"{counts[each]} {each}" for each in OUTCOMES if each in counts))


def _cells(region: Region, measurement: Measurement) -> dict[str, str | float | Chip]:
    verdict, reading = region.verdict, region.reading
    lab = reading.lab(observer=measurement.observer).tolist()
    judged = any(each.verdict for each in measurement.regions)
    remarks = [
        verdict.words if verdict else "",
        "by the instrument" * bool(region.instrument_verdict),
        f"decided: {region.decision}" * bool(region.decision),
        *reading.flags,
    ]
    return {
        "Region": region.label,
        "": Chip(swatch(reading.values)),
        "Area": f"{region.area_fraction:.0%}" if region.area_fraction else "",
        "Lot": region.lot,
        **{name: "" if judged else value for name, value in zip(_LAB, lab, strict=True)},
        "Standard": region.standard.name if region.standard else "",
        "Nearest": region.suggested or "",
        "ΔE": verdict.delta_e if verdict else "",
        "±": verdict.margin if verdict else "",
        "Verdict": verdict.outcome.upper() if verdict else "",
        "Remarks": "; ".join(filter(None, remarks)),
    }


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
    if region.cover:
        say(f"Measured on its threads, which cover {region.cover:.0%} of it")
    if region.left_out:
        say(f"Left out: {'; '.join(region.left_out)}")
    if region.suggested:
        say(f"Nearest standard: {region.suggested}")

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
