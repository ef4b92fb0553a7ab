"""Cross-validation that keeps repeats of one colour on the same side."""

from collections.abc import Callable, Iterator
from typing import Protocol

import numpy as np

from station.errors import InputError
from station.spectra.samples import Pairs, Samples
from station.spectra.types import Array, Indices

# Repeats of a chart's patch differ by about 1 % of their level; its closest colours by over 4 %.
_SAME_COLOUR = 0.025


class Predicted(Protocol):
    @property
    def reflectance(self) -> Array: ...


class Predictor(Protocol):
    def predict(self, samples: Samples) -> Predicted: ...


def colour_groups(reflectance: Array) -> Indices:
    """A label from 0 up for each spectrum, shared by those that are one colour read again."""
    power = (reflectance**2).mean(axis=1)
    apart = power[:, None] + power - 2 * reflectance @ reflectance.T / reflectance.shape[1]
    same = apart <= (_SAME_COLOUR * (np.sqrt(np.minimum.outer(power, power)) + 0.03)) ** 2
    labels = np.full(len(reflectance), -1)
    for row in range(len(labels)):
        if labels[row] < 0:
            labels[same[row] & (labels < 0)] = row
    return np.unique(labels, return_inverse=True)[1]


def folds(pairs: Pairs, count: int = 10, seed: int = 0) -> Indices:
    """A fold for each sample. There are fewer than `count` folds if there are fewer colours."""
    groups = colour_groups(pairs.reflectance)
    if not groups.any():
        raise InputError("Validation needs samples of different colours, and these are all one.")
    return np.random.default_rng(seed).permutation(groups.max() + 1)[groups] % count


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
