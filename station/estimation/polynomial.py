"""Polynomial terms for a regression."""

from itertools import combinations_with_replacement

import numpy as np

from station.spectra.types import Array


def polynomial(values: Array, order: int) -> Array:
    """Every product of the columns up to this order, starting with the constant."""
    terms = [
        values[:, list(factors)].prod(axis=1)
        for degree in range(order + 1)
        for factors in combinations_with_replacement(range(values.shape[1]), degree)
    ]
    return np.column_stack(terms)
