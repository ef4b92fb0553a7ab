"""Textual's own widgets, made safe for whatever users type."""

from collections.abc import Iterable, Sequence

from rich.text import Text
from textual.widgets import DataTable, Input, Static

from station.text import printable
from station.tui.look import plain

_WIDEST_CELL = 32


class Line(Input):
    def __init__(self, value: str = "", placeholder: str = "", id: str | None = None) -> None:
        super().__init__(value, placeholder, id=id, compact=True, max_length=4096)
        self.cursor_blink = False

    def validate_value(self, value: str) -> str:
        return printable(value)


class Card(Static):
    def __init__(self, title: str, id: str | None = None) -> None:
        super().__init__(id=id, classes="card", markup=False)
        self.border_title = title


class Rows(DataTable[Text]):
    def __init__(self, *headings: str, id: str | None = None) -> None:
        super().__init__(
            id=id, cursor_type="row", cursor_foreground_priority="renderable", classes="card"
        )
        self.headings = headings

    def fill(self, rows: Iterable[Sequence[object]], cursor: int = 0) -> None:
        self.clear(columns=True).add_columns(*self.headings)
        self.extend(rows)
        self.move_cursor(row=cursor)

    def extend(self, rows: Iterable[Sequence[object]]) -> None:
        cells = [[table_cell(value) for value in row] for row in rows]
        # The table measures new cells only when it is idle, and would keep a paint made before.
        for column, texts in zip(self.ordered_columns, zip(*cells, strict=False), strict=False):
            column.content_width = max(column.content_width, *(text.cell_len for text in texts))
        self.add_rows(cells)


def table_cell(value: object) -> Text:
    if isinstance(value, float):
        return Text(f"{value:z.2f}", justify="right")
    text = value if isinstance(value, Text) else plain("" if value is None else value)
    text.truncate(_WIDEST_CELL, overflow="ellipsis")
    return text
