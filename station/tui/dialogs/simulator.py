"""What lies in the simulated cabinet, and what is wrong with it."""

from asyncio import to_thread
from collections.abc import Collection, Mapping
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalGroup
from textual.coordinate import Coordinate
from textual.screen import ModalScreen
from textual.widgets import Static

from station.tui.jobs import flow
from station.tui.look import ACCENT, DOUBT, MUTED, plain
from station.tui.widgets.basics import Rows
from station.workflows.simulation import Simulation


def describe_cabinet(simulation: Simulation) -> Text:
    faults = ", ".join(sorted(simulation.rig.faults()))
    return Text.assemble(
        ("F12 ", ACCENT),
        plain(f"Simulator: {simulation.sample}", MUTED),
        plain(f" ! {faults}" if faults else "", DOUBT),
    )


class SimulatorControls(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "close"),
        Binding("left,right", "app.focus_next", priority=True),
        Binding("ctrl+x", "clear"),
    ]

    def __init__(
        self, simulation: Simulation, known: Mapping[str, str], active: Collection[str]
    ) -> None:
        super().__init__()
        self._simulation, self._known, self._active = simulation, known, set(active)
        self._before = set(active)
        self._names = sorted({*simulation.rig.samples, simulation.sample})
        self.samples = Rows("")
        self.faults = Rows("")
        self._about = Static(classes="about")

    def compose(self) -> ComposeResult:
        self.samples.border_title, self.faults.border_title = "Sample", "Faults"
        with VerticalGroup(classes="dialog") as box:
            box.border_title = "Simulator"
            box.border_subtitle = "←→ list, Enter choose, ^x clear all faults, Esc done"
            yield Horizontal(self.samples, self.faults)
            yield self._about

    def on_mount(self) -> None:
        self.samples.show_header = self.faults.show_header = False
        _fill(self.samples, self._names, [self._simulation.sample])
        _fill(self.faults, list(self._known), self._active)
        self.set_focus(self.faults if self._active else self.samples)

    def on_data_table_row_highlighted(self) -> None:
        name, description = list(self._known.items())[self.faults.cursor_row]
        self._about.update(plain(f"{name}: {description}"))

    def on_data_table_row_selected(self, event: Rows.RowSelected) -> None:
        if event.data_table is self.samples:
            self._simulation.sample = self._names[event.cursor_row]
            self.action_close()
        else:
            self._active ^= {list(self._known)[event.cursor_row]}
            self._mark_faults()

    def _mark_faults(self) -> None:
        for row, name in enumerate(self._known):
            self.faults.update_cell_at(Coordinate(row, 0), _label(name, self._active))

    def action_clear(self) -> None:
        self._active.clear()
        self._mark_faults()

    @flow
    async def action_close(self) -> None:
        try:
            if self._active != self._before:
                await to_thread(self._simulation.rig.clear_faults)
                for fault in self._active:
                    await to_thread(self._simulation.rig.add_fault, fault)
        finally:
            self.dismiss()


def _label(name: str, chosen: Collection[str]) -> Text:
    return plain(f"{'●' if name in chosen else '○'} {name}")


def _fill(rows: Rows, names: list[str], chosen: Collection[str]) -> None:
    first = next((row for row, name in enumerate(names) if name in chosen), 0)
    rows.fill(([_label(name, chosen)] for name in names), first)
