"""The log of measurements: search, export, certificates."""

from asyncio import to_thread
from collections.abc import Iterator
from itertools import islice
from typing import ClassVar, get_args

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen
from textual.widgets import Footer

from station.acquisition.requests import Progress
from station.files import write_whole
from station.quality.verdict import Outcome
from station.records.log import LogFilter
from station.records.measurement import Measurement
from station.reports.export import export
from station.times import end_of, local_time, start_of
from station.tui.desk import Desk
from station.tui.dialogs.files import ask_target
from station.tui.dialogs.form import Field, Form, Values
from station.tui.jobs import flow, latest
from station.tui.look import marked, plain
from station.tui.panels.listing import Listing
from station.tui.result.pages import chip
from station.tui.result.view import ResultView
from station.workflows.operator import Operator

HEADINGS = "No.", "Time", "", "Verdict", "ΔE", "Lot or sample", "Standard", "Operator"
_PAGE = 100


def log_row(m: Measurement) -> list[object]:
    judged = [marked(worst.outcome), worst.delta_e] if (worst := m.worst) else [None, None]
    names = [m.lot or m.sample, m.standard and m.standard.name, m.operator]
    return [m.id, local_time(m.time), chip(m.deciding_region.reading, 2), *judged, *names]


class LoggedScreen(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss", "Back to the log")]

    def __init__(self, measurement: Measurement) -> None:
        super().__init__()
        self._measurement, self.result = measurement, ResultView()
        self.result.can_focus = True

    def compose(self) -> ComposeResult:
        yield self.result
        yield Footer(show_command_palette=False, compact=True)

    def on_mount(self) -> None:
        self.result.show(self._measurement)
        self.set_focus(self.result)


class LogPanel(Listing):
    PURPOSE = "Search and export measurements, and write certificates"
    HELP = """\
Type or scan to search lots, samples, standards, operators, profiles and overrides. Enter opens a
measurement. Export writes all that match, and not only those on screen."""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+f", "filter", "Filter", priority=True, id="log.filter"),
        Binding("ctrl+e", "export", "Export", priority=True, id="log.export"),
        Binding("ctrl+t", "certificate", "Certificate", id="log.certificate"),
    ]

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "by lot, sample, standard or operator", *HEADINGS)
        self.shown: list[Measurement] = []
        self._rest: Iterator[Measurement] | None = None
        self._filter = dict.fromkeys(("outcome", "standard", "since", "until"), "")

    def content(self) -> ComposeResult:
        yield self.search
        yield self.rows

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("export", "certificate"):
            return bool(self.shown)
        return super().check_action(action, parameters)

    def _matching(self) -> Iterator[Measurement]:
        return self.station.log.matching(**_query(self._filter, self.search.value))

    @latest
    async def load(self) -> None:
        self._rest, matches = None, self._matching()
        self.shown = await to_thread(list, islice(matches, _PAGE))
        self.rows.fill(map(log_row, self.shown))
        self._paged(matches, len(self.shown))
        self.refresh_bindings()

    def on_data_table_row_highlighted(self) -> None:
        if self._rest and self.rows.cursor_row > len(self.shown) - _PAGE // 2:
            rest, self._rest = self._rest, None
            self._load_more(rest)

    @latest
    async def _load_more(self, rest: Iterator[Measurement]) -> None:
        shown = self.shown
        page = await to_thread(list, islice(rest, _PAGE))
        if shown is self.shown:
            shown += page
            self.rows.extend(map(log_row, page))
            self._paged(rest, len(page))

    def _paged(self, rest: Iterator[Measurement], count: int) -> None:
        self._rest = rest if count == _PAGE else None
        narrowed = "".join(f", {key} {value}" for key, value in self._filter.items() if value)
        found = f"the newest {len(self.shown)}" if self._rest else len(self.shown) or "none"
        self.rows.border_title = plain(f"Measurements: {found}{narrowed}")
        self.rows.border_subtitle = "⏎ open" if self.shown else None

    def on_data_table_row_selected(self) -> None:
        if self.shown and self.screen.is_active:
            self.app.push_screen(LoggedScreen(self.shown[self.rows.cursor_row]))

    @flow
    async def action_filter(self) -> None:
        def accept(values: Values) -> Values:
            _query(values)
            return values

        now, outcomes = self._filter, {"": "any"} | {name: name for name in get_args(Outcome)}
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
            return export(_counted(self._matching(), operator), path)

        self.tell(f"Wrote {path}. Regions: {await self.job('Exporting', work)}.")

    @flow
    async def action_certificate(self) -> None:
        chosen, intro = (
            self.shown[self.rows.cursor_row],
            "One page of HTML, to print from a browser.",
        )
        name = f"certificate-{chosen.id}.html"
        path = await ask_target(self.app, "Certificate", name, intro, (".html", ".htm"))

        def write() -> None:
            from station.reports.certificate import certificate

            write_whole(path, certificate(chosen))

        await to_thread(write)
        self.tell(f"Wrote {path}.")


def _query(typed: Values, text: str = "") -> LogFilter:
    return LogFilter(
        text=text,
        outcome=typed["outcome"] or None,
        standard=typed["standard"] or None,
        since=start_of(typed["since"]) if typed["since"] else None,
        until=end_of(typed["until"]) if typed["until"] else None,
    )


def _counted(matches: Iterator[Measurement], operator: Operator) -> Iterator[Measurement]:
    for count, measurement in enumerate(matches):
        if not count % 500:
            operator.checkpoint()
            operator.report(Progress(f"Exporting: {count:,} so far"))
        yield measurement
