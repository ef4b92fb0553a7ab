import asyncio
import os
import subprocess
import time
from contextlib import asynccontextmanager

import pytest
from textual._xterm_parser import XTermParser
from textual.widgets import Input

from station.config.home import Home
from station.tui.app import StationApp
from station.tui.dialogs.form import Form
from station.workflows.simulation import Simulation, simulate
from station.workflows.station import Station

PATIENCE = 120


class User:
    """Presses keys, and reads the screen."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def panel(self):
        return self.app.panel

    @property
    def text(self):
        """What is on screen, with lines joined so that a wrapped sentence can be found."""
        lines = (strip.text for strip in self.app.screen._compositor.render_strips())
        return " ".join(
            word for line in lines for word in line.replace("┃", " ").replace("│", " ").split()
        )

    async def until(self, condition):
        end = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < end, self.text
            await asyncio.sleep(0.05)

    async def sees(self, text):
        await self.until(lambda: text in self.text)

    async def is_told(self, text):
        await self.until(lambda: any(text in each.message for each in self.app._notifications))

    async def rests(self):
        await self.pilot.pause()
        await self.until(lambda: all(worker.is_finished for worker in self.app.workers))
        await self.pilot.pause()

    async def press(self, *keys):
        await self.pilot.press(*keys)

    async def does(self, *keys):
        await self.press(*keys)
        await self.rests()

    async def answers(self, text, *keys):
        await self.sees(text)
        await self.press(*keys)

    def scans(self, text):
        """All at once and ending in Enter, as a barcode scanner sends it."""
        for event in XTermParser().feed(text + "\r"):
            self.app.post_message(event)

    async def fills(self, heading, **values):
        screen = lambda: self.app.screen  # noqa: E731
        await self.until(
            lambda: isinstance(screen(), Form) and heading in screen().heading and screen().focused
        )
        for key, value in values.items():
            widget = screen().inputs[key]
            widget.value = str(value) if isinstance(widget, Input) else value
        await self.press("enter")


@asynccontextmanager
async def opened(station, simulation, size=(80, 24)):
    async with StationApp(station, simulation).run_test(size=size) as pilot:
        yield User(pilot)


@pytest.fixture
def open_app():
    return opened


@pytest.fixture(scope="session")
def running(tmp_path_factory):
    """One simulator for the whole session."""
    with simulate(Home(tmp_path_factory.mktemp("unused"))) as simulation:
        yield simulation


@pytest.fixture
def new_cabinet(running, home):
    running.rig.clear_faults()
    station = Station(home, simulated=True)
    station.settings = running.station.settings.model_copy(deep=True)
    simulation = Simulation(station, running.rig, "navy")
    station.hands = simulation.hands
    return simulation


@pytest.fixture
def cabinet(calibrated, new_cabinet):
    return new_cabinet


@pytest.fixture
def at(open_app):
    """The app on a simulation, opened at the panel of this key."""

    @asynccontextmanager
    async def open_at(simulation, key, size=(80, 24)):
        async with open_app(simulation.station, simulation, size) as user:
            await user.until(lambda: user.panel)
            user.app.desk.jobs.stop()  # the home panel's look at the devices
            await user.does(key)
            yield user

    return open_at


@pytest.fixture
def children():
    """The ids of this process's children."""

    def ids():
        with subprocess.Popen(["ps", "-A", "-o", "pid=,ppid="], stdout=subprocess.PIPE) as ps:
            pairs = [map(int, line.split()) for line in ps.stdout]
        return {pid for pid, parent in pairs if parent == os.getpid() and pid != ps.pid}

    return ids
