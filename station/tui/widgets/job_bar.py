"""The line that says how the next sample will be measured."""

from textual.app import ComposeResult
from textual.containers import HorizontalGroup
from textual.widgets import Label

from station.tui.look import MUTED, plain
from station.tui.widgets.lot_entry import LotEntry


class JobBar(HorizontalGroup):
    def __init__(self, lot: LotEntry) -> None:
        super().__init__(classes="bar")
        self._lot = lot
        self._standard, self._options = Label(id="standard"), Label(id="options")

    def compose(self) -> ComposeResult:
        yield Label("Lot", classes="name")
        yield self._lot
        yield Label("[@click=app.simulate_key('ctrl+t')]^t[/] Standard", classes="name")
        yield self._standard
        yield Label("[@click=app.simulate_key('ctrl+o')]^o[/] Options", classes="name")
        yield self._options

    def show(self, standard: str | None, options: str, same_recipe: bool) -> None:
        self._standard.update(plain(standard, "bold") if standard else plain("none", MUTED))
        self._options.update(plain(options, "bold" if same_recipe else ""))
