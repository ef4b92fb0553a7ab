"""Reflectance curves. They differ in their dashes, and not only in colour."""

import numpy as np

from station.spectra.types import WAVELENGTHS, Array
from station.tui.look import ACCENT, DOUBT, MUTED, plain
from station.tui.widgets.plot import Plot, round_up

_BAND = "#35506b"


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
        if other:
            label, dashed = other
            legend.append(f"  - - {label}", DOUBT)
            for dash in range(1, len(WAVELENGTHS), 3):
                self.curve(WAVELENGTHS[dash : dash + 2], 100 * dashed[dash : dash + 2], DOUBT)
        self.border_subtitle = legend
