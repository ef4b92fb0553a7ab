"""A measurement's certificate: one self-contained HTML page, made for printing."""

from dataclasses import dataclass

import numpy as np

from station.records.measurement import Measurement
from station.reports.pages import render_page
from station.reports.rows import measurement_facts
from station.spectra.colorimetry import REPORTED_ILLUMINANTS, lab_to_lch, swatch
from station.spectra.types import WAVELENGTHS, Array

_WIDTH, _HEIGHT = 600, 170
# Each splits into five round steps.
_AXIS_TOPS = (0.05, 0.1, 0.15, 0.2, 0.25, 0.5, 0.75, 1.0, 1.25, 1.5, 2.0)
_INKS = ("#0b5cad", "#c2410c", "#15803d", "#86198f", "#a16207", "#0e7490", "#be123c", "#4338ca")


@dataclass(frozen=True)
class _Plot:
    """Places spectra in the SVG's coordinates."""

    top: float
    width: int = _WIDTH
    height: int = _HEIGHT

    def x(self, wavelength: float) -> float:
        return float(np.interp(wavelength, WAVELENGTHS[[0, -1]], [0, self.width]))

    def y(self, reflectance: float) -> float:
        return float(np.interp(reflectance, [0, self.top], [self.height, 0]))

    def line(self, values: Array, wavelengths: Array = WAVELENGTHS) -> str:
        points = zip(wavelengths, values, strict=True)
        return " ".join(f"{self.x(nm):.1f},{self.y(value):.1f}" for nm, value in points)

    def band(self, values: Array, sigma: tuple[float, ...]) -> str:
        lower = values - sigma
        return f"{self.line(values + sigma)} {self.line(lower[::-1], WAVELENGTHS[::-1])}"


def certificate(measurement: Measurement) -> str:
    readings = [region.reading for region in measurement.regions]
    if measurement.standard and measurement.standard.reading:
        readings.append(measurement.standard.reading)
    peak = max((r.values + (r.sigma or 0)).max() for r in readings)
    return render_page(
        "reports/certificate.html",
        m=measurement,
        facts=measurement_facts(measurement),
        plot=_Plot(next((top for top in _AXIS_TOPS if top >= peak), peak)),
        inks=_INKS,
        illuminants=REPORTED_ILLUMINANTS,
        lch=lab_to_lch,
        swatch=swatch,
    )
