"""What follows a result: the advised step, the instrument, and the operator's decision."""

from asyncio import to_thread
from collections.abc import Awaitable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Protocol

from rich.text import Text
from textual import on
from textual.binding import Binding

from station.errors import InputError, Option
from station.records.measurement import Measurement, Region
from station.tui.desk import Desk
from station.tui.dialogs.decision import correction_form, decision_form
from station.tui.dialogs.pick import Pick
from station.tui.jobs import acting, flow, latest
from station.tui.look import sentence
from station.tui.panels.base import Panel
from station.tui.result.next_step import advice_for, next_step, step_line
from station.tui.result.pieces import alone, has_pieces
from station.tui.result.view import ResultView
from station.workflows.job import Job
from station.workflows.measure import Photographs, record
from station.workflows.operator import Operator
from station.workflows.regions import rework
from station.workflows.settle import follow_advice, settle
from station.workflows.station import Station
from station.workflows.status import status

_INSTRUMENT, _DECIDE = "Read it with the instrument", "Record a decision: accept, reject or re-dye"
SETTLING_KEYS = [
    Binding("ctrl+a", "advised", "Take the advised step", show=False, id="measure.advised"),
    Binding("ctrl+e", "instrument", "Instrument", tooltip=_INSTRUMENT, id="measure.instrument"),
    Binding("ctrl+d", "decide", "Decide", tooltip=_DECIDE, id="measure.decide"),
    Binding("ctrl+s", "log", "Log this result", show=False, id="measure.log"),
]
_GEOMETRIES = {"SCI": "SCI: with its gloss", "SCE": "SCE: without its gloss"}


@dataclass(frozen=True)
class Sitting:
    """One sample's time in the cabinet. The instrument alone takes no photographs."""

    job: Job
    photographs: Photographs | None
    measurement: Measurement | None = None
    revises: Measurement | None = None  # the logged one that this was worked out again from
    relabelled: bool = False  # its lots were given after it was worked out
    keeps_choice: bool = False  # the cursor stays where it is, and does not go to the worst

    @property
    def on_record(self) -> Measurement | None:
        return self.measurement if self.measurement and self.measurement.id else self.revises


class _InstrumentWork(Protocol):
    def __call__(self, operator: Operator, *, geometry: str | None) -> Measurement: ...


class _Grounds(NamedTuple):
    """What a result rests on. A profile that has only learnt from a settled lot is the same."""

    calibrations: list[object]
    standards: list[object]
    failed_check: object


class SettlingPanel(Panel):
    """A panel with a result that can be taken further."""

    def __init__(self, desk: Desk, result: ResultView) -> None:
        super().__init__(desk)
        self.result = result
        self.sitting: Sitting | None = None
        self._grounds: _Grounds | None = None

    def draw(self) -> None:
        """Bring the screen into line with the sitting."""
        raise NotImplementedError

    async def read_alone(self) -> None:
        """Read a sample with the instrument, when no result is on screen."""
        raise NotImplementedError

    async def take(self, sitting: Sitting) -> None:
        """Show a new result."""
        before, grounds = self.sitting, await to_thread(_grounds_of, self.station, sitting)
        # A region may have been changed meanwhile. What is logged is shown all the same.
        if self.sitting is before or (sitting.measurement and sitting.measurement.id):
            self.sitting, self._grounds = sitting, grounds
            self.draw()

    def forget(self) -> None:
        self.sitting = None
        self.draw()

    def outdate(self) -> None:
        """The result on screen no longer holds."""
        self.forget()

    @latest
    async def catch_up(self) -> None:
        """Other panels may have corrected the record, or changed what the result rests on."""
        if not (sitting := self.sitting) or not sitting.measurement:
            return
        grounds, known = await to_thread(_grounds_of, self.station, sitting), sitting.on_record
        logged = known and await to_thread(self.station.log.get, known.id or 0)
        outdated = grounds != self._grounds or logged != known
        if outdated and self.sitting is sitting and not acting(self):
            self.outdate()

    @on(ResultView.Chosen)
    def suggest(self) -> None:
        if (shown := self.result.measurement) and (chosen := self.result.chosen_region):
            self.result.suggest(self.step_for(shown, chosen))
        self.refresh_bindings()

    def step_for(self, shown: Measurement, chosen: Region) -> Text:
        sitting = self.sitting
        if sitting and sitting.revises:
            step = f"Log this in the place of no. {sitting.revises.id}, which stays on record."
            return step_line("^s", step)
        from_files = bool(sitting and sitting.job.raw_files)
        return next_step(shown, chosen, bool(self.station.settings.instrument), from_files)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        shown, chosen = self.result.measurement, self.result.chosen_region
        own = shown and chosen and shown.new and alone(shown, chosen)
        possible = {
            "advised": shown and chosen and advice_for(shown, chosen),
            "instrument": self.station.settings.instrument and (not shown or (own and own.worst)),
            "decide": own and own.outcome,
            "log": own and shown and not shown.id,
        }
        return bool(possible.get(action, True)) and not self.desk.jobs.busy

    @flow
    async def action_log(self) -> None:
        _, shown = await self.logged()
        self.result.show(shown)  # a pass that was under the cursor must not stand for the whole

    @flow
    async def action_advised(self) -> None:
        await self.advised()

    async def advised(self) -> None:
        sitting, shown, chosen = self.sitting, self.result.measurement, self.result.chosen_region
        if not (sitting and shown and chosen and (advice := advice_for(shown, chosen))):
            return
        if advice.step == "instrument" or not sitting.photographs:
            await self._settle()
            return
        if sitting.job.raw_files:
            raise InputError("No lamp can be lit for a file: give its other files with Ctrl+F.")
        frames = sitting.photographs
        if sitting.revises:
            sitting, shown = await self.logged()
        own = alone(shown, chosen)  # whose advice is followed, for the whole picture
        work = partial(follow_advice, self.station, photographs=frames, job=sitting.job, shown=own)
        frames, again = await self.job("Measuring", work)
        await self.take(Sitting(sitting.job, frames, again, keeps_choice=True))

    @flow
    async def action_instrument(self) -> None:
        await (self._settle() if self.result.measurement else self.read_alone())

    @flow
    async def action_decide(self) -> None:
        only = self._one_lot()
        sitting, shown = await self.logged()
        decided = await self.ask(decision_form(self.station, shown, only))
        await self.take(replace(sitting, measurement=decided))

    async def by_instrument(self, work: _InstrumentWork) -> Measurement:
        """Asks how the standard was read, if its file did not say."""

        def read(geometry: str | None) -> Awaitable[Measurement]:
            return self.job("Reading with the instrument", partial(work, geometry=geometry))

        try:
            return await read(None)
        except InputError as error:
            if not any(isinstance(r, Option) and r.name == "geometry" for r in error.remedies):
                raise
            why = sentence(str(error.args[0])).rstrip(": ") + "."
        return await read(
            await self.ask(Pick("How was the standard read?", _GEOMETRIES, intro=why))
        )

    async def _settle(self) -> None:
        only = self._one_lot()
        sitting, shown = await self.logged()
        try:
            await self.by_instrument(
                partial(settle, self.station, id=shown.id, region=only and only.label)
            )
        finally:  # regions that were read before a stop are on record
            logged = await to_thread(self.station.log.get, shown.id or 0)
            await self.take(replace(sitting, measurement=logged))

    def _one_lot(self) -> Region | None:
        """The chosen region, on a tray. The colours of a single print go together."""
        shown = self.result.measurement
        return self.result.chosen_region if shown and has_pieces(shown) else None

    async def logged(self) -> tuple[Sitting, Measurement]:
        if not (sitting := self.sitting) or not (shown := sitting.measurement):
            raise InputError("There is no result on screen: measure first.")
        if not shown.id and (frames := sitting.photographs):
            if old := sitting.revises:
                reason = await self.ask(correction_form(old)) if _renames(old, shown) else ""
                amend = partial(rework, self.station, frames, sitting.job, old, reason=reason)
                shown = await to_thread(amend)
            else:
                if sitting.relabelled:  # its notes name the lots
                    shown = await to_thread(rework, self.station, frames, sitting.job, shown)
                shown = await to_thread(record, self.station, frames, shown)
            await self.take(sitting := Sitting(sitting.job, frames, shown, keeps_choice=True))
        if not shown.id:
            raise InputError("This is no new measurement, so it cannot be logged.")
        return replace(sitting, keeps_choice=True), shown


def _renames(old: Measurement, new: Measurement) -> bool:
    """Whether a piece that is on record gets another lot or standard."""
    now = {each.label: each for each in new.regions}
    return any(
        (each.lot and each.lot != after.lot)
        or (each.standard and each.standard.name != (after.standard and after.standard.name))
        for each in old.regions
        if (after := now.get(each.label))
    )


def _grounds_of(station: Station, sitting: Sitting) -> _Grounds:
    used = sitting.measurement.standards if sitting.measurement else []
    check, standards = status(station).last_check, station.standards
    return _Grounds(
        [(v.identity, v.details) for v in station.booth_versions()],
        [each.name in standards and standards.get(each.name) for each in used],
        check and check.reasons and check.started,
    )
