"""The forward model: the responses that a reflectance gives, and how they scatter.

Sensitivities, flare, uneven light and noise are one Bayesian regression over all channels. The
channels' errors are nearly the same error, so their differences are known far better than each.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from station.errors import InputError
from station.estimation.smoothness import smooth_covariance
from station.spectra.samples import Pairs
from station.spectra.types import Array, Indices

_ROUNDS = 4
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


def noise_scale(levels: Array) -> Array:
    return np.abs(levels) + _DARK_NOISE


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
    variances, shapes = np.linalg.eigh(smooth_covariance(30))
    shapes = (shapes * np.sqrt(variances))[:, -_SHAPES:]
    contrasts, kinds = _contrasts(len(pairs.lamps))
    groups = np.unique(kinds[:, None] + len(_TILTS) * degrees, return_inverse=True)[1]

    even = pairs.responses / white
    field = np.zeros((len(degrees), channels))
    field_variance = (_TILTS[kinds, None] * 0.4 ** (degrees - 1)) ** 2
    envelope = np.full((channels, len(shapes)), 1 / len(shapes))
    shape_variance = 1.0
    scatter = 0.01**2 * np.eye(channels)
    trust = np.ones((count, 1))
    for _ in range(_ROUNDS):
        # Each channel's unknowns are its shapes, its flare and its field, linearised about `even`.
        curves = envelope[:, :, None] * shapes
        weight = trust / noise_scale(even)
        columns = (
            pairs.reflectance @ curves,
            np.ones((channels, count, 1)),
            even.T[..., None] * terms,
        )
        design = np.concatenate(columns, axis=2) * weight.T[..., None]
        target = even * (1 + terms @ field) * weight
        own = np.eye(channels)[None]
        precision = np.concatenate(
            [
                np.repeat(own / shape_variance, _SHAPES, axis=0),
                own / _FLARE**2,
                (contrasts / field_variance.T[:, None]) @ contrasts.T,
            ]
        )
        mean, covariance, misfits = _regress(design, target, scatter, precision)
        matrix = np.einsum("cbs,cs->bc", curves, mean[:, :_SHAPES])
        field = mean[:, _SHAPES + 1 :].T
        even = pairs.responses / white / np.exp(terms @ field)

        # MacKay's updates take each prior variance to its greatest marginal likelihood, which
        # removes the parts of the field that the chart does not show.
        known = 1 - np.einsum("scc->s", covariance[:_SHAPES]) / channels / shape_variance
        shape_variance = (mean[:, :_SHAPES] ** 2).sum() / (channels * known.sum())
        doubt = np.einsum("ck,tcd,dk->kt", contrasts, covariance[_SHAPES + 1 :], contrasts)
        power = np.bincount(groups.ravel(), ((field @ contrasts).T ** 2).ravel())
        known = np.bincount(groups.ravel(), (1 - doubt / field_variance).ravel())
        field_variance = (power / np.maximum(known, 1e-9))[groups] + 1e-10
        # A sensitivity may vary only where it is positive, which holds its tails at zero.
        envelope = np.maximum(matrix.T, 1e-9) @ smooth_covariance(15)
        envelope = envelope / envelope.max(axis=1, keepdims=True) + 0.02
        envelope /= envelope.sum(axis=1, keepdims=True)

        scatter = misfits.T @ misfits / count
        scatter += np.diag(2 / count * scatter.diagonal() + _LEAST_NOISE**2)
        own_share = (np.linalg.solve(scatter, misfits.T).T * misfits).sum(
            axis=1, keepdims=True
        ) / count
        # Student's t: a dirty or misread patch loses its say.
        misfits /= trust
        surprise = count * own_share / trust**2
        trust = np.sqrt(4 / (3 + surprise / max(np.median(surprise), 0.1)))
    # The scatter fits the misfits that it was made from better than it will fit new ones.
    misfits /= np.sqrt(1 - own_share)
    return JointFit(Sensitivities(white, matrix, mean[:, _SHAPES], scatter), field, misfits)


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


def _contrasts(lamps: int) -> tuple[Array, Indices]:
    """Orthonormal combinations of the channels, and the index in _TILTS of each one's kind."""
    by_lamp, by_colour = (np.linalg.qr(np.tri(size))[0] for size in (lamps, 3))
    lamp, colour = np.divmod(np.arange(3 * lamps), 3)
    return np.kron(by_lamp, by_colour), 2 * (lamp > 0) + (colour > 0)


def _regress(
    design: Array, target: Array, noise: Array, precision: Array
) -> tuple[Array, Array, Array]:
    """Regress each channel on its own design (channels, samples, unknowns), with shared noise.

    `precision` is each unknown's prior across channels. Returns the mean (channels, unknowns),
    each unknown's covariance across channels, and each sample's misfit when it is left out.
    """
    channels, count, size = design.shape
    inverse_noise = np.linalg.inv(noise)
    flat = design.transpose(1, 0, 2).reshape(count, -1)
    normal = (flat.T @ flat).reshape(channels, size, channels, size)
    normal *= inverse_noise[:, None, :, None]
    normal[:, np.arange(size), :, np.arange(size)] += precision
    covariance = np.linalg.inv(normal.reshape(channels * size, -1))
    pull = np.einsum("cnu,nc->cu", design, target @ inverse_noise)
    mean = (covariance @ pull.ravel()).reshape(channels, size)
    spread = (design @ covariance.reshape(channels, size, -1)).reshape(channels, count, -1, size)
    leverage = np.einsum("cndu,dnu->ncd", spread, design) @ inverse_noise
    residuals = target - np.einsum("cnu,cu->nc", design, mean)
    misfits = np.linalg.solve(np.eye(channels) - leverage, residuals[..., None])[..., 0]
    return mean, np.einsum("cudu->ucd", covariance.reshape(normal.shape)), misfits
