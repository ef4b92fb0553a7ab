"""A table that leaves out whole columns where it is too narrow, since half a figure misleads."""

from collections.abc import Iterable, Sequence

from rich.text import Text

from station.tui.widgets.basics import Rows, table_cell


class FittedRows(Rows):
    """Rows that are given to `fill`, and not to `show`, keep all their columns."""

    def __init__(self, *headings: str) -> None:
        super().__init__(*headings)
        self._headings: Sequence[str] = ()
        self._spare: Sequence[int] = ()
        self._cells: list[list[Text]] = []
        self._kept: list[int] = []

    def show(
        self,
        headings: Sequence[str],
        spare: Sequence[int],
        rows: Iterable[Sequence[object]],
        cursor: int = 0,
    ) -> None:
        """`spare` are the columns that may be left out, the least needed first."""
        self._headings, self._spare = headings, spare
        self._cells = [[*map(table_cell, row)] for row in rows]
        self._refill(cursor)

    def show_more(self, rows: Iterable[Sequence[object]]) -> None:
        self._cells += (cells := [[*map(table_cell, row)] for row in rows])
        self.extend([row[column] for column in self._kept] for row in cells)
        self.on_resize()

    def on_show(self) -> None:
        self.on_resize()  # it had no width while it was hidden

    def on_resize(self) -> None:
        if self._fitting() != self._kept:
            self._refill(self.cursor_row)

    def _refill(self, cursor: int) -> None:
        self._kept = self._fitting()
        self.headings = tuple(self._headings[column] for column in self._kept)
        self.fill(([row[column] for column in self._kept] for row in self._cells), cursor)

    def _fitting(self) -> list[int]:
        widths = {
            column: 2 * self.cell_padding
            + max([len(heading), *(row[column].cell_len for row in self._cells)])
            for column, heading in enumerate(self._headings)
        }
        for column in self._spare:
            # The last column's padding is room for the scroll bar.
            if sum(widths.values()) > self.size.width:
                del widths[column]
        return list(widths)
