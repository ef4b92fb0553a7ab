"""Choosing one of many, by typing part of its name."""

from collections.abc import Mapping
from itertools import islice
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalGroup
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static
from textual.widgets.option_list import Option

from station.text import folded
from station.tui.look import plain
from station.tui.widgets.basics import Line

_MOST_SHOWN = 200


class Pick(ModalScreen[str | None]):
    """Returns the key of the chosen label."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss(None)"),
        Binding("enter", "choose", priority=True),
        Binding("up", "step('cursor_up')"),
        Binding("down", "step('cursor_down')"),
    ]

    def __init__(
        self, title: str, labels: Mapping[str, str], first: str | None = None, intro: str = ""
    ) -> None:
        super().__init__()
        self._intro = intro
        self._heading, self._labels, self._first = title, labels, first
        self._shown: list[str] = []
        self._typed: str | None = None
        self._line = Line(placeholder="Type to narrow the list")
        self._line.select_on_focus = False
        self._list = OptionList(compact=True)
        self._list.can_focus = False

    def compose(self) -> ComposeResult:
        with VerticalGroup(classes="dialog") as box:
            box.border_title = plain(self._heading)
            box.border_subtitle = "↑↓ choose, Enter OK, Esc cancel"
            if self._intro:
                yield Static(plain(self._intro), classes="intro")
            yield self._line
            yield self._list

    def on_mount(self) -> None:
        self.set_focus(self._line)
        self._narrow()

    async def action_step(self, action: str) -> None:
        self._narrow()
        await self._list.run_action(action)

    @on(Input.Changed)
    def _narrow(self) -> None:
        if (typed := folded(self._line.value)) == self._typed:
            return
        self._typed = typed
        matches = [key for key, label in self._labels.items() if typed in folded(label)]
        matches.sort(key=lambda key: folded(key) != typed if typed else key != self._first)
        self._shown = list(islice(matches, _MOST_SHOWN))
        self._list.set_options(plain(self._labels[key]) for key in self._shown)
        self._list.highlighted = 0 if self._shown else None
        if typed and not self._shown:
            self._list.add_option(Option("Nothing matches.", disabled=True))

    @on(OptionList.OptionSelected)
    def action_choose(self) -> None:
        self._narrow()
        if self._list.highlighted is not None and self.is_active:
            self.dismiss(self._shown[self._list.highlighted])
