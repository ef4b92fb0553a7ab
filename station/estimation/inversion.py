"""The most probable spectrum for given responses, under a locally weighted prior."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from station.estimation.batches import batches
from station.estimation.prior import BANDS, Prior
from station.estimation.sensitivities import Sensitivities, noise_scale
from station.spectra.types import Array

_KNEE = 0.05  # responses are compared as logs above this fraction of white, and linearly below
_TAILS = 4  # degrees of freedom of the Student's t around each cell
_OVERSHOOT = 0.05  # outshining the brightest spectrum by this much is one standard score
_LONGEST_STEP = 3.0


@dataclass(frozen=True, eq=False)
class Posterior:
    """A solution with the linear model about it, in compressed responses and logits."""

    reflectance: Array  # (m, 31)
    slope: Array  # (m, 31): of reflectance against its logit
    covariance: Array  # (m, 31, 31): of the local prior
    jacobian: Array  # (m, 31, channels)
    compression: Array  # (m, channels): the slope of compressed responses against plain ones
    innovation: Array  # (m, channels): what the prior's mean leaves unexplained
    spread: Array  # (m, channels, channels): the innovation's expected covariance
    surprise: Array  # (m,): mean squared standard score of the responses, from the nearest cells

    @cached_property
    def precision(self) -> Array:
        return np.linalg.inv(self.spread)


@dataclass(frozen=True, eq=False)
class Inversion:
    camera: Sensitivities
    prior: Prior
    gain_covariance: Array  # (channels, channels): of relative gains that the chart does not show

    def with_gain_error(self, covariance: Array) -> Self:
        return replace(self, gain_covariance=self.gain_covariance + covariance)

    def reflectance(self, responses: Array) -> Array:
        return np.concatenate([posterior.reflectance for posterior in self.posteriors(responses)])

    def posteriors(self, responses: Array) -> Iterator[Posterior]:
        return map(self.solve, batches(responses, 2 * BANDS**2))

    def solve(self, responses: Array) -> Posterior:
        signal = np.maximum(responses / self.camera.white - self.camera.flare, 0)
        # What outshines white is solved at the level of white, so that there is no upper limit.
        level = (signal / self.camera.matrix.sum(axis=0)).max(axis=1, keepdims=True)
        excess = np.maximum(level / self.prior.brightest, 1)
        signal = signal / excess
        seen, noise = _compress(signal), self._noise(signal)

        # First weigh the cells by how well they explain the responses, then by how near they lie
        # to the spectrum that this gives.
        shares, surprise = self._explain(seen)
        moments = shares @ self.prior.neighbourhoods
        logits = moments[:, :BANDS]
        for refined in (False, True):
            if refined:
                moments = (moments + self.prior.near(logits)) / 2
            mean, covariance = self.prior.gaussian(moments)
            for _ in range(2):  # Gauss-Newton
                expected, jacobian = self._linearise(logits)
                innovation = seen - expected + ((logits - mean)[:, None] @ jacobian)[:, 0]
                cross = covariance @ jacobian
                spread = jacobian.mT @ cross + noise
                pull = np.linalg.solve(spread, innovation[..., None])
                step = mean + (cross @ pull)[..., 0] - logits
                # Damped, or responses that no reflectance gives would throw it about.
                length = (step * step).mean(axis=1, keepdims=True) / _LONGEST_STEP**2
                logits = logits + step / np.sqrt(1 + length)
        reflectance = self.prior.reflectance(logits)
        return Posterior(
            reflectance=excess * reflectance,
            slope=excess * self.prior.slope(reflectance),
            covariance=covariance,
            jacobian=jacobian,
            compression=_compression_slope(signal) / excess,
            innovation=innovation,
            spread=spread,
            surprise=surprise + ((excess[:, 0] - 1) / _OVERSHOOT) ** 2,
        )

    def _linearise(self, logits: Array) -> tuple[Array, Array]:
        reflectance = self.prior.reflectance(logits)
        signal = reflectance @ self.camera.matrix
        jacobian = self.prior.slope(reflectance)[:, :, None] * self.camera.matrix
        jacobian *= _compression_slope(signal)[:, None]
        return _compress(signal), jacobian

    def _noise(self, signal: Array) -> Array:
        level, slope = signal + self.camera.flare, _compression_slope(signal)
        scatter = _outer(noise_scale(level) * slope) * self.camera.scatter
        return scatter + _outer(level * slope) * self.gain_covariance

    def _explain(self, seen: Array) -> tuple[Array, Array]:
        """Each cell's share of the probability of these responses, and their surprise."""
        quadratic, linear, constant, log_weights = self._expectations
        channels = seen.shape[1]
        scores = _outer(seen).reshape(-1, channels**2) @ quadratic + seen @ linear + constant
        odds = log_weights - (_TAILS + channels) / 2 * np.log(_TAILS + scores)
        shares = np.exp(odds - odds.max(axis=1, keepdims=True))
        shares /= shares.sum(axis=1, keepdims=True)
        return shares, (shares * scores).sum(axis=1) / channels

    @cached_property
    def _expectations(self) -> tuple[Array, Array, Array, Array]:
        """Each cell's squared Mahalanobis distance as a polynomial in responses, and log weight."""
        mean, covariance = self.prior.gaussian(self.prior.neighbourhoods)
        expected, jacobian = self._linearise(mean)
        spread = jacobian.mT @ covariance @ jacobian + self._noise(_KNEE * np.sinh(expected))
        precision = np.linalg.inv(spread)
        pull = (precision @ expected[..., None])[..., 0]
        log_weights = np.log(self.prior.weights) - np.linalg.slogdet(spread)[1] / 2
        quadratic = precision.reshape(len(mean), -1).T
        return quadratic, -2 * pull.T, (pull * expected).sum(axis=1), log_weights


def _compress(signal: Array) -> Array:
    return np.arcsinh(signal / _KNEE)


def _compression_slope(signal: Array) -> Array:
    return 1 / np.sqrt(signal * signal + _KNEE**2)


def _outer(rows: Array) -> Array:
    return rows[:, :, None] * rows[:, None]
