"""Holding a profile against new frames of its chart."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from station.errors import InputError
from station.estimation.polynomial import polynomial
from station.estimation.validation import cross_validate, folds
from station.spectra.metrics import delta_e
from station.spectra.samples import Pairs
from station.spectra.types import Array
from station.workflows.chart_shots import ChartFrame, ChartShots
from station.workflows.profile import Profile
from station.workflows.settings import Limits
from station.workflows.training import FOLDS, GAIN_NOISE, fit_like

# A new calibration takes in a lamp whose colour has moved this far. Beyond it, a person must look.
RECALIBRATED_TINT = 0.1


@dataclass(frozen=True)
class Comparison:
    """Mean ΔE of each on the same fresh frames, with the same patches left out."""

    active_id: str
    active: float
    candidate: float

    @property
    def worse(self) -> bool:
        return self.candidate > 1.1 * self.active + 0.03  # a margin for noise


@dataclass(frozen=True, eq=False)
class Drift:
    patches: tuple[str, ...]
    delta_e: Array

    @property
    def mean(self) -> float:
        return float(self.delta_e.mean())

    @property
    def max(self) -> float:
        return float(self.delta_e.max())

    def excess(self, limits: Limits) -> str | None:
        if self.mean <= limits.drift_mean and self.max <= limits.drift_max:
            return None
        return (
            f"ΔE {self.mean:.2f} on average and {self.max:.2f} at patch "
            f"{self.patches[self.delta_e.argmax()]} (the limits are {limits.drift_mean:g} and "
            f"{limits.drift_max:g})"
        )


def seen_by(profile: Profile, frames: Mapping[str, ChartFrame], *, lenient: bool = False) -> Pairs:
    """The chart's patches in these frames, corrected as this profile would correct them."""
    lamps = profile.lamps(list(frames))
    if len(frames[lamps[0]].rgb) != len(profile.pairs):
        raise InputError(f"The profile was made on chart {profile.details.chart}: use that one.")
    responses = []
    for lamp in lamps:
        profile.details.optics.require(frames[lamp].frame, "the profile")
        lighting = profile.lighting(lamp)
        if lenient:
            lighting = replace(lighting, most_tint=RECALIBRATED_TINT)
        seen = frames[lamp].responses(lighting.at_shutter(frames[lamp].frame.shutter))
        if lighting.tile is None:
            # The gain error of one frame is no drift, and the profile's uncertainty allows for it.
            gain = seen.sum() / profile.pairs.under([lamp]).responses.sum()
            seen /= np.clip(gain, 1 - 3 * GAIN_NOISE, 1 + 3 * GAIN_NOISE)
        responses.append(seen)
    return replace(profile.pairs.under(lamps), responses=np.hstack(responses))


def compare(active: Profile, candidate: Profile, shots: ChartShots) -> Comparison:
    """The active profile was trained on these very patches, so both are refitted fold by fold."""
    if active.details.reference.serial != candidate.details.reference.serial:
        raise InputError("The active profile was made on another chart.")
    labels = folds(candidate.pairs, FOLDS)

    def score(profile: Profile) -> float:
        fresh = seen_by(profile, shots.fresh, lenient=True)
        fit = partial(fit_like, profile.details)
        spectra = cross_validate(profile.pairs.under(fresh.lamps), fit, labels, fresh=fresh)
        return float(delta_e(spectra, candidate.pairs.reflectance).mean())

    return Comparison(active.id, score(active), score(candidate))


def drift(profile: Profile, now: Pairs) -> Drift:
    """How far the profile's readings of the chart have moved since it was made."""
    estimator, then = profile.estimator(now.lamps), profile.pairs.under(now.lamps)
    moved = delta_e(estimator.reflectance(now.responses), estimator.reflectance(then.responses))
    return Drift(now.names, moved)


def evenly_lit(profile: Profile, now: Pairs, cells: Array) -> Pairs:
    """The responses without whatever change varies smoothly across the chart, as light does."""
    then = profile.pairs.under(now.lamps).responses
    weight = then.mean(axis=1, keepdims=True)  # dark patches are noisy, and dirt lightens them
    change = np.log(np.maximum(now.responses, 1e-6) / np.maximum(then, 1e-6))
    terms = polynomial(cells, 2)
    field = terms @ np.linalg.lstsq(terms * weight, change * weight)[0]
    return replace(now, responses=now.responses / np.exp(field))


def drift_beyond_lamps(profile: Profile, now: Pairs) -> Drift:
    """The drift that no change in a lamp's colour explains: dirt, fading, a new unevenness.

    A lamp's change is nearly a 3×3 mix of its channels. With a tile the mix must keep white as it
    is, so that an even film of dirt on the chart is not taken for the lamp.
    """
    then = profile.pairs.under(now.lamps)
    undone = []
    for lamp in now.lamps:
        new, old = now.under([lamp]).responses, then.under([lamp]).responses
        terms = new[:, [0, 2]] - new[:, [1]] if profile.details.tile else new
        undone.append(new + terms @ np.linalg.lstsq(terms, old - new)[0])
    return drift(profile, replace(now, responses=np.hstack(undone)))
