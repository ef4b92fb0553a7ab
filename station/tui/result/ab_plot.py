"""Batches around their standard, seen along the lightness axis."""

from collections.abc import Sequence

import numpy as np

from station.quality.tolerance import Tolerance
from station.records.measurement import Region
from station.records.standards import Standard
from station.spectra.types import Array
from station.tui.look import DOUBT, GOOD, MUTED
from station.tui.widgets.plot import Plot, round_up


def outline(tolerance: Tolerance, lab: Array) -> Array:
    """The (da, db) at which the limit is reached, at the standard's own lightness."""
    angles = np.linspace(0, 2 * np.pi, 73)
    steps = np.column_stack([np.zeros_like(angles), np.cos(angles), np.sin(angles)])
    for _ in range(6):  # ΔE is nearly proportional to the step
        steps *= (tolerance.limit / tolerance.delta_e(lab, lab + steps))[:, None]
    return steps[:, 1:]


class AbPlot(Plot):
    def __init__(self) -> None:
        super().__init__("da* → redder, db* ↑ yellower", "ab")

    def show(self, standard: Standard, regions: Sequence[Region], chosen: int) -> None:
        edge = outline(standard.tolerance, standard.tolerance.lab(standard.reading.values))
        batches = {
            n: (r.verdict.da, r.verdict.db)
            for n, r in enumerate(regions)
            if r.verdict and r.standard == standard
        }
        reach = round_up(np.abs([*edge, *batches.values()]).max())
        ticks = np.array([-reach, 0, reach])
        self.begin(ticks, ticks)
        self.curve(edge[:, 0], edge[:, 1], GOOD)
        self.mark(0, 0, "+", DOUBT)
        for index in sorted(batches, key=lambda index: index == chosen):
            sign, style = ("●", "bold #ffffff") if index == chosen else ("○", MUTED)
            self.mark(*batches[index], sign, style)
        self.border_subtitle = "+ standard  ● batch  ── limit at dL* 0"

    def spacing(self, columns: int, rows: int) -> tuple[int, int]:
        """Both axes get one scale. A cell is about twice as high as it is wide."""
        rows = min(columns // 2, rows)
        return 2 * rows, rows
