"""What lies in the simulated cabinet, and what is wrong with it."""

from asyncio import to_thread
from collections.abc import Collection, Mapping
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalGroup
from textual.screen import ModalScreen
from textual.widgets import OptionList, Static

from station.tui.jobs import flow
from station.tui.look import ACCENT, DOUBT, MUTED, plain
from station.workflows.simulation import Simulation


def describe_cabinet(simulation: Simulation) -> Text:
    faults = ", ".join(sorted(simulation.rig.faults()))
    return Text.assemble(
        ("F8 ", ACCENT),
        plain(f"Simulator: {simulation.sample}", MUTED),
        plain(f" ! {faults}" if faults else "", DOUBT),
    )


class SimulatorControls(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "close"),
        Binding("left,right", "app.focus_next"),
        Binding("ctrl+x", "clear"),
    ]

    def __init__(
        self, simulation: Simulation, known: Mapping[str, str], active: Collection[str]
    ) -> None:
        super().__init__()
        self._simulation, self._known, self._active = simulation, known, set(active)
        self._before = set(active)
        self._names = sorted({*simulation.rig.samples, simulation.sample})
        self.samples = OptionList(id="samples", classes="card")
        self.faults = OptionList(id="faults", classes="card")
        self._about = Static(classes="about")

    def compose(self) -> ComposeResult:
        self.samples.border_title, self.faults.border_title = "Sample", "Faults"
        with VerticalGroup(classes="dialog") as box:
            box.border_title = "Simulator"
            box.border_subtitle = "←→ list, Enter choose, ^x clear all faults, Esc done"
            yield Horizontal(self.samples, self.faults)
            yield self._about

    def on_mount(self) -> None:
        self._fill()
        self.samples.highlighted = self._names.index(self._simulation.sample)
        self.faults.highlighted = next(
            (n for n, f in enumerate(self._known) if f in self._active), 0
        )
        self.set_focus(self.faults if self._active else self.samples)

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        if event.option_list is self.faults:
            name, description = list(self._known.items())[event.option_index]
            self._about.update(plain(f"{name}: {description}"))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if event.option_list is self.samples:
            self._simulation.sample = self._names[event.option_index]
            self.action_close()
        else:
            self._active ^= {list(self._known)[event.option_index]}
            self._fill()

    def action_clear(self) -> None:
        self._active.clear()
        self._fill()

    @flow
    async def action_close(self) -> None:
        try:
            if self._active != self._before:
                await to_thread(self._simulation.rig.clear_faults)
                for fault in self._active:
                    await to_thread(self._simulation.rig.add_fault, fault)
        finally:
            self.dismiss()

    def _fill(self) -> None:
        for options, names, chosen in (
            (self.samples, self._names, {self._simulation.sample}),
            (self.faults, self._known, self._active),
        ):
            at = options.highlighted
            options.set_options(plain(f"{'●' if name in chosen else '○'} {name}") for name in names)
            options.highlighted = at
