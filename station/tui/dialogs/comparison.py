"""What differs between two versions of a profile."""

from contextlib import suppress
from datetime import datetime
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalGroup
from textual.screen import ModalScreen
from textual.widgets import Static

from station.calibration.changes import ProfileChanges
from station.times import local_time
from station.tui.look import lines
from station.tui.widgets.basics import Rows


class ComparisonScreen(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,enter", "dismiss", priority=True)]

    def __init__(self, found: ProfileChanges) -> None:
        super().__init__()
        self.found, self.rows = found, Rows("Field", found.old, found.new)

    def compose(self) -> ComposeResult:
        said = [] if self.found.changes else ["They have the same settings and figures."]
        if spread := self.found.reference_delta_e:
            said.append(f"The references differ by ΔE {spread.mean:.2f}, at most {spread.max:.2f}.")
        for lamp, (red, green, blue) in self.found.response_percent.items():
            moved = f"red {red:+z.1f} %, green {green:+z.1f} %, blue {blue:+z.1f} %"
            said.append(f"Responses under {lamp}: {moved}.")
        with VerticalGroup(classes="dialog") as box:
            box.border_title = f"From {self.found.old} to {self.found.new}"
            box.border_subtitle = "Esc close"
            yield Static(lines(*said))
            yield self.rows

    def on_mount(self) -> None:
        self.rows.fill(
            [each.field.removeprefix("validation."), _short(each.old), _short(each.new)]
            for each in self.found.changes
        )
        self.set_focus(self.rows)


def _short(value: object) -> str:
    with suppress(ValueError):
        if isinstance(value, str) and ":" in value:
            return local_time(datetime.fromisoformat(value))
    if isinstance(value, list):
        return ", ".join(map(_short, value))
    return "-" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)
