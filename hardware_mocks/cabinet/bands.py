"""The wavelengths on which the cabinet's physics is computed."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Image = NDArray[np.float32]

STEP = 5.0
BANDS: Array = np.arange(340.0, 781.0, STEP)  # from the near UV, which excites brighteners
VISIBLE: Array = np.arange(400.0, 701.0, 10.0)


def resample(values: ArrayLike, source: ArrayLike, target: ArrayLike = BANDS) -> Array:
    """Interpolate along the last axis, and hold the end values beyond the source's range."""
    known, wanted = np.asarray(source, float), np.asarray(target, float)
    weights = np.array([np.interp(wanted, known, unit) for unit in np.eye(len(known))])
    return np.asarray(np.asarray(values) @ weights)


def band_means(values: Array, source: Array) -> Array:
    """Average one curve over each band, so that a lamp's narrow lines keep their power."""
    if np.diff(source).min() >= STEP:
        return resample(values, source)
    within = np.linspace(-0.4, 0.4, 5) * STEP
    return np.asarray(np.interp(BANDS[:, None] + within, source, values).mean(axis=1))


def bell(peak: float, below: float, above: float) -> Array:
    """A band of height 1, with a width (sd, nm) for each side."""
    offset = BANDS - peak
    return np.exp(-0.5 * (offset / np.where(offset < 0, below, above)) ** 2)
