"""Cross-validation that keeps repeats of one colour on the same side."""

from collections.abc import Callable, Iterator
from typing import Protocol

import numpy as np

from station.errors import InputError
from station.estimation.batches import batches
from station.spectra.samples import Pairs, Samples
from station.spectra.types import Array, Indices, Mask

# Two patches of one paint differ in RMS by less than this share of their level, plus this noise.
_REPEAT_SHARE = 0.02
_REPEAT_NOISE = 0.004


class Predicted(Protocol):
    @property
    def reflectance(self) -> Array: ...


class Predictor(Protocol):
    def predict(self, samples: Samples) -> Predicted: ...


def same_colour(spectra: Array, others: Array) -> Mask:
    """Whether each of `spectra` (rows) is each of `others` (columns), read again."""
    power, other_power = (spectra**2).mean(axis=1)[:, None], (others**2).mean(axis=1)
    apart = power + other_power - 2 * spectra @ others.T / spectra.shape[1]
    level = np.sqrt(np.minimum(power, other_power))
    same: Mask = apart <= (_REPEAT_SHARE * level + _REPEAT_NOISE) ** 2
    return same


def colour_groups(reflectance: Array) -> Indices:
    """A label from 0 up for each spectrum, shared by the repeats of one colour."""
    labels = np.full(len(reflectance), -1)
    group = 0
    for batch in batches(np.arange(len(labels)), len(labels)):
        for row, same in zip(batch, same_colour(reflectance[batch], reflectance), strict=True):
            if labels[row] < 0:
                labels[same & (labels < 0)] = group
                group += 1
    return labels


def folds(pairs: Pairs, count: int = 10, seed: int = 0) -> Indices:
    """A fold for each sample. There are fewer than `count` folds if there are fewer colours."""
    groups = colour_groups(pairs.reflectance)
    if not groups.any():
        raise InputError("Validation needs samples of different colours, and these are all one.")
    shuffled: Indices = np.random.default_rng(seed).permutation(groups.max() + 1)
    return shuffled[groups] % count


def splits(labels: Indices) -> Iterator[tuple[Indices, Indices]]:
    """The rows kept and the rows left out, for each fold."""
    for label in np.unique(labels):
        yield np.flatnonzero(labels != label), np.flatnonzero(labels == label)


def cross_validate(
    pairs: Pairs,
    fit_function: Callable[[Pairs], Predictor],
    labels: Indices,
    *,
    fresh: Samples | None = None,
) -> Array:
    """Each sample's spectrum, estimated by a fit without its fold.

    `fresh` is the same samples in another capture, from which the left-out side is then taken.
    """
    tested = pairs if fresh is None else fresh
    estimates = np.empty_like(pairs.reflectance)
    for kept, left_out in splits(labels):
        model = fit_function(pairs.take(kept))
        estimates[left_out] = model.predict(tested.take(left_out)).reflectance
    return estimates
