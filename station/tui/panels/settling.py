"""What follows a result: the advised step, the instrument, and the operator's decision."""

from asyncio import to_thread
from collections.abc import Awaitable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Protocol

from textual import on
from textual.binding import Binding

from station.errors import InputError, Option
from station.records.measurement import Measurement, Region
from station.tui.desk import Desk
from station.tui.dialogs.decision import decision_form
from station.tui.dialogs.pick import Pick
from station.tui.jobs import acting, flow, latest
from station.tui.look import sentence
from station.tui.panels.base import Panel
from station.tui.result.next_step import advice_for, next_step
from station.tui.result.region_rows import has_several_lots
from station.tui.result.view import ResultView
from station.workflows.job import Job
from station.workflows.measure import Photographs, record
from station.workflows.operator import Operator
from station.workflows.settle import follow_advice, settle
from station.workflows.station import Station
from station.workflows.status import status

SETTLING_KEYS = [
    Binding("ctrl+a", "advised", "Take the advised step", show=False, id="measure.advised"),
    Binding("ctrl+e", "instrument", "Instrument", id="measure.instrument"),
    Binding("ctrl+d", "decide", "Decide", id="measure.decide"),
    Binding("ctrl+s", "log", "Log this result", show=False, id="measure.log"),
]
_GEOMETRIES = {"SCI": "SCI: with its gloss", "SCE": "SCE: without its gloss"}


@dataclass(frozen=True)
class Sitting:
    """One sample's time in the cabinet. The instrument alone takes no photographs."""

    job: Job
    photographs: Photographs | None
    measurement: Measurement | None = None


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
        grounds = await to_thread(_grounds_of, self.station, sitting.job)
        self.sitting, self._grounds = sitting, grounds
        self.draw()

    def forget(self) -> None:
        self.sitting = None
        self.draw()

    @latest
    async def catch_up(self) -> None:
        """Other panels may have corrected the record, or changed what the result rests on."""
        if not (sitting := self.sitting) or not (shown := sitting.measurement):
            return
        grounds = await to_thread(_grounds_of, self.station, sitting.job)
        logged = await to_thread(self.station.log.get, shown.id) if shown.id else shown
        outdated = grounds != self._grounds or logged != shown
        if outdated and self.sitting is sitting and not acting(self):
            self.forget()

    @on(ResultView.Chosen)
    def suggest(self) -> None:
        if (shown := self.result.measurement) and (chosen := self.result.chosen_region):
            self.result.suggest(next_step(shown, chosen, bool(self.station.settings.instrument)))
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        shown, chosen = self.result.measurement, self.result.chosen_region
        possible = {
            "advised": shown and chosen and advice_for(shown, chosen),
            "instrument": self.station.settings.instrument and (not shown or shown.worst),
            "decide": shown and shown.worst,
            "log": shown and not shown.id,
        }
        return bool(possible.get(action, True)) and not self.desk.jobs.busy

    @flow
    async def action_log(self) -> None:
        await self._logged()

    @flow
    async def action_advised(self) -> None:
        sitting, shown, chosen = self.sitting, self.result.measurement, self.result.chosen_region
        if not (sitting and shown and chosen and (advice := advice_for(shown, chosen))):
            return
        if advice.step == "instrument" or not sitting.photographs:
            await self._settle()
            return
        work = partial(
            follow_advice,
            self.station,
            photographs=sitting.photographs,
            job=sitting.job,
            shown=shown,
        )
        await self.take(Sitting(sitting.job, *await self.job("Measuring", work)))

    @flow
    async def action_instrument(self) -> None:
        await (self._settle() if self.result.measurement else self.read_alone())

    @flow
    async def action_decide(self) -> None:
        only = self._one_lot()
        sitting, shown = await self._logged()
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
        sitting, shown = await self._logged()
        try:
            await self.by_instrument(
                partial(settle, self.station, id=shown.id, region=only and only.label)
            )
        finally:  # regions that were read before a stop are on record
            logged = await to_thread(self.station.log.get, shown.id or 0)
            await self.take(replace(sitting, measurement=logged))

    def _one_lot(self) -> Region | None:
        """The chosen region, where each is a lot of its own. The colours of a print go together."""
        shown = self.result.measurement
        return self.result.chosen_region if shown and has_several_lots(shown) else None

    async def _logged(self) -> tuple[Sitting, Measurement]:
        if not (sitting := self.sitting) or not (shown := sitting.measurement):
            raise InputError("There is no result on screen: measure first.")
        if not shown.id and sitting.photographs:
            shown = await to_thread(record, self.station, sitting.photographs, shown)
            await self.take(sitting := replace(sitting, measurement=shown))
        return sitting, shown


def _grounds_of(station: Station, job: Job) -> _Grounds:
    check, standards = status(station).last_check, station.standards
    return _Grounds(
        [(v.identity, v.details) for v in station.booth_versions()],
        [name in standards and standards.get(name) for name in job.standards],
        check and check.reasons and check.started,
    )
