"""Taking the gloss out of a specular-included reference."""

import numpy as np

from station.spectra.samples import Pairs
from station.spectra.types import Array


def looks_specular_included(reflectance: Array) -> bool:
    return bool(reflectance.mean(axis=1).min() > 0.035)


def without_gloss(pairs: Pairs) -> Array:
    return np.maximum(pairs.reflectance - max(pairs.reflectance.mean(axis=1).min() - 0.012, 0), 0)
