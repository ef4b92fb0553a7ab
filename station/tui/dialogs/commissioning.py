"""Before commissioning, and its findings."""

from pathlib import Path
from typing import ClassVar

from rich.console import Group
from rich.table import Table
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Static

from station.config.settings import LampSettings
from station.files import require_target
from station.records.commissioning import Commissioning
from station.reports.commissioning_report import figure_headings, remarks, trial_rows
from station.tui.dialogs.browser import typed_path
from station.tui.dialogs.form import Field, Form, Values
from station.tui.look import MUTED, figures, lines, marked, plain
from station.workflows.commission import BUNDLE

_MARKS = {"held": "ok", "did not hold": "fault", "not tried": "withheld"}
_OTHER_MINUTES = 5  # of frames and of hands


def commissioning_form(lamps: LampSettings) -> Form[Values]:
    """Its result is the job's keywords."""

    def accept(values: Values) -> Values:
        bundle = typed_path(values["bundle"]) if values["bundle"] else None
        require_target(bundle, BUNDLE, replace=values["replace"])
        return values | {"bundle": bundle}

    minutes = _OTHER_MINUTES + 1.1 * len(lamps.names) * lamps.watch_seconds / 60
    intro = (
        "This measures the lamps, the camera and the instrument, and sets the warm-up times and "
        "the checks' thresholds. Have the flat board, the chart, a plain cloth and some white "
        f"office paper at hand. It takes about {minutes:.0f} minutes."
    )
    fields = [
        Field("cold", "Cold lamps", False, "all have been off for 15 minutes"),
        Field("bundle", "Save the traffic", hint="for a bug report: traffic.jsonl", browse="write"),
        Field("replace", "Replace", False, "write over that file"),
    ]
    return Form("Commission the cabinet", fields, accept, "Start", intro)


class Findings(ModalScreen[None]):
    DEFAULT_CSS = "Findings { align: center middle; background: $background 60%; }"
    CSS = "Findings > VerticalScroll.dialog { width: 88; height: auto; padding: 0 1; }"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter,escape", "dismiss")]

    def __init__(self, run: Commissioning, report: Path) -> None:
        super().__init__()
        self._run, self._report = run, report

    def compose(self) -> ComposeResult:
        run = self._run
        trials = figures("Trial", *figure_headings(run), "Limit")
        for name, state, found, limit in trial_rows(run):
            trials.add_row(marked(_MARKS.get(state, state), name), *found, plain(limit, MUTED))
        assumptions = Table.grid(padding=(0, 2))
        for each in run.assumptions:
            held = marked(_MARKS[each.state], each.state)
            assumptions.add_row(held, plain(each.device, MUTED), plain(each.statement))
        head = lines(
            marked(run.outcome, run.summary),
            *(plain(reason, "bold") for reason in run.reasons),
            *(marked("note", remark) for remark in remarks(run)),
        )
        changes = (change.sentence for change in run.settings)
        with VerticalScroll(classes="dialog") as box:
            box.border_title, box.border_subtitle = "Commissioning", "↑↓ scroll, Enter close"
            report = plain(f"Report: {self._report}", MUTED)
            yield Static(Group(head, "", trials, "", lines(*changes, report), "", assumptions))

    def on_mount(self) -> None:
        self.set_focus(self.query_one(VerticalScroll))
