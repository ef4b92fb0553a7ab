"""Distances between two sets of points."""

import numpy as np

from station.spectra.types import Array


def squared_distances(points: Array, others: Array) -> Array:
    """Euclidean, from each of `points` (rows) to each of `others` (columns)."""
    squared: Array = -2 * points @ others.T
    squared += (points**2).sum(axis=1)[:, None]
    squared += (others**2).sum(axis=1)
    return np.maximum(squared, 0, out=squared)


def distances(points: Array, others: Array) -> Array:
    return np.sqrt(squared_distances(points, others))
