"""The row of tabs."""

from collections.abc import Iterable

from textual.app import ComposeResult
from textual.containers import HorizontalGroup
from textual.content import Content
from textual.reactive import var
from textual.widgets import Label

_SHORT = {"standards": "Stds", "reference": "Ref", "calibrate": "Calib"}


class _Tab(Label):
    ALLOW_SELECT = False

    async def on_click(self) -> None:
        await self.app.run_action(f"go('{self.name}')")


class Navigation(HorizontalGroup):
    current = var("")

    def __init__(self, names: Iterable[str]) -> None:
        super().__init__()
        self._names = list(names)

    def compose(self) -> ComposeResult:
        for name in self._names:
            yield _Tab(name=name)
        yield Label("spectral-station", id="brand")

    def on_resize(self) -> None:
        """Names are shortened before the gaps between them are."""
        fits = sum(len(f" F1 {name} ") for name in self._names) <= self.size.width
        for number, (name, tab) in enumerate(zip(self._names, self.query(_Tab), strict=True), 1):
            title = name.title() if fits else _SHORT.get(name, name.title())
            tab.update(Content.assemble((f"F{number} ", "dim"), title))

    def watch_current(self) -> None:
        for tab in self.query(_Tab):
            tab.set_class(tab.name == self.current, "-current")
