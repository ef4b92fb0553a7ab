"""All the lots of a standard."""

from textual.app import ComposeResult
from textual.widget import Widget
from textual.widgets import DataTable

from station.tui.panels.base import Panel


class LotsPanel(Panel):
    PURPOSE = "Rank, sort and report a standard's lots"

    def content(self) -> ComposeResult:
        yield DataTable()

    def resting_place(self) -> Widget:
        return self.query_one(DataTable)

    def load(self) -> None:
        table = self.query_one(DataTable).clear(columns=True)
        table.add_columns("Lot", "Verdict")
        table.add_rows((m.lot, m.outcome) for m in self.station.log.search(limit=50))
