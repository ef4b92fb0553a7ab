"""All the lots of a standard: ranked, plotted, sorted by shade and reported."""

from asyncio import to_thread
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.widgets import Static

from station.errors import InputError, Step
from station.quality.tolerance_text import parse_group_limit
from station.records.lots import Lot, Lots, ShadeSorting
from station.reports import lot_rows
from station.text import folded
from station.times import local_time, period
from station.tui.desk import Desk
from station.tui.dialogs.correction import correct
from station.tui.dialogs.form import Field, Form, Values
from station.tui.dialogs.logged import LoggedScreen
from station.tui.dialogs.pick import Pick
from station.tui.dialogs.submission import submission_form
from station.tui.jobs import flow, latest
from station.tui.look import ACCENT, DOUBT, MUTED, chip, keyed, lines, marked, plain
from station.tui.panels.listing import Listing
from station.tui.panels.measure import MeasurePanel
from station.tui.widgets.lot_plots import ComponentsPlot, LightnessBar, LotsEllipse, RunPlot
from station.workflows.lots import lots_of, standards_with_lots
from station.workflows.submission import set_letterhead, write_submission

_PAGE = 200
_VIEWS = "-ellipse", "-run", "-table"


class LotsPanel(Listing):
    PURPOSE = "Rank, sort and report a standard's lots"
    HELP = """\
The best lot comes first. Each is judged by the standard and its tolerance as they are today, so its
ΔE may differ from the logged one. Of a lot that was measured again, the latest counts.
Type to narrow the list: the plots, the groups and the
report then hold only those lots. To report on a few, mark each with Space. View turns
from the ellipse to the run chart, and then to the whole table."""
    DEFAULT_CSS = """
    LotsPanel {
        .heading, .remark { height: 1; padding: 0 1; text-wrap: nowrap; text-overflow: ellipsis; }
        .body { layout: horizontal; height: 1fr; }
        .list { width: 1fr; height: 100%; }
        .plots { layout: horizontal; width: 38; height: 100%; }
        .plots > .card { width: 1fr; height: 1fr; }
        .plots > #lightness { width: 12; }
        &.-ellipse #run, #components, &.-table .plots, &.-empty .plots { display: none; }
        &.-run #ellipse, &.-run #lightness { display: none; }
        &.-roomy .body { layout: vertical; }
        &.-roomy .list { width: 100%; height: 1fr; }
        &.-roomy .plots { width: 100%; height: 21; }
        &.-roomy .plots > #ellipse { width: 50; }
        &.-roomy .plots > #lightness { width: 28; }
        &.-roomy.-ellipse #run, &.-roomy.-run #components { display: block; }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+t", "standard", "Choose the standard", show=False, id="lots.standard"),
        Binding("ctrl+g", "groups", "Sort", id="lots.groups"),
        Binding("ctrl+e", "report", "Report", priority=True, id="lots.report"),
        Binding("ctrl+k", "correct", "Correct", priority=True, id="lots.correct"),
        Binding("ctrl+r", "view", "View", id="lots.view"),
        Binding("ctrl+f", "dates", "Dates", priority=True, id="lots.dates"),
        Binding("space", "mark", "Mark a lot for the report", show=False, id="lots.mark"),
    ]

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "lots")
        self.heading, self.remark = Static(classes="heading"), Static(classes="remark")
        self.finding = Static(classes="lead")
        self._plots = LotsEllipse(), LightnessBar(), RunPlot(), ComponentsPlot()
        self.standard: str | None = None
        self.lots: Lots | None = None  # those that the search leaves
        self.sorting: ShadeSorting | None = None
        self._all: Lots | None = None
        self._in_use: str | None = None  # the standard on Measure, when this was last opened
        self._order: list[int] = []
        self._boxes: list[str | None] = []
        self._marked: set[tuple[int | None, str]] = set()
        self._limit: float | None = None
        self._dates = {"since": "", "until": ""}
        self.add_class(_VIEWS[0], "-empty")

    def content(self) -> ComposeResult:
        yield from (self.heading, self.search, self.finding)
        yield Container(self.rows, Container(*self._plots, classes="plots"), classes="body")
        yield self.remark

    @property
    def chosen(self) -> Lot | None:
        return (
            self.lots.lots[self._order[self.rows.cursor_row]] if self.lots and self._order else None
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        needs_lots = action in ("groups", "report", "correct", "view", "mark")
        return bool(self._order) if needs_lots else super().check_action(action, parameters)

    def enter(self) -> None:
        if self.desk.standard and self.desk.standard != self._in_use:
            self._take(self.desk.standard)
        self._in_use, self._all = self.desk.standard, None
        super().enter()

    def log_changed(self) -> None:
        self._all = None
        self.load(self.chosen)

    def on_resize(self) -> None:
        self.set_class(self.size.width >= 132 and self.size.height >= 34, "-roomy")

    def _take(self, standard: str) -> None:
        if standard != self.standard:
            self.standard, self._all, self._limit, self._marked = standard, None, None, set()
            self.search.clear()

    @latest
    async def load(self, at: Lot | None = None) -> None:
        if self._all is None:
            self._all = await to_thread(self._read)
        lots = self._all and self._all.only([e for e in self._all.lots if self.matches(e.name)])
        sorting = (
            await to_thread(lots.sorted_by_shade, self._limit) if lots and self._limit else None
        )
        self.lots, self.sorting = lots, sorting
        self._order = sorting.order if sorting else lots.ranking if lots else []
        self._boxes = lots.boxes(self._limit) if lots else []
        self._fill(at)
        self.refresh_bindings()

    def _read(self) -> Lots | None:
        """Without a standard, those of the one that was measured against last."""
        names = standards_with_lots(self.station)
        if folded(self.standard or "") not in map(folded, names):
            self.standard = next(iter(names), None)
        since, until = period(**self._dates)
        return (
            lots_of(self.station, self.standard, since=since, until=until)
            if self.standard
            else None
        )

    def _fill(self, at: Lot | None = None) -> None:
        lots, order = self.lots, self._order
        self.set_class(not order, "-empty")
        keys = [lots.lots[index].key for index in order] if lots else []
        cursor = keys.index(at.key) if at and at.key in keys else 0
        further = lot_rows.further_illuminants(lots).values() if lots else ()
        places = ("Cut", "Group") if self.sorting else ("Rank",)
        figures = "ΔE", *further, "dL*", "dC*", "dH*", "555", "Strength", "Read by", "Time", ""
        headings = *places, "Lot", "Verdict", *figures
        spare = range(len(headings) - 1, len(places) + 1, -1)
        self.rows.show(headings, spare, map(self._row, range(len(order))[: cursor + _PAGE]), cursor)
        name = (
            Text.assemble(chip(lots.standard), " ", plain(lots.standard.name, "bold"))
            if lots
            else ""
        )
        limits = plain(f"  {lots.standard.applied}" if lots else "", MUTED)
        self.heading.update(Text.assemble(keyed("^t", "Standard "), name or "none", limits))
        findings = [marked("drift", str(lots.chart.drift))] if lots and lots.chart.drift else []
        if lots and order and self.sorting:
            findings.append(plain(lot_rows.sorting_summary(lots, self.sorting)))
        findings += map(plain, lot_rows.changes_since(lots) if lots else ())
        if any(panel.open_tray for panel in self.screen.query(MeasurePanel)):
            findings.append(
                plain("! The tray on Measure is not logged: press F2, and Ctrl+S.", DOUBT)
            )
        self.finding.update(lines(*findings))
        self.finding.display = bool(findings)
        dates = "".join(f", {key} {value}" for key, value in self._dates.items() if value)
        self.rows.border_title = plain(f"Lots: {lots.tally if lots and order else 'none'}{dates}")
        marks = f"{len(self._marked)} marked, " * bool(self._marked)
        self.rows.border_subtitle = f"{marks}Space mark, ⏎ open" if order else None
        self.on_data_table_row_highlighted()

    def _row(self, place: int) -> list[object]:
        assert self.lots
        lot = self.lots.lots[index := self._order[place]]
        verdict, box = lot.verdict, self._boxes[index]
        name = plain(f"■ {lot.name}", ACCENT) if lot.key in self._marked else lot.name
        further = lot_rows.further_illuminants(self.lots)
        return [
            *([place + 1, self.sorting.groups[index]] if self.sorting else [place + 1]),
            *(name, marked(lot.outcome), verdict.delta_e),
            *(lot_rows.delta_e_under(lot, each) for each in further),
            *(verdict.dL, verdict.dC, verdict.dH, box),
            Text(lot_rows.strength_percent(verdict), justify="right"),
            *(lot.region.reading.source, local_time(lot.time), lot_rows.in_words(verdict)),
        ]

    def on_data_table_row_highlighted(self) -> None:
        if not (self.lots and (lot := self.chosen)):
            advice = "Lots come from measuring against a standard (F2), or from an import (F3)."
            self.remark.update(plain(advice, MUTED))
            return
        if (listed := self.rows.row_count) < min(
            self.rows.cursor_row + _PAGE // 2, len(self._order)
        ):
            self.rows.show_more(
                map(self._row, range(listed, min(listed + _PAGE, len(self._order))))
            )
        said = [
            lot_rows.in_words(lot.verdict),
            *filter(None, [lot.verdict.strength]),
            *lot_rows.remarks(lot),
        ]
        self.remark.update(plain(f"{lot.name}: {'; '.join(map(str, said))}"))
        for plot in self._plots:
            plot.show(self.lots, self._order[self.rows.cursor_row])

    def on_data_table_row_selected(self) -> None:
        if (lot := self.chosen) and self.screen.is_active:
            whole = lot.measurement
            regions = [lot.region if r.label == lot.region.label else r for r in whole.regions]
            self.app.push_screen(LoggedScreen(whole.changed(regions=regions), lot.region.label))

    def action_view(self) -> None:
        now = next(n for n, view in enumerate(_VIEWS) if self.has_class(view))
        self.remove_class(_VIEWS[now]).add_class(_VIEWS[(now + 1) % len(_VIEWS)])

    def action_mark(self) -> None:
        if lot := self.chosen:
            self._marked ^= {lot.key}
            self._fill(lot)
            self.rows.move_cursor(row=self.rows.cursor_row + 1)

    @flow
    async def action_standard(self) -> None:
        if not (counts := await to_thread(standards_with_lots, self.station)):
            raise InputError("There are no standards: ", Step.ADD_STANDARD, ", or import some.")
        labels = {name: f"{name}  ({n} measured)" if n else name for name, n in counts.items()}
        self._take(await self.ask(Pick("Lots of", labels, self.standard)))
        self.load()

    @flow
    async def action_groups(self) -> None:
        assert self.lots

        def accept(values: Values) -> float:
            return parse_group_limit(values["limit"]) if values["limit"] else 0

        usual = self._limit or self.lots.standard.applied.limit / 2
        field = Field("limit", "Largest ΔE", f"{usual:g}", "empty: rank them again")
        intro = "No two lots of a group differ by more than this. The list becomes a cutting order."
        self._limit = await self.ask(Form("Sort by shade", [field], accept, "Sort", intro)) or None
        self.load()

    @flow
    async def action_dates(self) -> None:
        def accept(values: Values) -> Values:
            period(**values)
            return values

        fields = [
            Field("since", "From", self._dates["since"], "such as 2026-03-01"),
            Field("until", "Up to and with", self._dates["until"], "such as 2026-03-31"),
        ]
        self._dates, self._all = await self.ask(Form("Lots by date", fields, accept)), None
        self.load()

    @flow
    async def action_correct(self) -> None:
        if lot := self.chosen:
            whole = lot.measurement
            same = [r for r in whole.regions if lot.region.lot and r.lot == lot.region.lot]
            await correct(self, whole.changed(regions=same or [lot.region]))
            self._all = None
            self.load(lot)

    @flow
    async def action_report(self) -> None:
        assert self.lots and self._all
        marked_lots = [lot for lot in self._all.lots if lot.key in self._marked]
        lots = self._all.only(marked_lots) if marked_lots else self.lots
        form = submission_form(lots, self.station.settings.lab, lots.standard.tolerance.name)
        details = await self.ask(form)
        paths = details.path, details.path.with_suffix(".qtx")
        if there := [path.name for path in paths if path.exists()]:
            await self.confirm(f"Write over {' and '.join(there)}?", "Write over", "Keep")
        await to_thread(set_letterhead, self.station, details.lab)
        write = partial(
            write_submission,
            *(self.station, lots, details.path),
            customer=details.customer,
            order=details.order,
            groups=self._limit,
            replace=bool(there),
        )
        written = await self.job("Writing the report", lambda _: write())
        self.tell(" ".join([f"Wrote {written.pdf} and {written.qtx.name}.", *written.warnings]))
