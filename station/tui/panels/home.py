"""Where the station stands, and the next thing to do."""

from asyncio import to_thread
from datetime import datetime, timedelta
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, HorizontalGroup
from textual.widget import Widget
from textual.widgets import Button, Static

from station.errors import BusyError
from station.records.runs import Run
from station.times import local_time
from station.tui.desk import Desk
from station.tui.dialogs.question import instruction
from station.tui.dialogs.setup import set_up
from station.tui.dialogs.tiles import own_standards, tiles_form
from station.tui.jobs import flow, latest
from station.tui.look import MUTED, ago, facts, lines, marked, plain, sentence
from station.tui.panels.base import Go, Panel
from station.tui.panels.log import HEADINGS, log_row
from station.tui.widgets.basics import Card, Rows
from station.tui.widgets.drift import DriftPlot
from station.workflows.check import check
from station.workflows.doctor import Finding, diagnose
from station.workflows.status import Status, status

_STEPS = {
    "reference": "Read the chart",
    "calibrate": "Calibrate",
    "check": "Check",
    "measure": "Measure",
}
_RECENT = 50
_STALE = timedelta(minutes=1)


class HomePanel(Panel):
    PURPOSE = "Devices, the active profile, and the daily check"
    HELP = """\
Enter does the next thing that the station needs. The daily check photographs the chart, or
tiles that were measured as standards, and stops verdicts if the readings have drifted. Try
devices also switches each lamp and takes a frame."""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+k", "check", "Daily check", id="home.check"),
        Binding("ctrl+e", "check_tiles", "On tiles", id="home.tiles"),
        Binding("ctrl+t", "try_devices", "Try devices", id="home.devices"),
        Binding("ctrl+o", "set_up", "Set-up", id="home.setup"),
    ]

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.now: Status | None = None
        self._tried: datetime | None = None
        self._faulty: list[str] = []
        self.next, self.advice = Button("", id="next", compact=True), Static(id="advice")
        self.devices, self.profile = Card("Devices"), Card("Calibration")
        self.recent = Rows(*HEADINGS, id="recent")
        self.recent.border_title, self.drift = "Latest measurements", DriftPlot()
        self.recent.can_focus = self.recent.show_cursor = False

    def content(self) -> ComposeResult:
        with HorizontalGroup(id="to-do", classes="card") as to_do:
            to_do.border_title = "Next"
            yield self.next
            yield self.advice
        with Container(id="overview"):
            yield Container(self.devices, self.profile, self.drift, id="cards")
            yield self.recent

    def resting_place(self) -> Widget:
        return self.next

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("check", "check_tiles"):
            return bool(self.now and self.now.profile)
        return not (action == "set_up" and self.desk.simulation)

    def on_mount(self) -> None:
        # It may be left open overnight.
        self.set_interval(_STALE.total_seconds(), lambda: self.display and self._show_status())

    def load(self) -> None:
        stale = self._tried is None or datetime.now() - self._tried > _STALE
        if stale and not self.desk.jobs.operator:
            self._probe()
        self.now = None  # Enter must not do what was due before
        self._show_status()

    @latest
    async def _show_status(self) -> None:
        self.now = now = await to_thread(status, self.station)
        self.next.label = f"⏎ {_STEPS[now.next_step]}"
        self._advise()
        self.profile.update(facts(_calibration(now)))
        self.refresh_bindings()
        recent = await to_thread(self.station.log.search, limit=_RECENT)
        self.recent.fill(map(log_row, recent))
        self.recent.border_subtitle = "F7 has them all" if recent else "none yet"
        await self.drift.show(self.station, self.station.settings.booth)

    @latest
    async def _probe(self) -> None:
        self.devices.border_title = plain(f"Devices in {self.station.settings.booth}")
        if not self._tried:
            self.devices.update(plain("Not tried yet.", MUTED))
        work = partial(diagnose, self.station, shoot=False)
        try:
            self._show(await self.desk.jobs.run("Trying the devices", work, gives_way=True))
        except BusyError as error:
            self.devices.update(marked("busy", sentence(error)))

    def _show(self, findings: list[Finding]) -> None:
        self._tried = datetime.now()
        self.devices.border_subtitle = f"tried at {self._tried:%H:%M}"
        rows = {
            each.device.capitalize(): marked("ok" if each.ok else "fault", sentence(each.text))
            for each in findings
        }
        self.devices.update(facts(rows))
        self._faulty = [each.device for each in findings if not each.ok]
        self._advise()

    def _advise(self) -> None:
        said = [plain(sentence(self.now.advice), "bold")] if self.now else []
        if self._faulty:
            said.append(marked("fault", f"But see to the {' and the '.join(self._faulty)}."))
        self.advice.update(lines(*said))

    def on_button_pressed(self) -> None:
        if self.now and self.now.next_step == "check":
            self.action_check()
        elif self.now or self.problem.display:
            self.post_message(Go(self.now.next_step if self.now else "calibrate"))

    @flow
    async def action_check(self) -> None:
        await self._check([])

    @flow
    async def action_check_tiles(self) -> None:
        tiles = await self.ask(tiles_form(await to_thread(own_standards, self.station)))
        # The workflow takes a lone tile to be in place, and another sample would fail the check.
        lay = instruction(f"Lay check tile {tiles[0]} in the middle of the cabinet.")
        if len(tiles) > 1 or await self.app.push_screen_wait(lay):
            await self._check(tiles)

    async def _check(self, tiles: list[str]) -> None:
        try:
            run = await self.job("Checking", partial(check, self.station, tiles=tiles))
        finally:
            if self.app.is_running:
                self._show_status()  # a check that went wrong is on record too
        self.notify(run.summary, severity="error" if run.reasons else "information", markup=False)

    @flow
    async def action_try_devices(self) -> None:
        self._show(await self.job("Trying the devices", partial(diagnose, self.station)))

    @flow
    async def action_set_up(self) -> None:
        if await set_up(self.app, self.desk):
            self._tried = None
            self.load()


def _calibration(now: Status) -> dict[str, object]:
    rows: dict[str, object] = {"Profile": plain("none yet", MUTED)}
    if now.profile and now.captured and now.expires:
        identity = now.profile.identity
        rows = {
            "Profile": f"{now.profile.id}, for {identity.camera_model} {identity.camera_serial}",
            "Calibrated": f"{ago(now.captured)}, until {local_time(now.expires)}",
        }
    return rows | {"Last check": _outcome(now.last_check), "Last night": _outcome(now.last_night)}


def _outcome(run: Run | None) -> Text:
    if not run:
        return plain("none", MUTED)
    drift = "" if run.drift_mean is None else f", drift ΔE {run.drift_mean:.2f}"
    said = " ".join([f"{run.outcome} {ago(run.started)}{drift}.", *run.reasons])
    return marked(run.outcome, sentence(said))
