"""How far each check and nightly run found the readings to have moved."""

from asyncio import to_thread
from datetime import UTC, datetime
from itertools import islice

import numpy as np

from station.tui.look import ACCENT, BAD, DOUBT
from station.tui.widgets.plot import Plot, round_up
from station.workflows.station import Station

_MOST_RUNS = 180


class DriftPlot(Plot):
    def __init__(self) -> None:
        super().__init__("Drift, mean ΔE by day", "drift")

    async def show(self, station: Station, booth: str) -> None:
        runs = await to_thread(list, islice(station.runs.newest_first(booth), _MOST_RUNS))
        now, limit = datetime.now(UTC), station.settings.limits.drift_mean
        days = np.array([(run.started - now).total_seconds() / 86400 for run in runs])
        drifts = np.array([run.drift_mean for run in runs], float)
        days, drifts = days[~np.isnan(drifts)], drifts[~np.isnan(drifts)]
        first = -round_up(-days.min(initial=-6.0))
        top = round_up(drifts.max(initial=1.5 * limit))
        self.begin(np.linspace(first, 0, 3), np.linspace(0, top, 3))
        self.curve(np.array([first, 0]), np.full(2, limit), DOUBT)
        for index in drifts.argsort():
            sign, colour = ("✗", BAD) if drifts[index] > limit else ("●", ACCENT)
            self.mark(days[index], drifts[index], sign, colour)
        self.border_subtitle = "● check  ✗ over  ⠒⠒ limit" if len(days) else "no checks yet"
