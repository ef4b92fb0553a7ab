"""The forward model: the responses that a reflectance gives, and how they scatter.

Sensitivities, flare, uneven light and noise are one Bayesian regression over all channels. The
channels' errors are nearly the same error, so their differences are known far better than each.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from station.errors import InputError
from station.estimation.channel_regression import Regression, regress
from station.estimation.smoothness import smooth_covariance
from station.spectra.samples import Pairs
from station.spectra.types import Array, Indices

_ROUNDS = 4
_DRAWS = 64
_SHAPES = 20  # smooth curves that make up one sensitivity
_FLARE = 0.1  # prior sd, as a fraction of white
_DARK_NOISE = 0.3  # noise grows as the response plus this fraction of white
_LEAST_NOISE = 1e-4
# Prior sd of the tilt of the light: in common, by colour, by lamp, and by both.
_TILTS = np.array([0.15, 0.05, 0.02, 0.01])


@dataclass(frozen=True, eq=False)
class Sensitivities:
    """Inside, responses are in units of `white`, so that they compare with reflectance."""

    white: Array  # (channels,)
    matrix: Array  # (31, channels): lamp × camera
    flare: Array  # (channels,); negative where the reference counts gloss that the camera misses
    scatter: Array  # (channels, channels): covariance of misfits, each over its noise_scale

    def responses(self, reflectance: Array) -> Array:
        return self.white * (reflectance @ self.matrix + self.flare)


class JointFit(NamedTuple):
    camera: Sensitivities
    field: Array  # (terms, channels): coefficients of the log of the light
    misfits: Array  # (samples, channels): of each sample when left out, over its noise_scale
    regression: Regression
    curves: Array  # (channels, 31, shapes): of which the regression's first unknowns are amounts

    def model_errors(self, spectra: Array) -> Array:
        """For each spectrum, a draw of how wrong its fitted responses may be, in whites."""
        errors = self.regression.likely_errors(_DRAWS)
        matrices = np.einsum("cbs,dcs->dbc", self.curves, errors[..., :_SHAPES])
        drawn = np.empty((len(spectra), len(self.curves)))
        for draw, matrix in enumerate(matrices):
            drawn[draw::_DRAWS] = spectra[draw::_DRAWS] @ matrix + errors[draw, :, _SHAPES]
        return drawn


def noise_scale(levels: Array) -> Array:
    return np.abs(levels) + _DARK_NOISE


def same_lamp(channels: int) -> Array:
    """1 where two channels are of one frame, and 0 elsewhere."""
    lamp = np.arange(channels) // 3
    return np.equal.outer(lamp, lamp).astype(float)


def fit_sensitivities(pairs: Pairs) -> Sensitivities:
    """For evenly lit pairs."""
    return fit_jointly(pairs).camera


def fit_jointly(
    pairs: Pairs, terms: Array | None = None, degrees: Indices | None = None
) -> JointFit:
    """`terms` are polynomials in each sample's position, of these `degrees`."""
    if terms is None or degrees is None:
        terms, degrees = np.empty((len(pairs), 0)), np.empty(0, dtype=np.intp)
    white = _white(pairs)
    count, channels = pairs.responses.shape
    copies = np.unique(np.hstack([pairs.reflectance, terms.round(1)]), axis=0, return_inverse=True)[
        1
    ]
    priors = _Priors(len(pairs.lamps), degrees)
    even, field = pairs.responses / white, np.zeros((len(degrees), channels))
    scatter, trust = 0.01**2 * np.eye(channels), np.ones((count, 1))
    for _ in range(_ROUNDS):
        # A channel's unknowns are its curves, its flare and its field, linearised about `even`.
        curves, weight = priors.curves, trust / noise_scale(even)
        constant = np.ones((channels, count, 1))
        columns = pairs.reflectance @ curves, constant, even.T[..., None] * terms
        design = np.concatenate(columns, axis=2) * weight.T[..., None]
        target = even * (1 + terms @ field) * weight
        fitted = regress(design, target, scatter, priors.precision(), copies)
        matrix = np.einsum("cbs,cs->bc", curves, fitted.mean[:, :_SHAPES])
        flare, field = fitted.mean[:, _SHAPES], fitted.mean[:, _SHAPES + 1 :].T
        even = pairs.responses / white / np.exp(terms @ field)
        priors.learn(fitted, matrix)

        scatter = fitted.misfits.T @ fitted.misfits / count
        scatter += np.diag(2 / count * scatter.diagonal() + _LEAST_NOISE**2)
        scores = (fitted.misfits @ np.linalg.inv(scatter) * fitted.misfits).sum(axis=1)[:, None]
        # The scatter suits the misfits that it was made from better than it will suit new ones.
        misfits = fitted.misfits / trust / np.sqrt(1 - scores / count)
        # Student's t: a dirty or misread patch loses its say.
        scores /= trust**2
        trust = np.sqrt(4 / (3 + scores / max(np.median(scores), 0.1)))
    return JointFit(Sensitivities(white, matrix, flare, scatter), field, misfits, fitted, curves)


class _Priors:
    """What is expected of the unknowns. Each round of the fit refines it."""

    def __init__(self, lamps: int, degrees: Indices) -> None:
        variances, shapes = np.linalg.eigh(smooth_covariance(30))
        self._shapes = (shapes * np.sqrt(variances))[:, -_SHAPES:]
        self.curves = np.tile(self._shapes / len(shapes), (3 * lamps, 1, 1))
        self._curve_variance = 1.0
        # Orthonormal combinations of the channels: their mean, then differences between them.
        self._contrasts = np.kron(*(np.linalg.qr(np.tri(size))[0] for size in (lamps, 3)))
        lamp, colour = np.divmod(np.arange(3 * lamps), 3)
        kinds = 2 * (lamp > 0) + (colour > 0)
        self._field_variance = (_TILTS[kinds] * 0.4 ** (degrees[:, None] - 1)) ** 2
        self._field_groups = kinds + len(_TILTS) * degrees[:, None]  # each shares one variance

    def precision(self) -> Array:
        own = np.array([1 / self._curve_variance] * _SHAPES + [1 / _FLARE**2])
        field = (self._contrasts / self._field_variance[:, None]) @ self._contrasts.T
        return np.concatenate([own[:, None, None] * np.eye(len(self._contrasts)), field])

    def learn(self, fitted: Regression, matrix: Array) -> None:
        """MacKay's updates, towards the variances of greatest marginal likelihood.

        They remove the parts of the field that the chart does not show.
        """
        doubt = np.einsum("scc->sc", fitted.across_channels()[:_SHAPES])
        settled = (1 - doubt / self._curve_variance).sum()
        self._curve_variance = (fitted.mean[:, :_SHAPES] ** 2).sum() / settled

        contrasts, groups = self._contrasts, self._field_groups
        field = fitted.mean[:, _SHAPES + 1 :].T @ contrasts
        doubt = np.einsum(
            "ck,tcd,dk->tk", contrasts, fitted.across_channels()[_SHAPES + 1 :], contrasts
        )
        settled = np.bincount(groups.ravel(), (1 - doubt / self._field_variance).ravel())
        power = np.bincount(groups.ravel(), field.ravel() ** 2)
        self._field_variance = (power / np.maximum(settled, 1e-9))[groups] + 1e-10

        # A sensitivity may vary only where it is positive, which holds its tails at zero.
        envelope = np.maximum(matrix.T, 1e-9) @ smooth_covariance(15)
        envelope = envelope / envelope.max(axis=1, keepdims=True) + 0.02
        self.curves = (envelope / envelope.sum(axis=1, keepdims=True))[:, :, None] * self._shapes


def _white(pairs: Pairs) -> Array:
    """About what a perfect white would give in each channel."""
    levels = pairs.responses.mean(axis=0)
    dead = (levels <= 0) | (np.ptp(pairs.responses, axis=0) <= 1e-6 * levels)
    for channel in np.flatnonzero(dead):
        raise InputError(
            f"Channel {'rgb'[channel % 3]} of lamp {pairs.lamps[channel // 3]} does not follow the "
            "samples' reflectance, being constant or dark: correct it, or leave that lamp out."
        )
    white: Array = levels / max(pairs.reflectance.mean(), 1e-3)
    return white
