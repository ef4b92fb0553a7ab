"""Batches around their standard, seen along the lightness axis."""

from collections.abc import Sequence

import numpy as np

from station.quality.ellipse import outline
from station.records.measurement import Region
from station.records.standards import Standard
from station.tui.look import GOOD, INK, MUTED
from station.tui.widgets.plot import Plot, round_up


class AbPlot(Plot):
    def __init__(self) -> None:
        super().__init__("da* → redder, db* ↑ yellower", "ab")

    def show(self, standard: Standard, regions: Sequence[Region], chosen: int) -> None:
        edge = outline(*standard.tolerance.applied_to(standard.target))
        batches = {
            n: (r.verdict.da, r.verdict.db)
            for n, r in enumerate(regions)
            if r.verdict and r.standard and r.standard.name == standard.name
        }
        reach = round_up(np.abs([*edge, *batches.values()]).max())
        ticks = np.array([-reach, 0, reach])
        self.begin(ticks, ticks)
        self.curve(edge[:, 0], edge[:, 1], GOOD)
        self.mark(0, 0, "+", INK)
        for index in sorted(batches, key=lambda index: index == chosen):
            sign, style = ("●", "bold #ffffff") if index == chosen else ("○", MUTED)
            self.mark(*batches[index], sign, style)
        self.border_subtitle = "+ standard ● batch ─ limit at dL* 0"

    def spacing(self, columns: int, rows: int) -> tuple[int, int]:
        """Both axes get one scale. A cell is about twice as high as it is wide."""
        rows = min(columns // 2, rows)
        return 2 * rows, rows
