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

from station.text import folded
from station.tui.look import plain
from station.tui.widgets.basics import Line

_MOST_SHOWN = 200


class Pick(ModalScreen[str | None]):
    """Returns the key of the chosen label."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss(None)"),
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
        self._list = OptionList(compact=True)
        self._list.can_focus = False

    def compose(self) -> ComposeResult:
        with VerticalGroup(classes="dialog") as box:
            box.border_title = plain(self._heading)
            box.border_subtitle = "↑↓ choose, Enter OK, Esc cancel"
            if self._intro:
                yield Static(plain(self._intro), classes="intro")
            yield Line(placeholder="Type to narrow the list")
            yield self._list

    def on_mount(self) -> None:
        self.set_focus(self.query_one(Line))
        self._narrow("")

    async def action_step(self, action: str) -> None:
        await self._list.run_action(action)

    def on_input_changed(self, event: Input.Changed) -> None:
        self._narrow(folded(event.value))

    def _narrow(self, typed: str) -> None:
        matches = [key for key, label in self._labels.items() if typed in folded(label)]
        matches.sort(key=lambda key: folded(key) != typed if typed else key != self._first)
        self._shown = list(islice(matches, _MOST_SHOWN))
        self._list.set_options(plain(self._labels[key]) for key in self._shown)
        self._list.highlighted = 0 if self._shown else None

    @on(Input.Submitted)
    @on(OptionList.OptionSelected)
    def _chosen(self) -> None:
        if self._list.highlighted is not None and self.is_active:
            self.dismiss(self._shown[self._list.highlighted])
