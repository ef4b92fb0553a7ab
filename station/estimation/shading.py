"""Uneven light, fitted from the chart itself."""

from dataclasses import dataclass

import numpy as np

from station.estimation.alwlr import polynomial
from station.spectra.samples import Pairs
from station.spectra.types import Array


@dataclass(frozen=True, eq=False)
class Shading:
    """A smooth field for each channel: 1 in the middle of the chart."""

    bounds: Array
    coefficients: Array

    @property
    def area(self) -> tuple[float, float, float, float]:
        margin = 0.3 * (self.bounds[1] - self.bounds[0])
        (x0, y0), (x1, y1) = self.bounds[0] - margin, self.bounds[1] + margin
        return float(x0), float(y0), float(x1), float(y1)

    def gain(self, positions: Array) -> Array:
        return np.exp(_terms(positions, self.bounds) @ self.coefficients)


def _terms(positions: Array, bounds: Array) -> Array:
    half = np.maximum((bounds[1] - bounds[0]) / 2, 1e-9)
    return polynomial((positions - bounds.mean(axis=0)) / half, 2)[:, 1:]


def fit_shading(pairs: Pairs) -> Shading:
    assert pairs.positions is not None
    bounds = np.array([pairs.positions.min(axis=0), pairs.positions.max(axis=0)])
    terms = _terms(pairs.positions, bounds)
    basis = np.linalg.svd(pairs.reflectance, full_matrices=False)[0][:, : min(10, len(pairs) // 4)]
    coefficients = np.zeros((5, pairs.responses.shape[1]))
    for _ in range(3):
        for channel, values in enumerate(pairs.responses.T):
            even = values / np.exp(terms @ coefficients[:, channel])
            design = np.column_stack([even[:, None] * terms, basis, np.ones(len(even))])
            weight = 1 / (np.abs(even) + 0.1 * even.max())
            coefficients[:, channel] += np.linalg.lstsq(design * weight[:, None], even * weight)[0][
                :5
            ]
    return Shading(bounds, coefficients)
