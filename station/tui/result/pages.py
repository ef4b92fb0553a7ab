"""One region in detail: side by side in a large window, and page by page in a small one."""

import numpy as np
from rich.console import Group
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container, VerticalScroll
from textual.widget import Widget
from textual.widgets import Static

from station.records.measurement import Measurement, Region
from station.records.reading import Reading
from station.records.standards import Standard
from station.reports.rows import measurement_facts
from station.spectra.colorimetry import REPORTED_ILLUMINANTS, lab_to_lch, swatch
from station.times import local_time
from station.tui.look import MUTED, facts, figures, marked, plain, sentence
from station.tui.result.ab_plot import AbPlot
from station.tui.widgets.basics import Card
from station.tui.widgets.spectrum import SpectrumPlot


def warnings(measurement: Measurement) -> list[str]:
    flags = dict.fromkeys(flag for region in measurement.regions for flag in region.reading.flags)
    flagged = [f"Flagged as {' and '.join(flags)}."] if flags else []
    return [*flagged, *map(sentence, measurement.all_notes)]


def chip(shown: Reading | Standard, width: int = 3) -> Text:
    return Text("█" * width, shown.swatch if isinstance(shown, Standard) else swatch(shown.values))


def colour_table(reading: Reading, observer: int) -> Table:
    table = figures(f"{observer}°", "L*", "a*", "b*", "C*", "h°")
    for illuminant in REPORTED_ILLUMINANTS:
        lab = reading.lab(illuminant, observer)
        _, chroma, hue = lab_to_lch(lab)
        angle = f"{hue:.1f}" if round(chroma, 2) else "-"  # a neutral has none
        table.add_row(illuminant, *(f"{value:z.2f}" for value in (*lab, chroma)), angle)
    return table


class Pages(Container):
    def __init__(self) -> None:
        super().__init__()
        self.spectrum, self.ab = SpectrumPlot("spectrum"), AbPlot()
        self.colour, self.details = Card("Colour", "colour"), Static()
        self._scroller = VerticalScroll(self.details, id="details", classes="card")
        self._scroller.border_title = "Details"
        self._current: Widget = self.spectrum.add_class("-current")

    def compose(self) -> ComposeResult:
        yield from (self.spectrum, self.ab, self.colour, self._scroller)

    def turn(self, by: int) -> None:
        pages = [p for p in self.children if p is not self.ab or self.has_class("-judged")]
        at = pages.index(self._current) if self._current in pages else 0
        self._current = pages[(at + by) % len(pages)]
        for page in self.children:
            page.set_class(page is self._current, "-current")

    def clear(self) -> None:
        for plot in (self.spectrum, self.ab):
            plot.clear()
        for text in (self.colour, self.details):
            text.update("")

    def show(self, measurement: Measurement, chosen: int, observer: int) -> None:
        region, standard = (
            measurement.regions[chosen],
            measurement.regions[chosen].standard or measurement.standard,
        )
        reading = region.reading
        self.set_class(standard is not None, "-judged")
        self.turn(0)
        sigma = np.array(reading.sigma) if reading.sigma else None
        target = ("standard", standard.reading.values) if standard and standard.reading else None
        self.spectrum.show("sample", reading.values, sigma, target)
        chips = Text.assemble(chip(reading, 8), (" sample  ", MUTED))
        if standard:
            self.ab.show(standard, measurement.regions, chosen)
            chips = Text.assemble(
                ("standard ", MUTED),
                chip(standard, 8),
                chip(reading, 8),
                (" sample", MUTED),
            )
        self.colour.update(
            Group(colour_table(reading, observer), "", chips, plain(reading.provenance, MUTED))
        )
        self.colour.border_subtitle = f"^g {2 if observer == 10 else 10}° observer"
        notes = (marked("note", note) for note in warnings(measurement))
        self.details.update(Group(*notes, facts(_details(measurement, region))))


def _details(measurement: Measurement, region: Region) -> dict[str, object]:
    rows: dict[str, object] = {}
    if verdict := region.verdict:
        rows["Verdict"] = marked(verdict.outcome, verdict.summary)
        rows["dL dC dH"] = f"{verdict.dL:+z.2f}  {verdict.dC:+z.2f}  {verdict.dH:+z.2f}"
        rows["da db"] = f"{verdict.da:+z.2f}  {verdict.db:+z.2f}"
        if verdict.metamerism:
            rows["Metamerism"] = verdict.metamerism
    for kind, grade in measurement.grades.items():
        rows[kind.capitalize()] = f"grade {grade.label} ({grade.value:.2f})"
    rows["Region"] = region.title
    return rows | {"Time": local_time(measurement.time)} | measurement_facts(measurement)
