"""Repeated cross-validation of one method, scored as the ALWLR paper scores it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from station.errors import InputError
from station.estimation.validation import colour_groups, estimate_left_out, folds, splits
from station.spectra.metrics import delta_e, gfc, rmse_percent
from station.spectra.samples import Pairs
from station.spectra.types import Array, Indices
from station.studies.methods import Fit
from station.studies.workers import each_timed

# Told what is running, and how many of all the steps are done.
Progress = Callable[[str, int, int], None]

FEWEST_COLOURS = 8


@dataclass(frozen=True, eq=False)
class CrossValidation:
    estimates: Array  # (repeats, samples, 31), each made without that sample's fold
    measured: Array
    seconds: float  # of processor time, tuning included

    @cached_property
    def scores(self) -> dict[str, Array]:
        """Each metric, as (repeats, samples)."""
        metrics = {"rmse_percent": rmse_percent, "gfc": gfc, "delta_e_ab": delta_e}
        return {name: metric(self.estimates, self.measured) for name, metric in metrics.items()}

    def summary(self) -> dict[str, float]:
        """An extreme is that of each repeat's worst sample, averaged over the repeats."""
        scores = self.scores
        return {name: float(values.mean()) for name, values in scores.items()} | {
            "rmse_percent_max": float(scores["rmse_percent"].max(axis=1).mean()),
            "gfc_min": float(scores["gfc"].min(axis=1).mean()),
            "delta_e_ab_max": float(scores["delta_e_ab"].max(axis=1).mean()),
            "seconds": self.seconds,
        }


def require_variety(pairs: Pairs) -> None:
    """Refuse a table on which validation would say nothing."""
    colours = len(set(colour_groups(pairs.reflectance)))
    if colours < FEWEST_COLOURS:
        raise InputError(
            f"Validation needs at least {FEWEST_COLOURS} different colours, "
            f"and these samples have {colours}: add more."
        )
    if not np.ptp(pairs.responses, axis=0).any():
        raise InputError("Every sample has the same camera responses: check those columns.")


def partition(pairs: Pairs, *, leave_one_out: bool = False) -> list[Indices]:
    """Fold labels for each repeat: ten times ten folds, or once a fold for each colour."""
    require_variety(pairs)
    if leave_one_out:
        return [colour_groups(pairs.reflectance)]
    return [folds(pairs, 10, seed) for seed in range(10)]


def run_trial(
    pairs: Pairs, fit: Fit, repeats: Sequence[Indices], progress: Callable[[int], None]
) -> CrossValidation:
    """`progress` is told how many of the repeats are done."""
    estimates, total = np.empty((len(repeats), *pairs.reflectance.shape)), 0.0
    parts = [(repeat, split) for repeat, labels in enumerate(repeats) for split in splits(labels)]
    progress(0)
    found = each_timed(partial(estimate_left_out, pairs, fit), [split for _, split in parts])
    for (repeat, (_, left_out)), (spectra, seconds) in zip(parts, found, strict=True):
        estimates[repeat, left_out] = spectra
        total += seconds
        progress(repeat)
    progress(len(repeats))
    return CrossValidation(estimates, pairs.reflectance, total)
