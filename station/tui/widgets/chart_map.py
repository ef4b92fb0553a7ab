"""A chart's patches as a grid, with a cursor."""

from collections.abc import Callable

from rich.text import Text
from textual import events
from textual.color import Color
from textual.message import Message
from textual.widget import Widget

from station.charts.layout import Chart
from station.tui.look import ACCENT, MUTED, ink_on

# From a patch's index and the room in its cell, to its text and its colour.
Paint = Callable[[int, int], tuple[str, str]]

_GUTTER = 3


class ChartMap(Widget, can_focus=True):
    ALLOW_SELECT = False

    class Picked(Message):
        def __init__(self, index: int) -> None:
            super().__init__()
            self.index = index

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id, classes="card")
        self.chart: Chart | None = None
        self.cursor: int | None = None

    def show(self, chart: Chart, paint: Paint, cursor: int | None) -> None:
        self.chart, self._paint, self.cursor = chart, paint, cursor
        self.refresh()

    def on_click(self, event: events.Click) -> None:
        if self.chart and (offset := event.get_content_offset(self)):
            width, height, rows, columns = self._grid(self.chart)
            row, column = (offset.y - 1) // height, (offset.x - _GUTTER) // width
            if 0 <= row < len(rows) and 0 <= column < len(columns):
                self.post_message(self.Picked(rows[row] * self.chart.columns + columns[column]))

    def render(self) -> Text:
        text = Text(no_wrap=True, overflow="crop")
        if not (chart := self.chart):
            return text
        width, height, rows, columns = self._grid(chart)
        letters = (chart.patches[column].rstrip("0123456789").center(width) for column in columns)
        text.append(" " * _GUTTER + "".join(letters), MUTED)
        for row in rows:
            first = row * chart.columns
            cells = {first + column: self._paint(first + column, width - 2) for column in columns}
            for line in range(height):
                middle = line == (height - 1) // 2
                text.append(f"\n{row + 1 if middle else '':>{_GUTTER - 1}} ", MUTED)
                for index, (label, colour) in cells.items():
                    label = label if middle else ""
                    ink = ink_on(*Color.parse(colour).rgb)
                    if index == self.cursor:
                        framed = f"▸{label.center(width - 2)}◂"[:width] if middle else ""
                        text.append(framed.ljust(width), f"bold #000000 on {ACCENT}")
                    else:
                        text.append(f"{label:^{width - 1}}".rjust(width), f"{ink} on {colour}")
        return text

    def _grid(self, chart: Chart) -> tuple[int, int, range, range]:
        """A cell's size, and the rows and columns in view: those around the cursor."""
        across, down = max(self.size.width - _GUTTER, 3), max(self.size.height - 1, 1)
        height = min(max(down // chart.rows, 1), 8)
        width = min(max(across // chart.columns, 3), 2 * height + 3)
        row, column = divmod(self.cursor or 0, chart.columns)
        rows = _window(row, down // height, chart.rows)
        return width, height, rows, _window(column, across // width, chart.columns)


def _window(at: int, room: int, count: int) -> range:
    first = max(min(at - room // 2, count - room), 0)
    return range(first, min(first + room, count))
