"""The report that goes to a customer with a standard's lots.

Plots name a lot by its number in the first table, so that no name has to fit into a key.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from station.quality.run_chart import WINDOWS
from station.records.lots import Lot, Lots, ShadeSorting, spectrum_beside
from station.records.measurement import Measurement
from station.records.standards import Standard
from station.reports import plots
from station.reports.fonts import LATIN
from station.reports.lot_rows import (
    in_words,
    read_by,
    remarks,
    sorting_summary,
    strength_percent,
    with_margin,
)
from station.reports.pdf import INK, MUTED, OUTCOME_INKS, Cell, Column, Document
from station.reports.result_rows import ILLUMINANT_HEADINGS, amendment_lines, illuminant_rows
from station.spectra.colorimetry import WEIGHTING, illuminant_label, lab_to_lch, swatch
from station.text import first_few
from station.times import local_time, now

if TYPE_CHECKING:
    from station.config.settings import LabSettings

_MOST_PHOTOGRAPHS = 60  # more would make the file too large to send by mail
_MOST_CURVES = 200  # more would only thicken the same band
_FONTS = (LATIN,)
_NUMBER, _LOT = Column("No.", 9, "L"), Column("Lot", 40, "L")


def submission_report(
    lots: Lots,
    lab: "LabSettings",
    customer: str = "",
    order: str = "",
    sorting: ShadeSorting | None = None,
    *,
    simulated: bool = False,
) -> Document:
    standard = lots.standard
    document = Document(f"Colour report: {standard.name}", lab, simulated=simulated)
    document.facts(
        {
            "Customer": customer,
            "Order": order,
            "Date": local_time(now()),
            "Tolerance": str(standard.applied),
            "Result": lots.tally,
        }
    )
    _standard(document, standard)
    _verdicts(document, lots)
    _differences(document, lots)
    _whites(document, lots)
    if sorting:
        _sorting(document, lots, sorting)
    _plots(document, lots)
    _photographs(document, lots)
    _remarks(document, lots)
    _method(document, lots)
    return document


def _standard(document: Document, standard: Standard) -> None:
    tolerance, reading = standard.applied, standard.reading
    document.heading("Standard", room=12)
    rows: list[list[str | Cell]] = []
    for name in tolerance.illuminants:
        lab = reading.lab(name, tolerance.observer) if reading else standard.lab()
        first: str | Cell = Cell(standard.name, chip=standard.swatch) if not rows else ""
        figures = (f"{value:z.2f}" for value in (*lab, *lab_to_lch(lab)[1:]))
        rows.append([first, f"{illuminant_label(name)}, {tolerance.observer}°", *figures])
    numbers = (Column(name, 19) for name in ("L*", "a*", "b*", "C*", "h°"))
    document.rows([Column("Name", 49, "L"), Column("Illuminant", 32, "L"), *numbers], rows)


def _verdicts(document: Document, lots: Lots) -> None:
    document.heading("Lots")
    columns = [_NUMBER, _LOT, Column("Date", 20, "L"), Column("Read by", 20, "L")]
    columns += [
        Column("Verdict", 18, "L"),
        Column("ΔE", 19),
        Column("Strength" * any(lot.verdict.strength for lot in lots.lots), 19),
    ]
    document.rows(
        [*columns, Column("", 2), Column("The lot is", 45, "L")],
        (
            [
                str(number),
                Cell(lot.name, chip=swatch(spectrum_beside(lots.standard, lot.region))),
                local_time(lot.time)[:10],
                lot.region.reading.source,
                Cell(lot.outcome, OUTCOME_INKS[lot.outcome], bold=True),
                with_margin(lot.verdict),
                strength_percent(lot.verdict),
                "",
                in_words(lot.verdict),
            ]
            for number, lot in enumerate(lots.lots, 1)
        ),
    )


def _differences(document: Document, lots: Lots) -> None:
    def rows(number: int, lot: Lot) -> Iterator[list[str | Cell]]:
        for place, row in enumerate(illuminant_rows(lot.verdict)):
            names = ["", ""] if place else [str(number), lot.name]
            cells = (Cell(c.text, OUTCOME_INKS["fail"] if c.over else INK, c.over) for c in row)
            whole: list[str | Cell] = [*names, *cells]
            yield whole[:shown]

    tolerance = lots.standard.applied
    document.heading(f"Lot minus standard, in {tolerance.formula_name}")
    light, *figures = ILLUMINANT_HEADINGS
    columns = [_NUMBER, _LOT, Column(light, 25, "L"), *(Column(name, 19.7) for name in figures)]
    shown = len(columns) - (len(tolerance.illuminants) == 1)  # one illuminant has no MI
    document.row_groups(columns[:shown], ([*rows(*each)] for each in enumerate(lots.lots, 1)))


def _whites(document: Document, lots: Lots) -> None:
    rows = [
        [str(number), lot.name, *map(str, (white.whiteness, white.tint, white.yellowness))]
        for number, lot in enumerate(lots.lots, 1)
        if (white := lot.region.white)
    ]
    if rows:
        document.heading("Whiteness, under D65")
        names = "CIE whiteness", "CIE tint", "Yellowness, ASTM E313"
        document.rows([_NUMBER, _LOT, *(Column(name, 46, "L") for name in names)], rows)


def _sorting(document: Document, lots: Lots, sorting: ShadeSorting) -> None:
    document.heading("Shade groups and cutting order")
    document.paragraph(sorting_summary(lots, sorting))
    boxes = lots.boxes(sorting.limit)
    document.rows(
        [Column("Group", 12, "L"), Column("Lots in cutting order, with their 555 boxes", 168, "L")],
        (
            [str(group), ",  ".join(f"{lots.lots[n].name} ({boxes[n] or 'none'})" for n in part)]
            for group, members in groupby(sorting.order, lambda n: sorting.groups[n])
            for part in _in_parts([*members], 40)  # a row must fit on a page
        ),
    )


def _in_parts(items: list[int], size: int) -> list[list[int]]:
    return [items[first : first + size] for first in range(0, len(items), size)]


def _plots(document: Document, lots: Lots) -> None:
    standard, tolerance = lots.standard, lots.standard.applied
    passed = [lot.passed for lot in lots.lots]
    document.heading(f"The lots in the tolerance, under {tolerance.illuminant}", room=75)
    size = 150, 75
    document.plots(
        75, plots.ellipse_plot(tolerance, standard.lab(), lots.labs, passed, size, _FONTS)
    )
    if len(lots.lots) >= WINDOWS[0]:
        document.heading("Lot by lot", room=75)
        if lots.chart.drift:
            document.paragraph(str(lots.chart.drift))
        document.plots(70, plots.run_chart_plot(lots.chart, (), (180, 70), _FONTS, passed))
    curves = [
        plots.NamedCurve(f"no. {number}", spectrum_beside(standard, lot.region))
        for number, lot in enumerate(lots.lots, 1)
    ][-_MOST_CURVES:]
    target = plots.NamedCurve("standard", standard.reading.values) if standard.reading else None
    latest = f" of the latest {len(curves)} lots" * (len(curves) < len(lots.lots))
    size = 180, 48
    document.heading(f"Spectra{latest}", room=150)
    document.plots(48, plots.spectra_plot(target, curves, size, _FONTS))
    if target:
        document.plots(48, plots.difference_plot(target, curves, size, _FONTS))
    document.plots(48, plots.k_over_s_plot(target, curves, size, _FONTS))


def _photographs(document: Document, lots: Lots) -> None:
    pictures = []
    for measurement, numbered in _by_measurement(lots):
        if measurement.picture:
            names = (f"{lot.region.label} is {lot.name} (no. {n})" for n, lot in numbered)
            caption = f"{local_time(measurement.time)}. Region {'; '.join(names)}."
            pictures.append((measurement.picture, caption))
    if pictures:
        left_out = f", in the latest {_MOST_PHOTOGRAPHS} photographs"
        # The numbers on a tray's pieces need a large picture.
        is_tray = any(len(lot.measurement.regions) > 4 for lot in lots.lots)
        height, abreast = (100, 1) if is_tray else (56, 2)
        title = "What was measured" + left_out * (len(pictures) > _MOST_PHOTOGRAPHS)
        document.heading(title, room=height + 14)
        document.photographs(pictures[-_MOST_PHOTOGRAPHS:], height, abreast)


def _remarks(document: Document, lots: Lots) -> None:
    rows = [
        [str(number), lot.name, "; ".join(said)]
        for number, lot in enumerate(lots.lots, 1)
        if (said := [*remarks(lot), *_corrections(lot)])
    ]
    if rows:
        document.heading("Remarks", room=12)
        document.rows([_NUMBER, _LOT, Column("", 139, "L")], rows)


def _corrections(lot: Lot) -> list[str]:
    """Comments are the lab's own, and so is what was done to a tray's other pieces."""
    measurement, said = lot.measurement, []
    if lot.region.instrument_verdict and (camera := lot.region.camera_verdict):
        said.append(f"the camera had ΔE {with_margin(camera)}")
    if lot.earlier:
        said.append(f"measured {len(lot.earlier) + 1} times, and this is the latest")
    own = [
        each
        for each in measurement.amendments
        if each.is_correction and (not each.regions or lot.region.label in each.regions)
    ]
    return [*said, *amendment_lines(measurement.model_copy(update={"amendments": own}))]


def _method(document: Document, lots: Lots) -> None:
    standard, devices = lots.standard, defaultdict[str, list[int]](list)
    for number, lot in enumerate(lots.lots, 1):
        devices[read_by(lot.region.reading)].append(number)
    own = [read_by(each) for each in (standard.instrument, standard.camera) if each]
    document.heading("Which device read what", room=55)
    document.rows(
        [Column("Figures of", 49, "L"), Column("Device", 139, "L")],
        [
            *(["The standard", said] for said in own or ["Given as L*a*b*, with no spectrum"]),
            *([f"No. {_ranges(numbers)}", said] for said, numbers in devices.items()),
        ],
    )
    for sentence in _explanations(lots):
        document.paragraph(sentence, MUTED, 7.5)


def _explanations(lots: Lots) -> Iterator[str]:
    tolerance = lots.standard.applied
    if any(lot.verdict.margin for lot in lots.lots):
        yield (
            "The true difference lies within the ± nine times in ten. A camera estimates a "
            "spectrum, and does not measure one. Marginal means that it cannot tell."
        )
    if any(lot.outcome == "withheld" for lot in lots.lots):
        yield "Withheld means that no verdict can be given. The remarks say why."
    metamerism = f"MI is the metamerism index from {tolerance.illuminant}, corrected additively. "
    yield (
        metamerism * (len(tolerance.illuminants) > 1)
        + "Strength is the lot's K/S in percent of the standard's, weighted by the observer. "
        + "A figure in bold red is over its limit. Swatches and photographs are only a guide."
    )
    yield f"Colours are CIELAB for the {tolerance.observer}° observer, by {WEIGHTING}."


def _by_measurement(lots: Lots) -> list[tuple[Measurement, list[tuple[int, Lot]]]]:
    found = defaultdict[int | None, list[tuple[int, Lot]]](list)
    for number, lot in enumerate(lots.lots, 1):
        found[lot.measurement.id].append((number, lot))
    return [(numbered[0][1].measurement, numbered) for numbered in found.values()]


def _ranges(numbers: Sequence[int]) -> str:
    """Rising numbers as "1–4, 7"."""
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0])]
    return first_few([f"{r[0]}–{r[-1]}" if len(r) > 1 else str(r[0]) for r in runs], 300)
