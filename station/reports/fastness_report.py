"""A fastness test's report, as one A4 page."""

from typing import TYPE_CHECKING

from station.errors import InputError
from station.records.measurement import Measurement, Region
from station.reports.fastness_rows import HEADINGS, fastness_rows
from station.reports.pdf import INK, MUTED, OUTCOME_INKS, Cell, Column, Document
from station.reports.rows import measurement_facts
from station.spectra.colorimetry import swatch
from station.times import local_time

if TYPE_CHECKING:
    from station.config.settings import LabSettings

_METHOD = (
    "Grades are worked out by the formulas of ISO 105-A05 (change in colour) and ISO 105-A04 "
    "(staining), for D65 and the 10° observer. The spectra are estimated from camera images. "
    "The half step is held against the minimum. Swatches are only a guide."
)


def fastness_report(
    measurement: Measurement, lab: "LabSettings", *, simulated: bool = False
) -> Document:
    if not (result := measurement.fastness):
        raise InputError(f"Measurement {measurement.id} is no fastness test.")
    if measurement.void:
        raise InputError(f"Measurement {measurement.id} is void, so it has no report.")
    document = Document(f"Colour fastness report {measurement.id or ''}", lab, simulated=simulated)
    document.facts(
        result.method.facts
        | {"Date": local_time(measurement.time)}
        | measurement_facts(measurement)
    )
    document.heading("Grades")
    regions = {region.label: region for region in measurement.regions}
    tested = [region for region in measurement.regions if region.grades]
    document.rows(
        [
            Column(HEADINGS[0], 3, "L"),
            Column("Untested", 1.2, "L"),
            Column("Tested", 1.2, "L"),
            *(Column(heading, 1.2) for heading in HEADINGS[1:]),
        ],
        (
            [
                row.part,
                _chip(regions[region.original or ""]),
                _chip(region),
                Cell(row.grade, bold=True),
                row.value,
                row.minimum,
                Cell(row.outcome.upper(), OUTCOME_INKS.get(row.outcome, INK), bold=True),
            ]
            for row, region in zip(fastness_rows(result), tested, strict=True)
        ),
    )
    if outcome := measurement.outcome:
        word = "NO VERDICT" if outcome == "withheld" else outcome.upper()
        document.paragraph(f"Result: {word}", OUTCOME_INKS[outcome], size=13)
    for note in measurement.all_notes:
        document.paragraph(note)
    if measurement.picture:
        document.heading("What was measured", room=60)
        document.photographs([(measurement.picture, "The outlined areas were graded.")])
    document.paragraph(_METHOD, MUTED, size=7.5)
    document.ln(8)
    document.paragraph("Signed ________________________________")
    return document


def _chip(region: Region) -> Cell:
    return Cell("", chip=swatch(region.reading.values))
