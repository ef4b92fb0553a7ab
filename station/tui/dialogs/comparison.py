"""What differs between two versions of a profile."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalGroup
from textual.screen import ModalScreen
from textual.widgets import Static

from station.calibration.changes import ProfileChanges
from station.reports.profile_rows import change_rows, change_sentences
from station.tui.look import lines
from station.tui.widgets.basics import Rows


class ComparisonScreen(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,enter", "dismiss", priority=True)]

    def __init__(self, found: ProfileChanges) -> None:
        super().__init__()
        self.found, self.rows = found, Rows("What changed", "Older", "Newer")

    def compose(self) -> ComposeResult:
        with VerticalGroup(classes="dialog") as box:
            box.border_title = f"From {self.found.old} to {self.found.new}"
            box.border_subtitle = "Esc close"
            yield Static(lines(*change_sentences(self.found)))
            yield self.rows

    def on_mount(self) -> None:
        self.rows.fill(change_rows(self.found))
        self.rows.display = bool(self.rows.row_count)
        self.set_focus(self.rows)
