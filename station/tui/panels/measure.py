"""Measuring what lies in the cabinet: taking its lot id, its frames, and logging the result."""

from asyncio import to_thread
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widget import Widget
from textual.worker import Worker

from station.errors import InputError
from station.measuring.lot_lists import parse_lot_list
from station.tui.desk import Desk
from station.tui.dialogs.options import summary
from station.tui.dialogs.override import ask_override
from station.tui.dialogs.question import Question
from station.tui.dialogs.sample_files import RawPaths, raw_files_form
from station.tui.dialogs.work import kind_of
from station.tui.jobs import Failed, acting, flow
from station.tui.look import MUTED, lines, plain
from station.tui.panels.base import Panel
from station.tui.panels.choosing import CHOOSING_KEYS, ChoosingPanel
from station.tui.panels.keeping import keep, write_report
from station.tui.panels.regions import REGION_KEYS
from station.tui.panels.settling import SETTLING_KEYS, Sitting
from station.tui.panels.tray import TRAY_KEYS
from station.tui.widgets.job_bar import JobBar
from station.tui.widgets.lot_entry import LotEntry
from station.workflows.measure import photograph, record, work_out
from station.workflows.settle import read_lot

_KEEP = "Keep it as a standard or a print, or save the tray's places"


class MeasurePanel(ChoosingPanel):
    PURPOSE = "Measure a sample, a tray, a print or a fastness test"
    HELP = """\
Type or scan a lot id, and end it with Enter. Lay the sample in the cabinet, and press Enter again:
the result is logged, and the line under it says what to do next. A changed region is worked out
from the same frames, and logged when you press Ctrl+S."""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "measure", "Measure", id="measure"),
        Binding("ctrl+l", "look", "Look: measure, and log nothing", show=False, id="measure.look"),
        Binding("ctrl+f", "from_files", "Measure from raw files", show=False, id="measure.files"),
        *CHOOSING_KEYS,
        *SETTLING_KEYS,
        Binding("ctrl+k", "report", "Report"),
        Binding("ctrl+k", "keep", "Keep", tooltip=_KEEP, id="measure.keep"),
        *TRAY_KEYS,
        *REGION_KEYS,
    ]

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.lot = LotEntry(self._lot_typed, self._lot_finished)
        self._bar = JobBar(self.lot)
        self._doing = ""  # what the banner says while a result is on its way
        self._next_lot_waits = False  # its id has come, so the last verdict is put away
        self._sample_is_free = False  # its frames are taken, though the result is not out
        self._enter_waits = False

    @property
    def unsaved(self) -> str:
        return "The tray on screen is not logged." * self.has_handwork

    def content(self) -> ComposeResult:
        yield from (self._bar, self.result)

    def on_mount(self) -> None:
        self.draw()

    def resting_place(self) -> Widget:
        return self.picker

    def load(self) -> None:
        if not acting(self):
            self.judge_by(self.desk.standard)
        self.catch_up()

    def on_worker_state_changed(self, event: Worker.StateChanged) -> None:
        if event.worker.is_finished and not self.display:
            for panel in self.siblings:
                if isinstance(panel, Panel) and panel.display:
                    panel.log_changed()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        shown = self.result.measurement
        possible = {
            "keep": (shown and shown.lamps and not shown.fastness) or self.judges_a_print,
            "report": shown and shown.fastness,
            "lot_list": self.options.is_tray,
            "instrument": shown or kind_of(self.options) == "Sample",
        }
        return bool(possible.get(action, True)) and super().check_action(action, parameters)

    def take_key(self, event: events.Key | events.Paste) -> bool:
        """An id may be scanned while a question waits, but its Enter must not answer that."""
        key, asking = getattr(event, "key", None), not self.screen.is_active
        if asking and not isinstance(self.app.screen, Question):
            return False
        if key == "escape" and (asking or self.desk.jobs.busy):
            return False
        if asking and key == "space" and not self.lot.typing:
            return False
        if self._takes_for_tray(event) or self.lot.take(event):
            return True
        if key == "escape" and self.picker.large:
            self.picker.enlarge(False)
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

    def _takes_for_tray(self, event: events.Key | events.Paste) -> bool:
        """A pasted list, and the keys that shorten one."""
        if not self.options.is_tray or self.lot.value:
            return False
        if isinstance(event, events.Paste):
            if len(event.text.strip().splitlines()) < 2:
                return False
            try:
                self.take_list(parse_lot_list(event.text))
            except InputError as error:
                self.tell(f"The pasted list is not taken: {error}")
        elif event.key == "backspace":
            self.take_back()
        elif event.key == "escape" and self.listed and not self.picker.large:
            self.clear_list()
        else:
            return False
        return True

    def _lot_typed(self) -> None:
        """The last verdict must not stand beside the next lot's id. Erasing that brings it back."""
        self._enter_waits = False
        if not acting(self) and not self.options.is_tray:
            self._next_lot_waits = bool(self.lot.value)
            self.draw()

    def _lot_finished(self) -> None:
        if self.options.is_tray:
            self.scanned(self._take_lot())

    def draw(self) -> None:
        options = self.options
        if options.is_tray and self.lot.value and not self.lot.typing:
            self._lot_finished()  # it was typed before the tray was chosen
            return
        self._bar.show(kind_of(options), self.against, summary(options), options.same_recipe)
        self.lot.prompt = "scan the lots" if options.is_tray else "scan the lot"
        self.lot.refresh()
        waits = (
            bool(self.listed and not self.open_tray) if options.is_tray else self._next_lot_waits
        )
        sitting = None if waits else self.sitting
        self._draw_picture(sitting)
        if sitting and (shown := sitting.measurement):
            before = self.result.measurement
            if shown.id and before and not before.id and self.lot.value == sitting.job.lot:
                self.lot.put("")  # a look has been logged
            if shown is not before:
                self.result.show(shown, self.picker.chosen if sitting.keeps_choice else None)
            self.suggest()
            return
        if self.result.measurement:
            self.result.clear()
        self.problem.display = False
        self.briefing.show(options, self.listed)
        self.briefing.visible = not (sitting and sitting.job.areas)  # it would flicker
        ready, hint = self._invitation()
        said = [plain(self._doing or ready, "bold"), plain("" if self._doing else hint, MUTED)]
        self.result.banner.say(lines(*said))
        self.refresh_bindings()

    def _draw_picture(self, sitting: Sitting | None) -> None:
        picker, current = self.picker, bool(sitting and sitting.photographs)
        earlier = picker.pixels is not None and not current
        picker.border_title = "Earlier picture" if earlier else "Picture"
        picker.has_pieces = self.options.is_tray
        picker.editable = current and not (self._doing or self.options.fastness)
        picker.is_earlier = earlier
        shown = sitting and current and sitting.measurement
        picker.mark(shown.regions if shown else ())

    def _invitation(self) -> tuple[str, str]:
        if self.options.is_tray:
            count = f" of {len(self.listed)}" * (len(self.listed) > 1)
            what, hint = (
                f"the tray{count}",
                "Scan its lots first, or afterwards." * (not self.listed),
            )
        else:
            what = f"lot {self.lot.value}" if self.lot.value else "the sample"
            hint = "" if self.lot.value else "Type or scan its lot id first, if it has one."
        if (last := self.sitting and self.sitting.measurement) and last.outcome:
            lots = f"no. {last.id}" if self.options.is_tray else last.lot or "no lot id"
            hint = f"Before it: {lots}, {last.outcome}. Esc goes back to that."
        return f"Lay {what} in the cabinet, and press Enter.", hint

    @contextmanager
    def _measuring(self, lot: str, logged: bool) -> Iterator[None]:
        """The id goes with the sample. It comes back only if nothing is logged under it."""
        self.app.clear_notifications()  # they would cover the result
        self.judge_by(self.desk.standard)
        self._doing = f"Measuring{f' lot {lot}' * bool(lot)}. Keep the sample still."
        self._next_lot_waits = self.picker.moving = False
        self.picker.enlarge(False)
        self.forget()
        try:
            yield
        finally:
            self._doing, self._sample_is_free = "", False
            if not (logged and self.sitting and self.sitting.measurement):
                self._enter_waits = False
                self.lot.put(self.lot.value or lot, typing=self.lot.typing)
            if self.app.is_running:
                self.draw()

    def action_measure(self, logged: bool = True) -> None:
        if not acting(self):
            self._measure(self._take_lot(), logged)

    def action_look(self) -> None:
        self.action_measure(logged=False)

    def _take_lot(self) -> str:
        lot = self.lot.value
        self.lot.put("")
        return lot

    @flow
    async def _measure(self, lot: str, logged: bool) -> None:
        await self.leave_tray()
        await self._measure_one(lot, logged)
        while self._enter_waits:
            self._enter_waits = False
            await self._measure_one(self._take_lot(), logged=True)

    @flow
    async def action_from_files(self) -> None:
        await self.leave_tray()
        lamps: Sequence[str] = ()
        with suppress(InputError):  # the file will say whose camera it is from
            lamps = (await to_thread(self.station.booth_profile)).summary.lamps
        files = await self.ask(raw_files_form(lamps))
        await self._measure_one(self._take_lot(), logged=True, files=files)

    async def _measure_one(self, lot: str, logged: bool, files: RawPaths | None = None) -> None:
        with self._measuring(lot, logged):
            job = self.job_for(lot)
            if files:
                job = replace(job, raw_files=files, lamps=(), placements=1)
            # The lamps are chosen for the listed standards too.
            named = replace(
                job, piece_standards=[each.standard for each in self.listed if job.is_tray]
            )
            if job.standards or job.grades or job.fastness or job.is_tray:
                reason = await ask_override(self.app, self.station)
                job, named = replace(job, override=reason), replace(named, override=reason)
            photographs = await self.job("Measuring", partial(photograph, self.station, job=named))
            self._doing, self._sample_is_free = "Working it out.", True
            await self.look_at(photographs)
            self.sitting = Sitting(job, photographs)  # what is refused can still be marked by hand
            self.draw()
            self.sitting = Sitting(job := await self.located(photographs, job), photographs)
            measurement = await to_thread(work_out, self.station, photographs, job)
            if logged and (not job.is_tray or self.is_complete(measurement)):
                measurement = await to_thread(record, self.station, photographs, measurement)
            # The first piece is the first to be given its lot.
            unnamed = job.is_tray and not measurement.lot
            await self.take(Sitting(job, photographs, measurement, keeps_choice=unnamed))
        if unnamed and self.listed:  # they may have been scanned meanwhile
            self.relist(*self.listed)

    async def read_alone(self) -> None:
        lot = self._take_lot()
        with self._measuring(lot, logged=True):
            job = self.job_for(lot)
            read = await self.by_instrument(partial(read_lot, self.station, job=job))
            await self.take(Sitting(job, None, read))

    @flow
    async def action_report(self) -> None:
        await write_report(self)

    @flow
    async def action_keep(self) -> None:
        lot = self.sitting.job.lot if self.sitting else ""
        if name := await keep(self, self.judged_by):
            if self.lot.value == lot:
                self.lot.put("")
            self.judged_by = None  # a standard that is replaced is a new one too
            self.take_up(name)
            self.tell(f"Batches are now judged against {name}.")

    def on_failed(self, message: Failed) -> None:
        """In the banner, where a verdict would be looked for. A failed further step keeps that."""
        if self.result.measurement:
            return
        message.prevent_default()
        if self.display:
            message.stop()
        self.result.banner.say(plain(f"✗ No result. {message.sentence}"), problem=True)
