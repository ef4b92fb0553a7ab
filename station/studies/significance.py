"""One-way ANOVA and Tukey's test between methods."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from station.estimation.validation import colour_groups
from station.spectra.types import Array
from station.studies.trials import CrossValidation

ALPHA = 0.05


@dataclass(frozen=True)
class Contrast:
    first: str
    second: str
    difference: float  # the first's mean error less the second's
    significant: bool
    significant_paired: bool


@dataclass(frozen=True)
class Anova:
    observations: int
    f: float
    p: float
    least_difference: float
    least_difference_paired: float  # with each colour as a block
    tukey: list[Contrast]


def anova(trials: Mapping[str, CrossValidation], metric: str) -> Anova:
    """Each colour is one observation: counted again, it would make any difference significant."""
    from scipy import stats

    colours = colour_groups(next(iter(trials.values())).measured)
    errors = {
        name: np.bincount(colours, trial.scores[metric].mean(axis=0)) / np.bincount(colours)
        for name, trial in trials.items()
    }
    table = np.array(list(errors.values()))
    groups, count = table.shape

    def spread(residuals: Array, freedom: int) -> tuple[float, float]:
        """The variance of a group's mean, and the least difference that Tukey's test accepts."""
        # The floor keeps an exact fit from dividing by rounding error.
        variance = max(float(np.sum(residuals**2)) / freedom / count, 1e-12)
        # Groups are of one size, so one threshold serves every pair. scipy's tukey_hsd integrates
        # a p-value for each instead, which takes longer than validating most of the methods.
        return variance, float(stats.studentized_range.isf(ALPHA, groups, freedom) * variance**0.5)

    within, freedom = table - table.mean(axis=1, keepdims=True), groups * (count - 1)
    variance, least = spread(within, freedom)
    # Hard colours are hard for every method, which hides differences from the one-way test.
    _, least_paired = spread(within - within.mean(axis=0), (groups - 1) * (count - 1))
    f = float(table.mean(axis=1).var(ddof=1) / variance)
    gaps = {(a, b): float(np.mean(errors[a] - errors[b])) for a, b in combinations(errors, 2)}
    tukey = [
        Contrast(*pair, gap, abs(gap) > least, abs(gap) > least_paired)
        for pair, gap in gaps.items()
    ]
    return Anova(count, f, float(stats.f.sf(f, groups - 1, freedom)), least, least_paired, tukey)
