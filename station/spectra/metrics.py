"""How far estimated spectra lie from measured ones, as the ALWLR paper scores it."""

import numpy as np

from station.spectra.colorimetry import lab
from station.spectra.difference import delta_e_ab
from station.spectra.types import Array

SCORING_ILLUMINANTS = ("D65", "D50", "A")


def rmse_percent(estimated: Array, measured: Array) -> Array:
    error: Array = 100 * np.sqrt(np.mean((estimated - measured) ** 2, axis=-1))
    return error


def gfc(estimated: Array, measured: Array) -> Array:
    """The goodness-of-fit coefficient: the cosine between two spectra."""
    norms = np.linalg.norm(estimated, axis=-1) * np.linalg.norm(measured, axis=-1)
    cosine: Array = np.sum(estimated * measured, axis=-1) / np.maximum(norms, 1e-12)
    return cosine


def delta_e(estimated: Array, measured: Array) -> Array:
    """ΔE*ab for the 1931 observer, averaged over D65, D50 and A."""
    each = [
        delta_e_ab(lab(measured, name, 2), lab(estimated, name, 2)) for name in SCORING_ILLUMINANTS
    ]
    mean: Array = np.mean(each, axis=0)
    return mean


def apart_but_for_gloss(spectrum: Array, expected: Array) -> float:
    """In ΔE, leaving out whatever gloss one of them may count."""
    return float(delta_e(spectrum + np.linspace(-0.05, 0.05, 21)[:, None], expected).min())
