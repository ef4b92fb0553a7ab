"""A measurement on screen, fresh or from the log."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.widget import Widget
from textual.widgets import DataTable, Static

from station.imaging.box import Box
from station.records.measurement import Measurement, Region
from station.reports.result_rows import result_notes
from station.spectra.colorimetry import OBSERVER
from station.tui.look import MUTED, marked
from station.tui.result.banner import Banner
from station.tui.result.pages import Pages
from station.tui.result.region_rows import RegionRows


class ResultView(Vertical):
    """From the top: the verdict, what is unusual, what to do next, and the regions in detail."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("pagedown", "turn(1)", "Next page", show=False, priority=True, id="result.more"),
        Binding("pageup", "turn(-1)", "Previous page", show=False, priority=True),
        Binding("ctrl+r", "next_region", "Region", id="result.region"),
        Binding("ctrl+g", "observer", "2° or 10° observer", show=False, id="result.observer"),
    ]

    class Chosen(Message):
        def __init__(self, region: Region) -> None:
            super().__init__()
            self.region = region

    def __init__(self, *beside: Widget) -> None:
        super().__init__()
        self._beside = beside
        self.banner, self.pages = Banner(), Pages()
        self.notes, self._next = Static(classes="notes"), Static(classes="next")
        self.regions = RegionRows()
        self.regions.can_focus = not beside
        self.measurement: Measurement | None = None
        self.chosen, self.observer = 0, int(OBSERVER)

    def compose(self) -> ComposeResult:
        yield from (self.banner, self.notes, self._next)
        with Horizontal(classes="body"):
            yield Vertical(*self._beside, self.regions, classes="side")
            yield self.pages

    @property
    def chosen_region(self) -> Region | None:
        return self.measurement and self.measurement.regions[self.chosen]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "next_region":
            return self.regions.row_count > 1
        return self.measurement is not None

    def suggest(self, step: Text) -> None:
        """Show the one thing to do next."""
        self._next.update(step)
        self._next.display = bool(step)

    def clear(self) -> None:
        """The layout stays, so that the picture does not jump under the mouse."""
        self.measurement = None
        self.notes.display = False
        self._next.update("")
        self.regions.clear()
        self.pages.clear()
        self.refresh_bindings()

    def show(self, measurement: Measurement, box: Box | None = None) -> None:
        """With the cursor on the part of this box, or of the whole, whose verdict counts."""
        if measurement.standard:
            self.observer = measurement.observer
        self.measurement, notes = measurement, result_notes(measurement).unusual
        self.set_class(len(measurement.regions) > 1, "-several")
        if notes:
            more = f" {len(notes) - 1} more in Details." * (len(notes) > 1)
            self.notes.update(marked("note", notes[0]).append(more, MUTED))
        self.notes.display = bool(notes)
        with self.regions.prevent(DataTable.RowHighlighted):
            self.regions.show(measurement)
        deciding = measurement.deciding_region
        in_box = [each for each in measurement.regions if each.box == box] or [deciding]
        self.choose(measurement.regions.index(deciding if deciding in in_box else in_box[0]))
        self.refresh_bindings()

    def choose(self, index: int) -> None:
        if measurement := self.measurement:
            self.chosen = index
            self.regions.move_cursor(row=index)
            self.banner.show(measurement, measurement.regions[index], self.observer)
            self.pages.show(measurement, index, self.observer)

    def action_turn(self, by: int) -> None:
        self.pages.turn(by)

    def action_next_region(self) -> None:
        self.regions.move_cursor(row=(self.chosen + 1) % self.regions.row_count)

    def action_observer(self) -> None:
        self.observer = 2 if self.observer == 10 else 10
        self.choose(self.chosen)

    def on_data_table_row_highlighted(self, event: DataTable.RowHighlighted) -> None:
        event.stop()
        if self.measurement and self.regions.cursor_row != self.chosen:
            self.choose(self.regions.cursor_row)
            self.post_message(self.Chosen(self.measurement.regions[self.chosen]))
