"""Measuring a sample, and judging it as a batch."""

import asyncio
from asyncio import to_thread
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widget import Widget

from station.errors import CancelledError
from station.imaging.box import Box
from station.imaging.preview import preview
from station.tui.desk import Desk
from station.tui.dialogs.options import options_form, summary
from station.tui.dialogs.override import ask_override
from station.tui.dialogs.pick import Pick
from station.tui.dialogs.question import Question, confirmation
from station.tui.dialogs.standard import new_standard_form
from station.tui.jobs import Failed, acting, flow, latest
from station.tui.look import MUTED, lines, plain
from station.tui.panels.settling import SETTLING_KEYS, SettlingPanel, Sitting
from station.tui.result.view import ResultView
from station.tui.widgets.job_bar import JobBar
from station.tui.widgets.lot_entry import LotEntry
from station.tui.widgets.region_picker import RegionPicker
from station.workflows.job import Job
from station.workflows.measure import photograph, record, work_out
from station.workflows.recipe import is_the_cameras_alone, restate_recipe
from station.workflows.settle import read_lot
from station.workflows.standards import keep_as_standard

_SETTLE_SECONDS = 0.15  # a held arrow key moves the region many times


class MeasurePanel(SettlingPanel):
    PURPOSE = "Measure a sample, or judge a batch"
    HELP = """\
Type or scan a lot id at any time, and end it with Enter. Lay the sample in the cabinet, and press
Enter again: the result is logged, and the line under it says what to do next.

Arrows or a click move the region; Shift+arrows or a drag resize it. The result is worked out
again from the same frames, and is logged only when you press Ctrl+S."""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "measure", "Measure", id="measure"),
        Binding("ctrl+l", "measure(False)", "Look", id="measure.look"),
        *SETTLING_KEYS,
        Binding("ctrl+t", "standard", "Choose the standard", show=False, id="measure.standard"),
        Binding("ctrl+o", "options", "Options", show=False, id="measure.options"),
        Binding("ctrl+y", "recipe", "State: same recipe", show=False, id="measure.recipe"),
        Binding("ctrl+k", "keep", "As standard", id="measure.keep"),
    ]

    def __init__(self, desk: Desk) -> None:
        self.picker = RegionPicker()
        super().__init__(desk, ResultView(self.picker))
        self.lot = LotEntry(self._lot_typed)
        self.options = Job()
        self._bar = JobBar(self.lot)
        self._judged_by = desk.standard
        self._doing = ""  # what the banner says while a result is on its way
        self._next_lot_waits = False  # its id has come, so the last verdict is put away
        self._sample_is_free = False  # its frames are taken, though the result is not out
        self._enter_waits = False

    def content(self) -> ComposeResult:
        yield from (self._bar, self.result)

    def on_mount(self) -> None:
        self.draw()

    def resting_place(self) -> Widget:
        return self.picker

    def load(self) -> None:
        if not acting(self):
            self._judge_by(self.desk.standard)
        self.catch_up()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        shown = self.result.measurement
        if action == "keep":
            return bool(shown and len(shown.regions) == 1 and shown.lamps)
        if action == "recipe" and not self._judged_by:
            return False
        return super().check_action(action, parameters)

    def take_key(self, event: events.Key | events.Paste) -> bool:
        """An id may be scanned while a question waits, but its Enter must not answer that."""
        key, asking = getattr(event, "key", None), not self.screen.is_active
        if asking and not isinstance(self.app.screen, Question):
            return False
        if key == "escape" and (asking or self.desk.jobs.busy):
            return False
        if asking and key == "space" and not self.lot.typing:
            return False
        if self.lot.take(event):
            return True
        if key != "enter" or asking:
            return False
        if not acting(self):
            self.action_measure()
        elif self._sample_is_free and self.lot.value:
            self._enter_waits = True
        elif self.lot.value:  # the sample in the cabinet is still the last lot's
            self.tell(f"Still busy. Press Enter again once lot {self.lot.value} is in the cabinet.")
        return True

    def _lot_typed(self) -> None:
        """The last verdict must not stand beside the next lot's id. Erasing that brings it back."""
        self._enter_waits = False
        if not acting(self):
            self._next_lot_waits = bool(self.lot.value)
            self.draw()

    def draw(self) -> None:
        self._bar.show(self._judged_by, summary(self.options), self.options.same_recipe)
        sitting = None if self._next_lot_waits else self.sitting
        earlier = self.picker.pixels is not None and not (sitting and sitting.photographs)
        self.picker.border_title = "Earlier picture" if earlier else "Picture"
        if sitting and (shown := sitting.measurement):
            before = self.result.measurement
            if shown.id and before and not before.id and self.lot.value == sitting.job.lot:
                self.lot.put("")  # a look has been logged
            if shown is not self.result.measurement:
                boxes = self.picker.boxes
                self.result.show(shown, boxes[self.picker.chosen] if len(boxes) > 1 else None)
            self.suggest()
            return
        if self.result.measurement:
            self.result.clear()
        self.problem.display = False
        what = f"lot {self.lot.value}" if self.lot.value else "the sample"
        ready = f"Lay {what} in the middle of the cabinet, and press Enter."
        hint = "" if self.lot.value else "Type or scan its lot id first, if it has one."
        if (last := self.sitting and self.sitting.measurement) and last.outcome:
            hint = f"Before it: {last.lot or 'no lot id'}, {last.outcome}. Esc goes back to that."
        said = [plain(self._doing or ready, "bold"), plain("" if self._doing else hint, MUTED)]
        self.result.banner.say(lines(*said))

    def _judge_by(self, standard: str | None) -> None:
        """What was stated of one standard's recipe says nothing of another's."""
        if standard != self._judged_by:
            self.desk.standard = self._judged_by = standard
            self.options = replace(self.options, same_recipe=False)
            self.forget()

    def _job(self, lot: str, override: str | None = None) -> Job:
        return replace(
            self.options,
            regions=tuple(self.picker.boxes),
            standard=self._judged_by and [self._judged_by, *self.options.standards[1:]],
            lot=lot,
            override=override,
        )

    @contextmanager
    def _measuring(self, lot: str, logged: bool) -> Iterator[None]:
        """The id goes with the sample. It comes back only if nothing is logged under it."""
        self.app.clear_notifications()  # they would cover the result
        self._judge_by(self.desk.standard)
        self._doing = f"Measuring{f' lot {lot}' * bool(lot)}. Keep the sample still."
        self._next_lot_waits = False
        self.forget()
        try:
            yield
        finally:
            self._doing, self._sample_is_free = "", False
            if not (logged and self.sitting and self.sitting.measurement):
                self._enter_waits = False
                self.lot.put(self.lot.value or lot, typing=self.lot.typing)
            self.draw()

    def action_measure(self, logged: bool = True) -> None:
        if not acting(self):
            self._measure(self._take_lot(), logged)

    def _take_lot(self) -> str:
        lot = self.lot.value
        self.lot.put("")
        return lot

    @flow
    async def _measure(self, lot: str, logged: bool) -> None:
        await self._measure_one(lot, logged)
        while self._enter_waits:
            self._enter_waits = False
            await self._measure_one(self._take_lot(), logged=True)
        if self.sitting and tuple(self.picker.boxes) != self.sitting.job.regions:
            self._regions_changed()

    async def _measure_one(self, lot: str, logged: bool) -> None:
        with self._measuring(lot, logged):
            job = self._job(lot)
            if job.standard or job.grades:
                job = replace(job, override=await ask_override(self.app, self.station))
            photographs = await self.job("Measuring", partial(photograph, self.station, job=job))
            self._doing, self._sample_is_free = "Working it out.", True
            frame = photographs.captures[0].main
            self.picker.show(await to_thread(preview, frame), frame.size)
            job = replace(job, regions=tuple(self.picker.boxes))
            self.sitting = Sitting(job, photographs)  # a refused region can still be moved
            self.draw()
            measurement = await to_thread(work_out, self.station, photographs, job)
            if logged:
                measurement = await to_thread(record, self.station, photographs, measurement)
            await self.take(Sitting(job, photographs, measurement))

    async def read_alone(self) -> None:
        lot = self._take_lot()
        with self._measuring(lot, logged=True):
            job = self._job(lot)
            read = await self.by_instrument(partial(read_lot, self.station, job=job))
            await self.take(Sitting(job, None, read))

    @on(RegionPicker.Changed)
    def _regions_changed(self) -> None:
        if not acting(self):
            self._work_out_again()

    @latest
    async def _work_out_again(self) -> None:
        if self._next_lot_waits or not (old := self.sitting) or not (frames := old.photographs):
            return
        self.sitting = sitting = Sitting(self._job(old.job.lot, old.job.override), frames)
        self.result.clear()
        self.result.banner.say(plain("Working it out from the same frames.", MUTED))
        await asyncio.sleep(_SETTLE_SECONDS)
        measurement = await to_thread(work_out, self.station, frames, sitting.job)
        if self.sitting is sitting:
            self.sitting = replace(sitting, measurement=measurement)
            self.draw()

    @on(ResultView.Chosen)
    def _region_chosen(self, message: ResultView.Chosen) -> None:
        if message.region.box in self.picker.boxes and message.region.box:
            self.picker.chosen = self.picker.boxes.index(Box(*message.region.box))
            self.picker.refresh()

    @flow
    async def action_standard(self) -> None:
        standards = await to_thread(self.station.standards.list)
        labels = {"": "No standard: just measure"}
        labels |= {each.name: f"{each.name}   {each.tolerance}" for each in standards}
        self._judge_by(await self.ask(Pick("Judge against", labels, self._judged_by)) or None)

    @flow
    async def action_options(self) -> None:
        profile, old = await to_thread(self.station.booth_profile), self.options
        new = await self.ask(options_form(old, profile.summary, self._judged_by))
        self.options = replace(new, same_recipe=old.same_recipe)
        if (old.lamps, old.placements) != (new.lamps, new.placements):
            self.forget()
        if new.same_recipe != old.same_recipe:
            await self._state_recipe(new.same_recipe)
        self.draw()
        if replace(new, same_recipe=old.same_recipe) != old:
            self._work_out_again()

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
        if shown.id and same and not shown.worst.is_open:
            return
        if shown.id and not same:
            asked = "The lot on screen was judged on that statement. Withdraw it for that lot too?"
            if not await self.app.push_screen_wait(confirmation(asked, "Withdraw", "It stands")):
                raise CancelledError
        job = replace(sitting.job, same_recipe=same)
        again = await to_thread(restate_recipe, self.station, sitting.photographs, job, shown)
        await self.take(Sitting(job, sitting.photographs, again))

    @flow
    async def action_keep(self) -> None:
        if not (self.sitting and (photographs := self.sitting.photographs)):
            return
        intro, lot = "The region on screen becomes the standard.", self.sitting.job.lot
        new = await self.ask(new_standard_form(self.station, "Keep", intro))
        job = self._job(lot, await ask_override(self.app, self.station))
        job = replace(job, standard=None, sample=new.name, same_recipe=False)
        keep = partial(keep_as_standard, self.station, photographs, replace=new.replace)
        await to_thread(keep, new.name, job, new.tolerance)
        if self.lot.value == lot:
            self.lot.put("")
        self._judged_by = None  # a standard that is replaced is a new one too
        self._judge_by(new.name)
        self.tell(f"Batches are now judged against {new.name}.")

    def on_failed(self, message: Failed) -> None:
        """In the banner, where a verdict would be looked for. A failed further step keeps that."""
        if self.result.measurement:
            return
        message.prevent_default()
        if self.display:
            message.stop()
        self.result.banner.say(plain(f"✗ No result. {message.sentence}"), problem=True)
