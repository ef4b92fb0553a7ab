"""Standards by their nearness to a sample."""

from collections.abc import Sequence

import numpy as np

from station.quality.tolerance import LabStandard, Tolerance
from station.spectra.types import Array


def nearest_standards(
    sample: Array,
    standards: Sequence[Array | LabStandard],
    tolerance: Tolerance | None = None,
    count: int = 5,
) -> list[tuple[int, float]]:
    """The places in `standards` of the nearest few, nearest first, each with the sample's ΔE.

    One `tolerance` gives the formula and light for all of them, so that the distances compare.
    A standard given as Lab is compared under its own illuminant.
    """
    tolerance = tolerance or Tolerance()
    distances = np.empty(len(standards))
    spectra = {}
    for place, standard in enumerate(standards):
        if isinstance(standard, LabStandard):
            applied, target = tolerance.applied_to(standard)
            distances[place] = applied.delta_e(target, applied.lab(sample))
        else:
            spectra[place] = standard
    if spectra:
        targets = tolerance.lab(np.array(list(spectra.values())))
        distances[list(spectra)] = tolerance.delta_e(targets, tolerance.lab(sample))
    nearest = np.argsort(distances, kind="stable")[:count]
    return [(int(place), float(distances[place])) for place in nearest]
