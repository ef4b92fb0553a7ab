"""The colours that batches are judged against."""

from asyncio import to_thread
from functools import partial
from typing import ClassVar

from rich.console import Group
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container

from station.records.standards import Standard
from station.spectra.formats import read_set
from station.times import local_time
from station.tui.desk import Desk
from station.tui.dialogs.files import READING_FIELDS, SOURCE_FIELD, source
from station.tui.dialogs.form import Form, Values
from station.tui.dialogs.override import ask_override
from station.tui.dialogs.standard import (
    REPLACE_FIELD,
    new_standard_form,
    tolerance_fields,
    tolerance_from,
)
from station.tui.jobs import flow, latest
from station.tui.look import MUTED, plain
from station.tui.panels.base import Go
from station.tui.panels.listing import Listing
from station.tui.result.pages import chip, colour_table
from station.tui.widgets.basics import Card
from station.tui.widgets.spectrum import SpectrumPlot
from station.workflows.import_standards import import_standards
from station.workflows.job import Job
from station.workflows.standards import add_standard, standards_today
from station.workflows.tolerances import set_tolerance

_MOST_SHOWN = 300


class StandardsPanel(Listing):
    PURPOSE = "Measure or import standards, and set their tolerances"
    HELP = """\
Enter judges batches against the standard under the cursor. A standard measured here gives
tighter verdicts than an imported one, since the camera's own error cancels. To pick its region or
average placements, measure it on F2 and press Ctrl+K there."""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+n", "add", "New", id="standards.add"),
        Binding("ctrl+o", "import", "Import", id="standards.import"),
        Binding("ctrl+t", "tolerance", "Tolerance", id="standards.tolerance"),
        Binding("delete", "remove", "Remove", id="standards.remove"),
    ]

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "standards", "", "Standard", "Tolerance", "From")
        self.shown: list[Standard] = []
        self._all: list[Standard] | None = None
        self.spectrum, self.colour = SpectrumPlot(), Card("Colour")

    def content(self) -> ComposeResult:
        yield self.search
        with Container(classes="split"):
            yield self.rows
            yield Container(self.colour, self.spectrum, classes="about")

    @property
    def chosen(self) -> Standard | None:
        return self.shown[self.rows.cursor_row] if self.shown else None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        needs_one = action in ("tolerance", "remove")
        return bool(self.shown) if needs_one else super().check_action(action, parameters)

    def enter(self) -> None:
        self._all = None
        super().enter()

    def _reload(self, at: str | None = None) -> None:
        self._all = None
        self.load(at)

    @latest
    async def load(self, at: str | None = None) -> None:
        if self._all is None:
            self._all = await to_thread(standards_today, self.station)
        at = at or self.desk.standard
        matches = [each for each in self._all if self.matches(each.name)]
        self.shown = matches[:_MOST_SHOWN]
        cursor = next((n for n, each in enumerate(self.shown) if each.name == at), 0)
        self.rows.fill(map(self._row, self.shown), cursor)
        self.rows.border_title = f"{len(self.shown)} of {len(self._all)} standards"
        self.rows.border_subtitle = "⏎ judge batches against it" if self.shown else None
        self.on_data_table_row_highlighted()
        self.refresh_bindings()

    def _row(self, standard: Standard) -> list[object]:
        name = f"{standard.name} (in use)" if standard.name == self.desk.standard else standard.name
        return [chip(standard), name, standard.tolerance, standard.origin]

    def on_data_table_row_highlighted(self) -> None:
        if not (standard := self.chosen):
            advice = (
                "Ctrl+N measures a standard in the cabinet, and Ctrl+O imports some from a file."
            )
            self.colour.border_title, self.colour.border_subtitle = "No standard", None
            self.colour.update(plain(advice, MUTED))
            self.spectrum.clear()
            return
        if not (reading := standard.reading):
            return
        made = f"{reading.provenance}, geometry {reading.geometry}."
        self.colour.border_title = plain(standard.name)
        self.colour.border_subtitle = plain(f"{standard.operator} {local_time(standard.created)}")
        table = colour_table(reading, standard.tolerance.observer)
        self.colour.update(Group(table, plain(made, MUTED)))
        self.spectrum.show("standard", reading.values)

    def on_data_table_row_selected(self) -> None:
        if standard := self.chosen:
            self.desk.standard = standard.name
            self.post_message(Go("measure"))

    @flow
    async def action_add(self) -> None:
        intro = "Lay the standard in the middle of the cabinet."
        new = await self.ask(new_standard_form(self.station, "Measure", intro))
        job = Job(sample=new.name, override=await ask_override(self.app, self.station))
        work = partial(
            add_standard,
            self.station,
            name=new.name,
            job=job,
            tolerance=new.tolerance,
            replace=new.replace,
        )
        await self.job("Measuring the standard", work)
        self._reload(new.name)

    @flow
    async def action_import(self) -> None:
        def accept(values: Values) -> tuple[list[Standard], list[str]]:
            tolerance, notes = tolerance_from(values), list[str]()
            spectra = read_set(**source(values, notes), mixed=True)
            added = import_standards(self.station, spectra, tolerance, replace=values["replace"])
            return added, notes

        fields = [SOURCE_FIELD, *tolerance_fields(), REPLACE_FIELD, *READING_FIELDS]
        added, notes = await self.ask(Form("Import standards", fields, accept, "Import"))
        said = f"New or changed standards: {len(added)}." if added else "All were here already."
        self.tell(" ".join([said, *notes]))
        if added:
            self._reload(added[0].name)

    @flow
    async def action_tolerance(self) -> None:
        if standard := self.chosen:
            fields = tolerance_fields(standard.tolerance)
            new = await self.ask(
                Form(f"Tolerance of {standard.name}", fields, tolerance_from, "Save")
            )
            if new != standard.tolerance:
                await to_thread(set_tolerance, self.station, standard.name, new)
                self._reload(standard.name)

    @flow
    async def action_remove(self) -> None:
        if standard := self.chosen:
            await self.confirm(f"Take {standard.name} out of use? It stays on record.", "Remove")
            await to_thread(self.station.standards.remove, standard.name)
            if self.desk.standard == standard.name:
                self.desk.standard = None
            self._reload()
