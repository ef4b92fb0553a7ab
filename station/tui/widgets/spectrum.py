"""Reflectance curves. They differ in their dashes, and not only in colour."""

import numpy as np
from rich.text import Text

from station.spectra.kubelka_munk import k_over_s
from station.spectra.types import WAVELENGTHS, Array
from station.tui.look import ACCENT, INK, MUTED, plain
from station.tui.widgets.plot import Plot, round_up

_BAND = "#35506b"
_LEAST_REACH = 0.2  # percent: a finer scale would make noise look like a difference


class SpectrumPlot(Plot):
    def __init__(self, id: str | None = None) -> None:
        super().__init__("Reflectance, % by nm", id)

    def show(
        self,
        name: str,
        values: Array,
        sigma: Array | None = None,
        other: tuple[str, Array] | None = None,
    ) -> None:
        """`values` as a line within ± `sigma`, and `other` in dashes."""
        upper = values if sigma is None else values + sigma
        top = round_up(100 * max(upper.max(), other[1].max() if other else 0, 0.04))
        self.begin(WAVELENGTHS[::10], np.linspace(0, top, 3))
        legend = plain(f"── {name}", ACCENT)
        if sigma is not None:
            fine = np.linspace(WAVELENGTHS[0], WAVELENGTHS[-1], 240)
            edges = [
                np.interp(fine, WAVELENGTHS, each) for each in ((values - sigma).clip(0), upper)
            ]
            self.curve(fine.repeat(2), 100 * np.column_stack(edges).ravel(), _BAND, behind=True)
            legend.append("  ⣿ ±σ", MUTED)
        self.curve(WAVELENGTHS, 100 * values, f"bold {ACCENT}")
        self.border_subtitle = legend + _dashes(self, other, 100)


class AbsorptionPlot(Plot):
    def __init__(self, id: str | None = None) -> None:
        super().__init__("K/S by nm", id)

    def show(self, name: str, values: Array, other: tuple[str, Array] | None = None) -> None:
        """Both are given as reflectance."""
        ratio, dashed = k_over_s(values), other and (other[0], k_over_s(other[1]))
        top = round_up(max(ratio.max(), dashed[1].max() if dashed else 0))
        self.begin(WAVELENGTHS[::10], np.linspace(0, top, 3))
        self.curve(WAVELENGTHS, ratio, f"bold {ACCENT}")
        self.border_subtitle = plain(f"── {name}", ACCENT) + _dashes(self, dashed)


class DifferencePlot(Plot):
    """Two curves that match closely cannot be told apart, but their difference can be read."""

    def __init__(self, id: str | None = None) -> None:
        super().__init__("Batch minus standard, % by nm", id)

    def show(self, batch: Array, standard: Array) -> None:
        difference = 100 * (batch - standard)
        reach = round_up(max(np.abs(difference).max(), _LEAST_REACH))
        self.begin(WAVELENGTHS[::10], np.array([-reach, 0, reach]))
        self.curve(WAVELENGTHS, difference, f"bold {ACCENT}")
        self.border_subtitle = "above 0, the batch reflects more"


def _dashes(plot: Plot, curve: tuple[str, Array] | None, scale: float = 1) -> Text:
    """Draw a second curve, and return its legend."""
    if not curve:
        return Text()
    label, values = curve
    for dash in range(1, len(WAVELENGTHS), 3):
        plot.curve(WAVELENGTHS[dash : dash + 2], scale * values[dash : dash + 2], INK)
    return plain(f"  - - {label}", INK)
