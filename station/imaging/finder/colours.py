"""Whether photographed colours are a chart's, under unknown light and an unknown camera."""

import numpy as np

from station.spectra.types import Array


def expected(lab: Array) -> Array:
    """The cube roots of relative X, Y and Z, shifted so that black is 0: like an encoded RGB."""
    return np.asarray(lab @ np.array([[1 / 116] * 3, [1 / 500, 0, 0], [0, 0, -1 / 200]]))


def likeness(seen: Array, lab: Array) -> Array:
    """For each (n, 3) in `seen`, the share of its variance that a mix of `lab` explains."""
    basis = np.linalg.svd(lab - lab.mean(axis=0), full_matrices=False)[0]
    centred = seen - seen.mean(axis=1, keepdims=True)
    share = np.square(basis.T @ centred).sum(axis=(1, 2)) / (
        np.square(centred).sum(axis=(1, 2)) + 1
    )
    # A mix may not turn light into dark.
    return np.where(centred.sum(axis=2) @ lab[:, 0] > 0, share, 0.0)


def misfits(seen: Array, lab: Array, cells: Array) -> Array:
    """How far each patch is from a robust fit to `lab`, over the spread of the colours seen."""
    nominal = expected(lab)
    light = nominal[:, 1:2]
    place = (cells - cells.mean(axis=0)) / np.ptp(cells, axis=0)
    # The last terms take up the tone curve and uneven light.
    terms = np.c_[np.ones(len(lab)), nominal, light**2, light * place]
    spread = np.sqrt(seen.var(axis=0).sum()) + 1e-6
    low, high = seen.min(axis=0), seen.max(axis=0)
    target, weights = seen, np.ones((len(lab), 1))
    for _ in range(6):
        fitted = terms @ np.linalg.lstsq(terms * weights, target * weights)[0]
        # A clipped value only says that the true one lies beyond it.
        target = seen + fitted - fitted.clip(low, high)
        errors = np.linalg.norm(target - fitted, axis=1) / spread
        weights = 1 / np.hypot(1, errors / 0.3)[:, None]
    return np.asarray(errors)
