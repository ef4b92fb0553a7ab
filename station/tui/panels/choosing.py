"""Choosing how the next sample is measured: the kind of work, the standard and the options."""

from asyncio import to_thread
from dataclasses import replace

from textual.binding import Binding

from station.errors import CancelledError
from station.tui.desk import Desk
from station.tui.dialogs.fastness import ask_method
from station.tui.dialogs.options import options_form
from station.tui.dialogs.pick import Pick
from station.tui.dialogs.question import confirmation
from station.tui.dialogs.work import REMOVE, for_work, kind_of, work_pick
from station.tui.jobs import flow
from station.tui.panels.keeping import remove_saved
from station.tui.panels.tray import TrayPanel
from station.workflows.job import Job
from station.workflows.recipe import is_the_cameras_alone, restate_recipe

CHOOSING_KEYS = [
    Binding("ctrl+w", "work", "Sample, tray, print or fastness", show=False, id="measure.work"),
    Binding("ctrl+t", "standard", "Choose the standard", show=False, id="measure.standard"),
    Binding("ctrl+o", "options", "Options", show=False, id="measure.options"),
    Binding("ctrl+y", "recipe", "State: same recipe", show=False, id="measure.recipe"),
]
_NEAREST = "\0"  # no standard can have this name


class ChoosingPanel(TrayPanel):
    """A choice also holds for the frames on screen, for as long as they are not logged."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.options, self.judged_by = Job(), desk.standard
        self.judges_a_print = False

    @property
    def against(self) -> str | None:
        """What the top line says that the work is judged by."""
        options = self.options
        if options.fastness:
            return options.fastness.name or "unnamed"
        usual = "the nearest" if options.nearest else "each its own" if options.is_tray else None
        return self.judged_by or usual

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "recipe":
            return bool(self.against and not self.options.fastness)
        return super().check_action(action, parameters)

    def job_for(self, lot: str) -> Job:
        options = self.options
        named = None if options.fastness else self.judged_by
        return replace(options, standard=named and [named, *options.standards[1:]], lot=lot)

    def work_out_again(self, job: Job) -> None:
        """Rectangles that are placed by hand stay for the next sample."""
        self.options = replace(self.options, regions=job.regions)
        super().work_out_again(job)

    def undo(self) -> None:
        super().undo()
        if self.sitting:
            self.options = replace(self.options, regions=self.sitting.job.regions)
            self.draw()

    def judge_by(self, standard: str | None) -> None:
        if standard != self.judged_by:
            self.take_up(standard)

    def take_up(self, standard: str | None) -> None:
        """A standard that was chosen elsewhere or just made, with the work that suits it."""
        self._set_standard(standard)
        self.outdate()

    def _set_standard(self, standard: str | None) -> None:
        """What was stated of one standard's recipe says nothing of another's."""
        was_print = self.judges_a_print
        self.desk.standard = self.judged_by = standard
        self.judges_a_print = bool(standard and self.station.records.prints.find(standard))
        kind = kind_of(options := replace(self.options, same_recipe=False, nearest=False))
        if kind == "Sample" and self.judges_a_print:
            options = for_work(options, "Print")
        elif (
            standard
            and not self.judges_a_print
            and (kind == "Fastness" or (kind == "Print" and was_print))
        ):
            options = for_work(options, "Sample")
        self.options = options

    @flow
    async def action_work(self) -> None:
        templates = await to_thread(self.station.records.trays.list)
        approved = await to_thread(self.station.records.prints.list)
        chosen = await self.ask(work_pick(self.options, templates, bool(templates or approved)))
        if chosen == REMOVE:
            gone = await remove_saved(self)
            if gone == self.options.tray:
                self.options = for_work(self.options, "Tray")
            self.judge_by(
                None if self.judges_a_print and gone == self.judged_by else self.judged_by
            )
            self.draw()
            return
        method = await ask_method(self, self.options.fastness) if chosen == "Fastness" else None
        await self.leave_tray()
        self.options = for_work(self.options, chosen, method)
        # A saved tray's places name their standards, and a print needs one of its own kind.
        if self.options.tray or chosen == ("Sample" if self.judges_a_print else "Print"):
            self._set_standard(None)
        if not self.options.is_tray:
            self.listed = ()
        await self._apply(find_again=True)

    @flow
    async def action_standard(self) -> None:
        if method := self.options.fastness:
            self.options = replace(self.options, fastness=await ask_method(self, method))
            await self._apply()
            return
        labels = {"": "No standard: just measure"}
        if self.options.is_tray:
            labels = {"": "Each piece its own: the nearest is suggested"}
            labels[_NEAREST] = "Each piece the nearest, without asking"
        for approved in await to_thread(self.station.records.prints.list):
            labels[approved.name] = f"{approved.name}   print of {len(approved.colours)} colours"
        standards = await to_thread(self.station.standards.list)
        labels |= {each.name: f"{each.name}   {each.tolerance}" for each in standards}
        now = _NEAREST if self.options.nearest else self.judged_by or ""
        if (name := await self.ask(Pick("Judge against", labels, now))) != now:
            self._set_standard(None if name == _NEAREST else name or None)
            self.options = replace(self.options, nearest=name == _NEAREST)
            await self._apply()

    @flow
    async def action_options(self) -> None:
        profile, old = await to_thread(self.station.booth_profile), self.options
        stated = None if old.fastness else self.judged_by or (old.is_tray and "their standards")
        new = await self.ask(options_form(old, profile.summary, stated or None))
        if (old.lamps, old.placements) != (new.lamps, new.placements):
            self.outdate()
        self.options = replace(new, same_recipe=old.same_recipe)
        if new.same_recipe != old.same_recipe:
            await self._state_recipe(new.same_recipe)
        self.draw()
        others = replace(new, same_recipe=old.same_recipe, standard=new.standards[1:])
        if others != replace(old, standard=old.standards[1:]):
            await self._apply(even_if_logged=True)

    async def _apply(self, *, find_again: bool = False, even_if_logged: bool = False) -> None:
        """Work the frames on screen out by the new choices, or else put the result away."""
        sitting = self.sitting
        if not (sitting and sitting.photographs) or (sitting.on_record and not even_if_logged):
            self.forget()
            return
        old = sitting.job
        job = self.job_for("" if self.options.is_tray else old.lot)
        job = replace(job, lamps=old.lamps, placements=1, raw_files=old.raw_files)
        job = replace(job, areas=None if find_again else old.areas, override=old.override)
        await self.judge_again(job)
        self.forget_changes()

    @flow
    async def action_recipe(self) -> None:
        await self._state_recipe(not self.options.same_recipe)

    async def _state_recipe(self, same: bool) -> None:
        """It holds for the lots to come, and for the one on screen where it could matter."""
        self.options = replace(self.options, same_recipe=same)
        self.draw()
        sitting, shown = self.sitting, self.result.measurement
        if not (sitting and sitting.photographs and shown and shown.worst):
            return
        if shown.same_recipe == same or not is_the_cameras_alone(shown):
            return
        if shown.id and same and not any(r.verdict and r.verdict.is_open for r in shown.regions):
            return
        if shown.id and not same:
            asked = "The lot on screen was judged on that statement. Withdraw it for that lot too?"
            if not await self.app.push_screen_wait(confirmation(asked, "Withdraw", "It stands")):
                raise CancelledError
        job = replace(sitting.job, same_recipe=same)
        again = await to_thread(restate_recipe, self.station, sitting.photographs, job, shown)
        self.forget_changes()
        await self.take(replace(sitting, job=job, measurement=again, keeps_choice=True))
