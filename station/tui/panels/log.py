"""The log of measurements: search, corrections, export, certificates."""

from asyncio import to_thread
from collections.abc import Iterator
from itertools import islice
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from station.acquisition.requests import Progress
from station.files import HTML, write_whole
from station.quality.verdict import OUTCOMES
from station.records.log import VOID, LogFilter, by_lot, state_of
from station.records.measurement import Measurement
from station.reports.export import export
from station.reports.rows import amended_note
from station.spectra.formats import Notice
from station.times import local_time, period
from station.tui.desk import Desk
from station.tui.dialogs.correction import ask_nearest, correct
from station.tui.dialogs.files import ask_target
from station.tui.dialogs.form import Field, Form, Values
from station.tui.dialogs.logged import LoggedScreen
from station.tui.jobs import flow, latest
from station.tui.look import MUTED, chip, marked, plain, sentence
from station.tui.panels.listing import Listing
from station.workflows.operator import Operator

HEADINGS = "No.", "Time", "", "Verdict", "ΔE", "Lot or sample", "Standard", "Operator"
_PAGE = 100
_SPARE = 8, 2, 1, 7  # where there is no room: the operator, the swatch, the time, the note


def log_row(m: Measurement) -> list[object]:
    state = plain("– void", MUTED) if m.void else m.outcome and marked(m.outcome)
    judged = [state, m.worst and m.worst.delta_e]
    names = [m.lot or m.sample, m.standard and m.standard.name, m.operator]
    return [m.id, local_time(m.time), chip(m.deciding_region.reading, 2), *judged, *names]


def _row(part: Measurement) -> list[object]:
    *before, operator = log_row(part)
    return [*before, plain(amended_note(part), MUTED), operator]


class LogPanel(Listing):
    PURPOSE = "Search, correct and export measurements, and write certificates"
    HELP = """\
Type or scan to search lots, samples, standards, operators, profiles and overrides. Enter opens a
measurement, and its Details page has its history. Correct changes a lot id, adds a comment, voids
a measurement or judges it again. Export writes all that match, and not only those on screen."""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+f", "filter", "Filter", priority=True, id="log.filter"),
        Binding("ctrl+k", "correct", "Correct", priority=True, id="log.correct"),
        Binding("ctrl+n", "nearest", "The nearest standards", show=False, id="log.nearest"),
        Binding("ctrl+e", "export", "Export", priority=True, id="log.export"),
        Binding("ctrl+t", "certificate", "Certificate", id="log.certificate"),
    ]

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "by lot, sample, standard or operator")
        self.shown: list[Measurement] = []  # a tray's pieces apart
        self._count = 0  # of whole measurements
        self._rest: Iterator[Measurement] | None = None
        self._filter = dict.fromkeys(("outcome", "standard", "since", "until"), "")

    def content(self) -> ComposeResult:
        yield self.search
        yield self.rows

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("export", "certificate", "correct", "nearest"):
            return bool(self.shown)
        return super().check_action(action, parameters)

    @property
    def chosen(self) -> Measurement:
        return self.shown[self.rows.cursor_row]

    def _pieces(self, measurement: Measurement) -> list[Measurement]:
        """Of a tray, those that were searched for."""
        parts, outcome = by_lot(measurement), self._filter["outcome"]
        parts = [each for each in parts if outcome in ("", state_of(each))] or parts
        return [each for each in parts if self.matches(each.lot)] or parts

    @latest
    async def load(self, cursor: int = 0) -> None:
        matches = self.station.log.matching(**_query(self._filter, self.search.value))
        self._rest, wanted = None, cursor + _PAGE
        page = await to_thread(list, islice(matches, wanted))
        self.shown, self._count = [part for m in page for part in self._pieces(m)], len(page)
        self.rows.show([*HEADINGS[:-1], "", HEADINGS[-1]], _SPARE, map(_row, self.shown), cursor)
        self._paged(matches if len(page) == wanted else None)
        self.refresh_bindings()

    def log_changed(self) -> None:
        self.load(self.rows.cursor_row)

    def on_data_table_row_highlighted(self) -> None:
        if self._rest and self.rows.cursor_row > len(self.shown) - _PAGE // 2:
            rest, self._rest = self._rest, None
            self._load_more(rest)

    @latest
    async def _load_more(self, rest: Iterator[Measurement]) -> None:
        shown = self.shown
        page = await to_thread(list, islice(rest, _PAGE))
        if shown is self.shown:
            shown += (parts := [part for m in page for part in self._pieces(m)])
            self._count += len(page)
            self.rows.show_more(map(_row, parts))
            self._paged(rest if len(page) == _PAGE else None)

    def _paged(self, rest: Iterator[Measurement] | None) -> None:
        self._rest = rest
        narrowed = "".join(f", {key} {value}" for key, value in self._filter.items() if value)
        found = f"the newest {self._count}" if rest else self._count or "none"
        self.rows.border_title = plain(f"Measurements: {found}{narrowed}")
        self.rows.border_subtitle = "^n nearest standards, ⏎ open" if self.shown else None

    @flow
    async def on_data_table_row_selected(self) -> None:
        if self.shown and self.screen.is_active:
            whole = await to_thread(self.station.log.get, (part := self.chosen).id or 0)
            self.app.push_screen(LoggedScreen(whole, part.deciding_region.label))

    @flow
    async def action_correct(self) -> None:
        await correct(self, self.chosen)
        self.load(self.rows.cursor_row)

    @flow
    async def action_nearest(self) -> None:
        name = self.chosen.lot or f"no. {self.chosen.id}"
        self.desk.standard = await ask_nearest(self, self.chosen, f"Standards nearest to {name}")
        self.tell(f"Batches are now judged against {self.desk.standard}.")

    @flow
    async def action_filter(self) -> None:
        def accept(values: Values) -> Values:
            _query(values)
            return values

        now, outcomes = self._filter, {"": "any"} | {name: name for name in (*OUTCOMES, VOID)}
        fields = [
            Field("outcome", "Verdict", now["outcome"], choices=outcomes),
            Field("standard", "Standard", now["standard"], "any"),
            Field("since", "From", now["since"], "such as 2026-03-01"),
            Field("until", "Up to and with", now["until"], "such as 2026-03-31"),
        ]
        self._filter = await self.ask(Form("Filter the log", fields, accept))
        self.load()

    @flow
    async def action_export(self) -> None:
        intro = "A .csv file is a table for a spreadsheet; .qtx, .cxf and .cgats hold the spectra."
        path = await ask_target(self.app, "Export", "measurements.csv", intro)

        def work(operator: Operator) -> int:
            records = _counted(self.station.log.stored(**wanted), operator)
            return export(
                records, path, encoding=self.station.settings.encoding, notify=said.append
            )

        wanted, said = _query(self._filter, self.search.value), list[Notice]()
        count = await self.job("Exporting", work)
        self.tell(" ".join([f"Wrote {path}. Regions: {count}.", *map(sentence, said)]))

    @flow
    async def action_certificate(self) -> None:
        chosen, intro = self.chosen, "One page of HTML, to print from a browser."
        name = f"certificate-{chosen.id}.html"
        path = await ask_target(self.app, "Certificate", name, intro, HTML)

        def write() -> None:
            from station.reports.certificate import certificate

            write_whole(path, certificate(chosen))

        await to_thread(write)
        self.tell(f"Wrote {path}.")


def _query(typed: Values, text: str = "") -> LogFilter:
    since, until = period(typed["since"], typed["until"])
    outcome, standard = typed["outcome"] or None, typed["standard"] or None
    return LogFilter(text=text, outcome=outcome, standard=standard, since=since, until=until)


def _counted(records: Iterator[str], operator: Operator) -> Iterator[str]:
    for count, record in enumerate(records):
        if not count % 2000:
            operator.checkpoint()
            operator.report(Progress(f"Exporting: {count:,} so far"))
        yield record
