"""A measurement on screen, fresh or from the log."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.widget import Widget
from textual.widgets import DataTable, Static

from station.imaging.box import Box
from station.records.measurement import Measurement, Region
from station.spectra.colorimetry import OBSERVER
from station.tui.look import DOUBT, marked, plain
from station.tui.result.banner import Banner
from station.tui.result.pages import Pages, chip, warnings
from station.tui.widgets.basics import Rows


class ResultView(Vertical):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("pagedown", "turn(1)", "More", priority=True, id="result.more"),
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
        self.banner, self.pages, self.notes = Banner(), Pages(), Static(classes="notes")
        self.regions = Rows("No.", "", "Area", "ΔE", "Verdict", id="regions")
        self.regions.can_focus = not beside
        self.measurement: Measurement | None = None
        self.chosen, self.observer = 0, int(OBSERVER)

    def compose(self) -> ComposeResult:
        yield self.banner
        with Horizontal(classes="body"):
            yield Vertical(*self._beside, self.regions, classes="side")
            yield self.pages
        yield self.notes

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "next_region":
            return self.regions.row_count > 1
        all_in_view = self.screen.has_class("-wide", "-tall")
        return self.measurement is not None and not (action == "turn" and all_in_view)

    def on_resize(self) -> None:
        self.call_after_refresh(self.refresh_bindings)  # once the screen has its new classes

    def clear(self) -> None:
        """The layout stays, so that the picture does not jump under the mouse."""
        self.measurement = None
        self.notes.update("")
        self.regions.clear()
        self.pages.clear()
        self.refresh_bindings()

    def show(self, measurement: Measurement, box: Box | None = None) -> None:
        """With the cursor on the part of this box, or of the whole, whose verdict counts."""
        if measurement.standard:
            self.observer = measurement.observer
        self.measurement, notes = measurement, warnings(measurement)
        self.set_class(len(measurement.regions) > 1, "-several")
        self.set_class(bool(notes), "-noted")
        count = f"{len(notes)} notes (see Details): " if len(notes) > 1 else ""
        self.notes.update(plain(f"! {count}{' '.join(notes)}", DOUBT))
        with self.regions.prevent(DataTable.RowHighlighted):
            self.regions.fill(map(_row, measurement.regions))
        deciding = measurement.deciding_region
        in_box = [each for each in measurement.regions if each.box == box] or [deciding]
        self._choose(measurement.regions.index(deciding if deciding in in_box else in_box[0]))
        self.refresh_bindings()

    def action_turn(self, by: int) -> None:
        self.pages.turn(by)

    def action_next_region(self) -> None:
        self.regions.move_cursor(row=(self.chosen + 1) % self.regions.row_count)

    def action_observer(self) -> None:
        self.observer = 2 if self.observer == 10 else 10
        self._choose(self.chosen)

    def on_data_table_row_highlighted(self, event: DataTable.RowHighlighted) -> None:
        event.stop()
        if self.measurement and self.regions.cursor_row != self.chosen:
            self._choose(self.regions.cursor_row)
            self.post_message(self.Chosen(self.measurement.regions[self.chosen]))

    def _choose(self, index: int) -> None:
        if measurement := self.measurement:
            self.chosen = index
            self.regions.move_cursor(row=index)
            self.banner.show(measurement, measurement.regions[index], self.observer)
            self.pages.show(measurement, index, self.observer)


def _row(region: Region) -> list[object]:
    area, verdict = region.area_fraction, region.verdict
    judged = [verdict.delta_e, marked(verdict.outcome)] if verdict else [None, None]
    return [region.label, chip(region.reading, 2), area and f"{area:.0%}", *judged]
