"""Batches around their standard, seen along the lightness axis."""

from collections.abc import Sequence

import numpy as np

from station.quality.log import RegionResult
from station.quality.standards import Standard
from station.quality.tolerance import Tolerance
from station.spectra.types import Array
from station.tui.look import DOUBT, GOOD, MUTED
from station.tui.widgets.plots import Plot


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
        self._reach = 1.0

    def show(self, standard: Standard, regions: Sequence[RegionResult], chosen: int) -> None:
        self.clear()
        edge = outline(standard.tolerance, standard.tolerance.lab(standard.reading.values))
        self.curve(edge[:, 0], edge[:, 1], GOOD)
        self.scatter([0], [0], marker="+", marker_style=DOUBT)
        reaches = [np.abs(edge).max()]
        for index in sorted(range(len(regions)), key=lambda index: index == chosen):
            if verdict := regions[index].verdict:
                mark, style = ("●", "bold #ffffff") if index == chosen else ("○", MUTED)
                self.scatter([verdict.da], [verdict.db], marker=mark, marker_style=style)
                reaches += [abs(verdict.da), abs(verdict.db)]
        self.border_subtitle = "+ standard  ● batch  ── limit at dL* 0"
        self._reach = 1.2 * max(reaches)
        self.on_resize()

    def on_resize(self) -> None:
        """Both axes get one scale. A cell is about twice as high as it is wide."""
        width = max(self.size.width - self.margin_left - 2, 1)
        height = 2 * max(self.size.height - self.margin_bottom - 2, 1)
        unit = self._reach / min(width, height)
        self.set_xlimits(-unit * width, unit * width)
        self.set_ylimits(-unit * height, unit * height)
