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
from station.quality.times import local_time
from station.tui.desk import Desk
from station.tui.dialogs.setup import set_up
from station.tui.jobs import flow, latest
from station.tui.look import MUTED, ago, facts, marked, plain, sentence
from station.tui.panels.base import Go, Panel
from station.tui.panels.log import HEADINGS, log_row
from station.tui.widgets.basics import Card, Rows
from station.workflows.check import check
from station.workflows.doctor import Finding, diagnose
from station.workflows.runs import Run
from station.workflows.status import Status, status

_STEPS = {
    "reference": "Read the chart",
    "calibrate": "Calibrate",
    "check": "Check",
    "measure": "Measure",
}
_RECENT = 30
_STALE = timedelta(minutes=1)


class HomePanel(Panel):
    PURPOSE = "Devices, the active profile, and the daily check"
    HELP = """\
Enter does the next thing that the station needs. The daily check photographs the chart, and
stops verdicts if the readings have drifted. Try devices also switches each lamp and takes a
frame."""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+k", "check", "Daily check", id="home.check"),
        Binding("ctrl+t", "try_devices", "Try devices", id="home.devices"),
        Binding("ctrl+o", "set_up", "Set-up", id="home.setup"),
    ]

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.now: Status | None = None
        self._tried: datetime | None = None
        self.next, self.advice = Button("", id="next", compact=True), Static(id="advice")
        self.devices, self.profile = Card("Devices"), Card("Calibration")
        self.recent = Rows(*HEADINGS, id="recent")
        self.recent.border_title = "Latest measurements"
        self.recent.can_focus = self.recent.show_cursor = False

    def content(self) -> ComposeResult:
        with HorizontalGroup(id="to-do", classes="card") as to_do:
            to_do.border_title = "Next"
            yield self.next
            yield self.advice
        yield Container(self.devices, self.profile, id="cards")
        yield self.recent

    def resting_place(self) -> Widget:
        return self.next

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "check":
            return bool(self.now and self.now.profile)
        return not (action == "set_up" and self.desk.simulation)

    def on_mount(self) -> None:
        # It may be left open overnight.
        self.set_interval(_STALE.total_seconds(), lambda: self.display and self._show_status())

    def load(self) -> None:
        stale = self._tried is None or datetime.now() - self._tried > _STALE
        if stale and not self.desk.jobs.operator:
            self._probe()
        self._show_status()

    @latest
    async def _show_status(self) -> None:
        self.now = now = await to_thread(status, self.station)
        self.next.label = f"⏎ {_STEPS[now.next_step]}"
        self.advice.update(plain(sentence(now.advice), "bold"))
        self.profile.update(facts(_calibration(now)))
        self.refresh_bindings()
        recent = await to_thread(self.station.log.search, limit=_RECENT)
        self.recent.fill(map(log_row, recent))
        self.recent.display = bool(recent)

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

    def on_button_pressed(self) -> None:
        if self.now and self.now.next_step == "check":
            self.action_check()
        else:
            self.post_message(Go(self.now.next_step if self.now else "calibrate"))

    @flow
    async def action_check(self) -> None:
        run = await self.job("Checking", partial(check, self.station))
        said = sentence(" ".join([run.summary, *run.reasons]))
        self.notify(said, severity="error" if run.reasons else "information", markup=False)
        self._show_status()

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
            "Calibrated": f"{ago(now.captured)}, good until {local_time(now.expires)}",
        }
    return rows | {"Last check": _outcome(now.last_check), "Last night": _outcome(now.last_night)}


def _outcome(run: Run | None) -> Text:
    if not run:
        return plain("none", MUTED)
    drift = "" if run.drift_mean is None else f", drift ΔE {run.drift_mean:.2f}"
    said = " ".join([f"{run.outcome} {ago(run.started)}{drift}.", *run.reasons])
    return marked(run.outcome, sentence(said))
