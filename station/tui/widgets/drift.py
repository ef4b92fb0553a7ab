"""How far each check and nightly run found the readings to have moved."""

from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np

from station.tui.look import ACCENT, BAD, FAINT
from station.tui.widgets.plots import Plot
from station.workflows.runs import Run


class DriftPlot(Plot):
    def __init__(self) -> None:
        super().__init__("Drift, mean ΔE by day", "drift")

    def show(self, runs: Sequence[Run], limit: float) -> None:
        now = datetime.now(UTC)
        days = np.array([(run.started - now).total_seconds() / 86400 for run in runs])
        drifts = np.array([run.drift_mean for run in runs], float)
        days, drifts = days[~np.isnan(drifts)], drifts[~np.isnan(drifts)]
        first = days.min(initial=-7.0)
        self.clear()
        self.curve(np.array([first, 0]), np.full(2, limit), FAINT)
        for chosen, mark, colour in ((drifts <= limit, "•", ACCENT), (drifts > limit, "✗", BAD)):
            if chosen.any():
                self.scatter(days[chosen], drifts[chosen], marker=mark, marker_style=colour)
        self.set_xlimits(1.02 * first, -0.02 * first)
        self.set_ylimits(0, 1.2 * drifts.max(initial=limit))
        self.border_subtitle = "• check  ✗ over  ── limit" if len(days) else "no checks yet"
