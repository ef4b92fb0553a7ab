"""What changed between two versions of a profile."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from profiles.store import Store, Version
from station.calibration.stored import chart_pairs
from station.errors import InputError
from station.spectra.metrics import delta_e
from station.spectra.types import Array


@dataclass(frozen=True)
class Change:
    field: str  # such as "optics.aperture"
    old: Any
    new: Any


@dataclass(frozen=True)
class Spread:
    mean: float
    max: float


@dataclass(frozen=True)
class ProfileChanges:
    old: str
    new: str
    changes: list[Change]
    # How far the training patches' reference spectra differ; None unless they are as many.
    reference_delta_e: Spread | None
    # For each lamp in both: the median change of the patches' red, green and blue responses.
    response_percent: dict[str, list[float]]


def changes_between(store: Store, old: Version, new: Version) -> ProfileChanges:
    before, after = (dict(flattened(asdict(v.identity) | v.details)) for v in (old, new))
    changes = [
        Change(field, before.get(field), after.get(field))
        for field in before | after
        if before.get(field) != after.get(field)
    ]
    (old_spectra, was), (new_spectra, now) = _training(store, old), _training(store, new)
    if not len(old_spectra) or old_spectra.shape != new_spectra.shape:
        return ProfileChanges(old.id, new.id, changes, None, {})
    moved = delta_e(old_spectra, new_spectra)
    drift = {
        lamp: (100 * np.median(now[lamp] / np.maximum(was[lamp], 1e-9) - 1, axis=0)).tolist()
        for lamp in was
        if lamp in now
    }
    spread = Spread(float(moved.mean()), float(moved.max()))
    return ProfileChanges(old.id, new.id, changes, spread, drift)


def flattened(details: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Nested values by dotted names."""
    for key, value in details.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _training(store: Store, version: Version) -> tuple[Array, dict[str, Array]]:
    """The patches' spectra, and their responses by lamp. An imported version may lack them."""
    try:
        pairs = chart_pairs(store, version)
    except InputError:
        return np.empty(0), {}
    return pairs.reflectance, {lamp: pairs.under([lamp]).responses for lamp in pairs.lamps}
