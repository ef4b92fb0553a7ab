"""A measurement's certificate: one self-contained HTML page, made for printing."""

import numpy as np

from station.records.measurement import Measurement
from station.reports import result_rows
from station.reports.lot_rows import strength_percent
from station.reports.pages import render_page
from station.reports.plots import NamedCurve, spectra_plot
from station.reports.rows import measurement_facts
from station.spectra.colorimetry import REPORTED_ILLUMINANTS, WEIGHTING, lab_to_lch, swatch


def certificate(measurement: Measurement) -> str:
    """One measurement as a self-contained HTML page."""
    curves = [
        NamedCurve(
            r.label, r.reading.values, np.array(r.reading.sigma) if r.reading.sigma else None
        )
        for r in measurement.regions
    ]
    own = measurement.standard.reading if measurement.standard else None
    target = NamedCurve("standard", own.values) if own else None
    return render_page(
        "reports/certificate.html",
        m=measurement,
        facts=measurement_facts(measurement),
        plot=spectra_plot(target, curves, (186, 52)),
        illuminants=REPORTED_ILLUMINANTS,
        weighting=WEIGHTING,
        rows=result_rows,
        strength=strength_percent,
        lch=lab_to_lch,
        swatch=swatch,
    )
