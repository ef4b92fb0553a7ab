"""Refusing, by its cause, what cannot be fitted or estimated."""

import numpy as np

from station.errors import InputError
from station.estimation.prior import BANDS
from station.estimation.validation import colour_groups
from station.spectra.samples import Pairs, Samples
from station.spectra.types import Array

FEWEST_COLOURS = 6
_K_RANGE = 0.01, 100.0


def require_numbers(samples: Samples) -> None:
    for kind, values in ("response", samples.responses), ("position", samples.positions):
        if values is not None:
            _require_finite(samples, kind, values)


def require_pairs(pairs: Pairs) -> None:
    require_numbers(pairs)
    _require_finite(pairs, "reflectance", pairs.reflectance)


def require_trainable(pairs: Pairs, k: float | None, library: Array | None) -> None:
    require_pairs(pairs)
    # The first rows nearly always show enough, and comparing thousands is slow.
    counts = (len(set(colour_groups(pairs.reflectance[:rows]))) for rows in (100, None))
    if (colours := next(counts)) < FEWEST_COLOURS and (colours := next(counts)) < FEWEST_COLOURS:
        raise InputError(
            f"Training needs at least {FEWEST_COLOURS} samples of different colours, and these "
            f"have {colours}: use a chart of 24 or more."
        )
    if k is not None and not _K_RANGE[0] <= k <= _K_RANGE[1]:
        raise InputError(
            f"k lies from {_K_RANGE[0]:g} to {_K_RANGE[1]:g}, and is usually near 0.2, not {k:g}."
        )
    if library is not None and (library.shape[1:] != (BANDS,) or not np.isfinite(library).all()):
        raise InputError("Each spectrum of a library needs all its values from 400 to 700 nm.")


def _require_finite(samples: Samples, kind: str, values: Array) -> None:
    for row in np.flatnonzero(~np.isfinite(values).all(axis=1)):
        raise InputError(f"A {kind} of '{samples.names[row]}' is missing: fill it in or remove it.")
