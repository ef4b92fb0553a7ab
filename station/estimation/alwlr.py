"""Adaptive local-weighted linear regression (Liang, Xiao, Pointer, Wan and Li, 2019)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement
from typing import Literal

import numpy as np

from station.estimation.batches import in_batches
from station.estimation.validation import folds, splits
from station.spectra.colorimetry import white_point, xyz, xyz_to_lab
from station.spectra.metrics import rmse_percent
from station.spectra.samples import Pairs
from station.spectra.types import Array

Space = Literal["lab", "rgb"]
K_VALUES = tuple(hundredths / 100 for hundredths in (*range(8, 31, 2), 35, 40, 50, 70, 100))


def polynomial(values: Array, order: int) -> Array:
    """Every product of the columns up to this order, starting with the constant."""
    terms = [
        values[:, list(factors)].prod(axis=1)
        for degree in range(order + 1)
        for factors in combinations_with_replacement(range(values.shape[1]), degree)
    ]
    return np.column_stack(terms)


def squared_distances(points: Array, others: Array) -> Array:
    """Euclidean, from each of `points` (rows) to each of `others` (columns)."""
    squared: Array = (points**2).sum(axis=1)[:, None] + (others**2).sum(axis=1)
    return np.maximum(squared - 2 * points @ others.T, 0)


def distances(points: Array, others: Array) -> Array:
    return np.sqrt(squared_distances(points, others))


@dataclass(frozen=True, eq=False)
class Alwlr:
    """The paper's method. `order` and `space` give the variants that the paper compares."""

    responses: Array
    spectra: Array
    k: float
    order: int = 1
    space: Space = "lab"

    def reflectance(self, responses: Array) -> Array:
        return self.sweep(responses, [self.k])[:, 0]

    def place(self, responses: Array) -> Array:
        """In the space where distances are taken."""
        if self.space == "rgb":
            return responses
        return xyz_to_lab(responses @ self._to_xyz, white_point())

    @cached_property
    def _to_xyz(self) -> Array:
        return np.linalg.lstsq(self.responses, xyz(self.spectra))[0]

    def sweep(self, responses: Array, k_values: Sequence[float]) -> Array:
        """Estimates at each k, as (samples, k values, bands)."""
        unit = np.abs(self.responses).max() or 1.0
        # Orthonormal terms give the same fit, with normal equations that are well conditioned.
        terms, scales, axes = np.linalg.svd(
            polynomial(self.responses / unit, self.order), full_matrices=False
        )
        kept = scales > 1e-10 * scales[0]
        terms, to_terms = terms[:, kept], axes[kept].T / scales[kept]
        size = terms.shape[1]
        products = (terms[:, :, None] * terms[:, None, :]).reshape(len(terms), -1)
        places = self.place(self.responses)

        def estimate(rows: Array) -> Array:
            apart = distances(self.place(rows), places)
            apart /= np.maximum(apart.max(axis=1, keepdims=True), 1e-300)
            apart -= apart.min(axis=1, keepdims=True)
            # The paper's w = exp(-s / 2k²) weights the residuals, so it enters here squared.
            weights = np.exp(-apart[:, None] / np.square(k_values)[:, None])
            normal = (weights.reshape(-1, len(terms)) @ products).reshape(
                -1, len(k_values), size, size
            )
            normal += 1e-14 * np.einsum("mkii->mk", normal)[..., None, None] * np.eye(size)
            query = polynomial(rows / unit, self.order) @ to_terms
            solved = np.linalg.solve(normal, query[:, None, :, None])[..., 0]
            return np.tensordot(weights * np.tensordot(solved, terms.T, 1), self.spectra, 1)

        return in_batches(estimate, responses, len(k_values) * (len(terms) + size**2))


def choose_k(
    pairs: Pairs, *, order: int = 1, space: Space = "lab", k_values: Sequence[float] = K_VALUES
) -> float:
    """The k with the lowest mean RMSE in ten-fold cross-validation."""
    errors = np.zeros(len(k_values))
    for kept, left_out in splits(folds(pairs)):
        model = Alwlr(pairs.responses[kept], pairs.reflectance[kept], k_values[0], order, space)
        estimates = model.sweep(pairs.responses[left_out], k_values)
        errors += rmse_percent(estimates, pairs.reflectance[left_out, None]).sum(axis=0)
    return k_values[int(errors.argmin())]
