"""A measurement from the log, on a screen of its own."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen
from textual.widgets import Static

from station.records.measurement import Measurement
from station.tui.look import marked
from station.tui.result.view import ResultView
from station.tui.widgets.key_bar import KeyBar


class LoggedScreen(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss", "Back to the list")]

    def __init__(self, measurement: Measurement, label: str | None = None) -> None:
        super().__init__()
        self._measurement, self._label, self.result = measurement, label, ResultView()
        self.result.can_focus = True

    def compose(self) -> ComposeResult:
        if self._measurement.void:
            said = "This measurement is void, and does not count. Details has its history."
            yield Static(marked("void", said), classes="lead")
        yield self.result
        yield KeyBar()

    def on_mount(self) -> None:
        self.result.show(self._measurement, self._label)
        self.set_focus(self.result)
