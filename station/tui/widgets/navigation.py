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
        """A narrow window gets shorter names, so that the gaps between them stay."""
        for number, name in enumerate(self._names, 1):
            for size, title in (("full", name.title()), ("short", _SHORT.get(name, name.title()))):
                yield _Tab(Content.assemble((f"F{number} ", "dim"), title), name=name, classes=size)
        yield Label("spectral-station", id="brand")

    def watch_current(self) -> None:
        for tab in self.query(_Tab):
            tab.set_class(tab.name == self.current, "-current")
