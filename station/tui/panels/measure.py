"""Measuring a sample, and judging it as a batch."""

import asyncio
from asyncio import to_thread
from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup
from textual.widget import Widget
from textual.widgets import Input, Label

from station.errors import CancelledError
from station.imaging.box import Box
from station.imaging.preview import preview
from station.records.measurement import Measurement
from station.tui.desk import Desk
from station.tui.dialogs.options import options_form, summary
from station.tui.dialogs.override import ask_override
from station.tui.dialogs.pick import Pick
from station.tui.dialogs.standard import new_standard_form
from station.tui.jobs import Failed, acting, flow, latest
from station.tui.look import MUTED, lines, plain
from station.tui.panels.base import Panel
from station.tui.result.view import ResultView
from station.tui.widgets.basics import Line
from station.tui.widgets.region_picker import RegionPicker
from station.workflows.job import Job
from station.workflows.measure import Photographs, photograph, record, work_out
from station.workflows.standards import keep_as_standard
from station.workflows.station import Station
from station.workflows.status import status

_SETTLE_SECONDS = 0.15  # a held arrow key moves the region many times


class MeasurePanel(Panel):
    PURPOSE = "Measure a sample, or judge a batch"
    HELP = """\
Type or scan a lot id at any time, and end it with Enter. Lay the sample in the cabinet, and press
Enter again: the result is logged. Look does the same without logging.

Arrows or a click move the region; Shift+arrows or a drag resize it. The result is worked out
again from the same frames, and is logged only when you press Ctrl+S."""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "measure", "Measure", id="measure"),
        Binding("ctrl+l", "measure(False)", "Look", id="measure.look"),
        Binding("ctrl+t", "standard", "Choose the standard", show=False, id="measure.standard"),
        Binding("ctrl+o", "options", "Options", show=False, id="measure.options"),
        Binding("ctrl+s", "log", "Log it", id="measure.log"),
        Binding("ctrl+k", "keep", "Make standard", id="measure.keep"),
    ]

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.lot = Line(placeholder="type or scan", id="lot")
        self.picker = RegionPicker()
        self.result = ResultView(self.picker)
        self.options = Job()
        self._standard, self._options = Label(id="standard"), Label(id="options")
        self._photographs: Photographs | None = None
        self._override: str | None = None
        self._judged_by = desk.standard

    def content(self) -> ComposeResult:
        with HorizontalGroup(classes="bar"):
            yield Label("Lot", classes="name")
            yield self.lot
            yield Label("[@click=app.simulate_key('ctrl+t')]^t[/] Standard", classes="name")
            yield self._standard
            yield Label("[@click=app.simulate_key('ctrl+o')]^o[/] Options", classes="name")
            yield self._options
        yield self.result

    def on_mount(self) -> None:
        self._forget()

    def resting_place(self) -> Widget:
        return self.picker

    def typing_field(self) -> Input:
        return self.lot

    def load(self) -> None:
        standard = self.desk.standard
        self._standard.update(plain(standard, "bold") if standard else plain("none", MUTED))
        self._options.update(plain(summary(self.options)))
        if standard != self._judged_by and not acting(self):
            self._judged_by = standard
            self._forget()
        self._drop_if_outdated()

    @latest
    async def _drop_if_outdated(self) -> None:
        """A result must not outlive its standard, its profile or the calibration's good name."""
        if shown := self.result.measurement:
            outdated = await to_thread(_outdated, self.station, shown)
            if outdated and not acting(self):
                self._forget()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        shown = self.result.measurement
        if action == "log":
            return bool(shown and not shown.id)
        if action == "keep":
            return bool(shown and len(shown.regions) == 1)
        return not self.desk.jobs.busy

    @property
    def _job(self) -> Job:
        return replace(
            self.options,
            regions=tuple(self.picker.boxes),
            standard=self._judged_by and [self._judged_by, *self.options.standards[1:]],
            lot=self.lot.value.strip(),
            override=self._override,
        )

    def on_input_changed(self) -> None:
        """The last batch's verdict must not stand beside the next one's lot id."""
        if not acting(self):
            self._forget()

    def on_input_submitted(self) -> None:
        self.take_focus()

    def _forget(self) -> None:
        self._photographs = None
        self.result.clear()
        self.picker.border_title = "Picture" if self.picker.pixels is None else "Earlier picture"
        ready = "Lay the sample in the middle of the cabinet, and press Enter."
        hint = "Type or scan a lot id first, if there is one."
        self.result.banner.say(lines(plain(ready, "bold"), plain(hint, MUTED)))

    @flow
    async def action_measure(self, logged: bool = True) -> None:
        self.take_focus()
        self.app.clear_notifications()  # they would cover the result's notes
        self._judged_by, self._override = self.desk.standard, None
        self._forget()
        job = self._job
        if job.standard or job.grades:
            self._override = await ask_override(self.app, self.station)
        job = replace(job, override=self._override)
        self.result.banner.say(plain("Measuring. Keep the sample still.", "bold"))
        try:
            photographs = await self.job("Measuring", partial(photograph, self.station, job=job))
        except CancelledError:
            self._forget()
            raise
        frame = photographs.captures[0].main
        self.picker.show(await to_thread(preview, frame), frame.size)
        self.picker.border_title = "Picture"
        # A lot id scanned meanwhile is the next sample's, so these frames cannot be used again.
        self._photographs = photographs if self._job.lot == job.lot else None
        job = replace(job, regions=tuple(self.picker.boxes))
        measurement = await to_thread(work_out, self.station, photographs, job)
        if logged:
            measurement = await to_thread(record, self.station, photographs, measurement)
        self._show(measurement)
        if self._job.regions != job.regions:
            self._regions_changed()

    @on(RegionPicker.Changed)
    def _regions_changed(self) -> None:
        if self._photographs:
            self.result.clear()
            self.result.banner.say(plain("Working it out from the same frames.", MUTED))
            self._work_out_again()

    @latest
    async def _work_out_again(self) -> None:
        await asyncio.sleep(_SETTLE_SECONDS)
        if photographs := self._photographs:
            measurement = await to_thread(work_out, self.station, photographs, self._job)
            if photographs is self._photographs:
                self._show(measurement)

    def _show(self, measurement: Measurement) -> None:
        self.result.show(measurement, self.picker.boxes[self.picker.chosen])

    @on(ResultView.Chosen)
    def _region_chosen(self, message: ResultView.Chosen) -> None:
        if message.region.box in self.picker.boxes and message.region.box:
            self.picker.chosen = self.picker.boxes.index(Box(*message.region.box))
            self.picker.refresh()

    @flow
    async def action_log(self) -> None:
        if (shown := self.result.measurement) and not shown.id and self._photographs:
            self._show(await to_thread(record, self.station, self._photographs, shown))

    @flow
    async def action_standard(self) -> None:
        standards = await to_thread(self.station.standards.list)
        labels = {"": "No standard: just measure"}
        labels |= {each.name: f"{each.name}   {each.tolerance}" for each in standards}
        chosen = await self.ask(Pick("Judge against", labels, self._judged_by)) or None
        if chosen != self._judged_by:
            self.desk.standard = self._judged_by = chosen
            self._forget()
        self.load()

    @flow
    async def action_options(self) -> None:
        profile = await to_thread(self.station.booth_profile)
        old, self.options = (
            self.options,
            await self.ask(options_form(self.options, profile.summary)),
        )
        if (old.lamps, old.placements) != (self.options.lamps, self.options.placements):
            self._forget()
        elif old != self.options:
            self._regions_changed()
        self.load()

    @flow
    async def action_keep(self) -> None:
        if not (photographs := self._photographs):
            return
        intro = "The region on screen becomes the standard."
        new = await self.ask(new_standard_form(self.station, "Keep", intro))
        job = replace(
            self._job,
            standard=None,
            sample=new.name,
            override=await ask_override(self.app, self.station),
        )
        keep = partial(keep_as_standard, self.station, photographs, replace=new.replace)
        await to_thread(keep, new.name, job, new.tolerance)
        self.desk.standard = self._judged_by = new.name
        self._forget()
        self.load()
        self.tell(f"Batches are now judged against {new.name}.")

    def on_failed(self, message: Failed) -> None:
        """In the banner, where a verdict would be looked for."""
        message.prevent_default()
        if self.display:
            message.stop()
        self.result.clear()
        self.result.banner.say(plain(f"✗ No result. {message.sentence}"), problem=True)


def _outdated(station: Station, shown: Measurement) -> bool:
    check = status(station).last_check
    return bool(
        shown.profile not in {version.id for version in station.booth_versions()}
        or {(s.name, s.created) for s in shown.standards}
        - {(s.name, s.created) for s in station.standards.list()}
        or (check and check.reasons and check.started > shown.time)
    )
