"""Regenerate station/spectra/weights.csv from colour-science.

The table ships with the package because importing colour-science takes longer than a measurement.
"""

from pathlib import Path

import colour
import numpy as np
from colour.colorimetry import adjust_tristimulus_weighting_factors_ASTME308 as fold_tails
from colour.colorimetry import tristimulus_weighting_factors_ASTME2022 as weighting_factors

ILLUMINANTS = {name: name for name in ("A", "C", "D50", "D55", "D65", "D75", "E")}
ILLUMINANTS |= {f"F{n}": f"FL{n}" for n in range(1, 13)}
ILLUMINANTS |= {name: name for name in colour.SDS_ILLUMINANTS if name.startswith("LED-")}
OBSERVERS = {2: "CIE 1931 2 Degree Standard Observer", 10: "CIE 1964 10 Degree Standard Observer"}


def weights(illuminant, observer):
    fine, wide = colour.SpectralShape(360, 780, 1), colour.SpectralShape(360, 780, 10)
    cmfs = colour.MSDS_CMFS[OBSERVERS[observer]].copy().trim(fine)
    power = colour.SDS_ILLUMINANTS[ILLUMINANTS[illuminant]].copy().align(fine)
    table = weighting_factors(cmfs, power, wide)
    return fold_tails(table, wide, colour.SpectralShape(400, 700, 10)) / 100


if __name__ == "__main__":
    rows = ["# ASTM E2022 weights from colour-science: illuminant, observer, X Y Z at each 10 nm"]
    for name in ILLUMINANTS:
        for degrees in OBSERVERS:
            values = " ".join(f"{value:.7f}" for value in np.ravel(weights(name, degrees)))
            rows.append(f"{name},{degrees},{values}")
    target = Path(__file__).parents[1] / "station" / "spectra" / "weights.csv"
    target.write_text("\n".join(rows) + "\n")
