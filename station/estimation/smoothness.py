"""What is expected of a curve over wavelength before anything is measured."""

import numpy as np

from station.spectra.types import WAVELENGTHS, Array


def smooth_covariance(width: float) -> Array:
    """Matérn 3/2: unit variance, and correlation that fades over about `width` nanometres."""
    apart = np.sqrt(3) * np.abs(WAVELENGTHS[:, None] - WAVELENGTHS) / width
    covariance: Array = (1 + apart) * np.exp(-apart)
    return covariance


def smooth_curves(width: float, count: int) -> Array:
    """(31, count): curves whose sum, in normal random amounts, has nearly that covariance."""
    variances, shapes = np.linalg.eigh(smooth_covariance(width))
    curves: Array = (shapes * np.sqrt(variances))[:, : -count - 1 : -1]
    return curves
