"""Bayesian linear regression of several channels whose errors are correlated."""

from typing import NamedTuple

import numpy as np

from station.spectra.types import Array, Indices


class Regression(NamedTuple):
    mean: Array  # (channels, unknowns)
    covariance: Array  # (channels, unknowns, channels, unknowns)
    misfits: Array  # (samples, channels): of each sample, had it and its copies been left out

    def across_channels(self) -> Array:
        """Each unknown's own covariance, as (unknowns, channels, channels)."""
        own: Array = np.einsum("cudu->ucd", self.covariance)
        return own

    def likely_errors(self, count: int) -> Array:
        """Draws of how far the mean may be off, as (count, channels, unknowns)."""
        root = np.linalg.cholesky(self.covariance.reshape(self.mean.size, -1))
        draws = np.random.default_rng(0).standard_normal((count, self.mean.size)) @ root.T
        return draws.reshape(count, *self.mean.shape)


def regress(
    design: Array, target: Array, noise: Array, precision: Array, copies: Indices
) -> Regression:
    """Each channel has its own design, as (channels, samples, unknowns).

    `noise` is the covariance of a sample's errors, and `precision` each unknown's prior across
    the channels. Samples with the same label in `copies` count as one between them.
    """
    channels, count, size = design.shape
    share = 1 / np.sqrt(np.bincount(copies)[copies, None])
    design, inverse_noise = design * share, np.linalg.inv(noise)
    by_sample = design.transpose(1, 0, 2).copy()
    flat = by_sample.reshape(count, -1)
    normal = (flat.T @ flat).reshape(channels, size, channels, size)
    normal *= inverse_noise[:, None, :, None]
    normal[:, np.arange(size), :, np.arange(size)] += precision
    covariance = np.asarray(np.linalg.inv(normal.reshape(channels * size, -1)), float)
    pull = np.einsum("cnu,nc->cu", design, share * target @ inverse_noise)
    mean = (covariance @ pull.ravel()).reshape(channels, size)

    # The covariance of each sample's fitted values is symmetric, so half of it is worked out.
    fitted, blocks = np.empty((count, channels, channels)), covariance.reshape(channels, size, -1)
    for c, rows in enumerate(design):
        spread = (rows @ blocks[c, :, c * size :]).reshape(count, -1, size)
        fitted[:, c, c:] = fitted[:, c:, c] = np.vecdot(spread, by_sample[:, c:])
    own = (fitted.reshape(-1, channels) @ inverse_noise).reshape(count, -1)
    summed = [np.bincount(copies, each) for each in own.T]
    leverage = np.transpose(summed).reshape(-1, channels, channels)
    residuals = target - np.einsum("cnu,cu->nc", design, mean) / share
    misfits = np.linalg.solve(np.eye(channels) - leverage[copies], residuals[..., None])[..., 0]
    return Regression(mean, covariance.reshape(normal.shape), misfits)
