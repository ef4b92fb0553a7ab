"""Plots in braille dots. Series differ in their marks, and not only in colour."""

import numpy as np
from textual_plot import HiResMode, NumericAxisFormatter, PlotWidget

from station.spectra.types import WAVELENGTHS, Array
from station.tui.look import ACCENT, DOUBT, MUTED, plain

_BAND = "#35506b"
_TOPS = (4, 8, 12, 16, 20, 30, 40, 60, 80, 100, 120, 160, 200)


class _ShortNumbers(NumericAxisFormatter):
    def get_labels_for_ticks(self, ticks: object) -> list[str]:
        return [f"{round(tick, 3):zg}" for tick in np.asarray(ticks)]


class Plot(PlotWidget, can_focus=False):
    def __init__(self, title: str, id: str | None = None) -> None:
        super().__init__(id=id, classes="card", allow_pan_and_zoom=False)
        self.border_title = title

    def on_mount(self) -> None:
        self.margin_top, self.margin_bottom, self.margin_left = 0, 1, 5
        self.set_x_formatter(_ShortNumbers())
        self.set_y_formatter(_ShortNumbers())

    def clear(self) -> None:
        super().clear()
        self.border_subtitle = None

    def curve(self, x: Array, y: Array, colour: str) -> None:
        self.plot(x, y, line_style=colour, hires_mode=HiResMode.BRAILLE)


class SpectrumPlot(Plot):
    def __init__(self, id: str | None = None) -> None:
        super().__init__("Reflectance, % by nm", id)

    def on_mount(self) -> None:
        self.set_xlimits(WAVELENGTHS[0], WAVELENGTHS[-1])
        self.set_xticks([400, 500, 600, 700])
        self._reach(100)

    def show(
        self,
        name: str,
        values: Array,
        sigma: Array | None = None,
        other: tuple[str, Array] | None = None,
    ) -> None:
        """`values` as a line within ± `sigma`, and `other` in dashes."""
        self.clear()
        peak, legend = values.max(), plain(f"── {name}", ACCENT)
        if sigma is not None:
            fine = np.linspace(WAVELENGTHS[0], WAVELENGTHS[-1], 240)
            edges = [np.interp(fine, WAVELENGTHS, values + side * sigma) for side in (-1, 1)]
            self.curve(fine.repeat(2), 100 * np.column_stack(edges).ravel(), _BAND)
            peak = edges[1].max()
            legend.append("  ⣿ ±σ", MUTED)
        self.curve(WAVELENGTHS, 100 * values, f"bold {ACCENT}")
        if other:
            label, dashed = other
            legend.append(f"  - - {label}", DOUBT)
            for dash in range(1, len(WAVELENGTHS), 3):
                self.curve(WAVELENGTHS[dash : dash + 2], 100 * dashed[dash : dash + 2], DOUBT)
            peak = max(peak, dashed.max())
        self._reach(100 * peak)
        self.border_subtitle = legend

    def _reach(self, peak: float) -> None:
        top = next((top for top in _TOPS if top >= peak), peak)
        self.set_ylimits(0, top)
        self.set_yticks([0, top / 2, top])
