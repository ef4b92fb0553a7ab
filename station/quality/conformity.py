"""The probability that a batch is within tolerance, as in JCGM 106, and the outcome it gives."""

from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from station.config.limits import FIXED
from station.quality.tolerance import LabStandard, Tolerance
from station.spectra.types import WAVELENGTHS, Array

_DRAWS, _FIRST_DRAWS = 2048, 256
_SHOWN = 0.9  # the share of draws that the margin covers

Decision = Literal["pass", "marginal", "fail"]


class Conformity(NamedTuple):
    delta_e: float  # in the tolerance's formula, as is the margin
    margin: float  # the true difference lies within this of `delta_e` nine times in ten
    probability: float  # that the true difference is within tolerance

    @property
    def outcome(self) -> Decision:
        if self.probability >= FIXED.confidence:
            return "pass"
        return "fail" if self.probability <= 1 - FIXED.confidence else "marginal"


def conformity(
    tolerance: Tolerance,
    standard: Array | LabStandard,
    batch: Array,
    covariance: Array | None = None,
) -> Conformity:
    """For one batch's spectrum, whose error against the standard's has this (31, 31) covariance.

    With no covariance the batch is taken as exact, as an instrument's reading is. The same inputs
    always give the same result.
    """
    tolerance, standard_lab = tolerance.applied_to(standard)
    delta_e = float(tolerance.delta_e(standard_lab, tolerance.lab(batch)))
    if covariance is None:
        return Conformity(delta_e, 0.0, float(tolerance.accepts(standard, batch[None])[0]))
    for count in _FIRST_DRAWS, _DRAWS:
        draws = drawn_spectra(batch, covariance, count)
        accepted = tolerance.accepts(standard, draws)
        distances = tolerance.delta_e(standard_lab, tolerance.lab(draws))
        margin = float(np.quantile(np.abs(distances - delta_e), _SHOWN))
        if accepted.all() or (not accepted.any() and delta_e > tolerance.limit + 2 * margin):
            break
    weights = _likelihood_of_lots(distances / tolerance.limit)
    probability = float(weights @ accepted / weights.sum())
    if tolerance.accepts(standard, batch[None])[0]:
        # However vague a reading is, it cannot fail a batch that it finds within tolerance.
        probability = max(probability, 2 * (1 - FIXED.confidence))
    return Conformity(delta_e, margin, probability)


def _likelihood_of_lots(limits: Array) -> Array:
    """The prior: lots are dyed to match, so beyond the limit each tenfold distance is as likely.

    Were every colour as likely as any other, a vague reading would fail even a perfect batch, since
    there are so many more colours outside the tolerance than inside.
    """
    density: Array = (0.5 + limits**2) ** -1.5
    return density


@cache
def _normal_draws() -> Array:
    """Each draw is followed by its negative, which halves the noise of sampling."""
    half = np.random.default_rng(0).standard_normal((_DRAWS // 2, len(WAVELENGTHS)))
    half = half @ np.linalg.inv(np.linalg.cholesky(half.T @ half / len(half))).T
    return np.stack([half, -half], axis=1).reshape(_DRAWS, -1)


def drawn_spectra(batch: Array, covariance: Array, count: int = _FIRST_DRAWS) -> Array:
    """Spectra that the batch may truly have. The same inputs always give the same ones."""
    variances, axes = np.linalg.eigh(covariance)
    # The symmetric root changes smoothly with the covariance, and so does the result.
    root = axes * np.sqrt(variances.clip(0)) @ axes.T
    draws: Array = batch + _normal_draws()[:count] @ root
    return draws
