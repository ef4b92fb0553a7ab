"""The five comparison methods that fit each sample from its nearest training samples."""

from collections.abc import Iterator

import numpy as np

from station.estimation.distances import distances
from station.spectra.colorimetry import weights, white_point, xyz_to_lab
from station.spectra.types import Array
from station.studies.global_methods import ols
from station.studies.regression import (
    NO_RIDGE,
    closeness,
    expansions,
    keep_nearest,
    neighbourhoods,
    regress_locally,
)

_NEIGHBOURS = (80, 40, 20, 10)


def sr_lla(known: Array, spectra: Array, query: Array) -> Iterator[Array]:
    """The blend of neighbours that rebuilds the responses, applied to their spectra (Li et al.)."""
    for near in neighbourhoods(distances(query, known), (30, 20, 14, 10, 6)):
        offsets = known[near] - query[:, None]
        gram = offsets @ offsets.mT
        spread = np.trace(gram, axis1=1, axis2=2)[:, None, None] + NO_RIDGE
        for ridge in (1e-2, 1e-3, 1e-4, 1e-5):
            steadied = gram + ridge * spread * np.eye(near.shape[1])
            blend = np.linalg.solve(steadied, np.ones(near.shape[1]))
            yield _blended(blend / blend.sum(axis=1, keepdims=True), spectra[near])


def kernel(known: Array, spectra: Array, query: Array) -> Iterator[Array]:
    """Ridge regression with a Gaussian kernel, among neighbours (Heikkinen et al. 2008)."""
    apart, among = distances(query, known), distances(known, known)
    mean, spread = spectra.mean(axis=0), among.mean() + NO_RIDGE
    for width in (4 * spread, 2 * spread, spread):
        towards, between = (np.exp(-0.5 * (each / width) ** 2) for each in (apart, among))
        for near in neighbourhoods(apart, (40, 20)):
            gram = between[near[:, :, None], near[:, None, :]]
            pull = np.take_along_axis(towards, near, axis=1)[..., None]
            for ridge in (1e-2, 1e-3, 1e-4, 1e-5, 1e-6):
                blend = np.linalg.solve(gram + ridge * np.eye(near.shape[1]), pull)[..., 0]
                yield mean + _blended(blend, spectra[near] - mean)


def zhang(known: Array, spectra: Array, query: Array) -> Iterator[Array]:
    """Responses to XYZ under three illuminants, then XYZ to spectra locally (Zhang et al.)."""
    measured = spectra @ np.hstack([weights(name, 2) for name in ("D65", "A", "F11")])
    for predicted in ols(known, measured, query):
        apart = distances(*(xyz_to_lab(xyz[:, :3], white_point()) for xyz in (predicted, measured)))
        for near in keep_nearest(np.ones_like(apart), apart, _NEIGHBOURS):
            for ridge in (1e-4, 1e-6):
                yield regress_locally(measured, spectra, predicted, near, ridge)


def o_ae(known: Array, spectra: Array, query: Array) -> Iterator[Array]:
    """Wiener estimation from the weighted statistics of neighbours (Shen and Xin)."""
    design = np.column_stack([spectra, np.ones(len(spectra))])
    noiseless = design @ np.linalg.lstsq(design, known, rcond=1e-3)[0]
    noise = np.cov(known - noiseless, rowvar=False, bias=True) + NO_RIDGE * np.eye(known.shape[1])
    apart = distances(query, known)
    for near in keep_nearest(closeness(apart) ** 2, apart, _NEIGHBOURS):
        for share in (10, 1, 0.1, 0.01):
            # Wiener's filter is the regression on noiseless responses, with noise as the ridge.
            yield regress_locally(noiseless, spectra, query, near, share * noise)


def liang(known: Array, spectra: Array, query: Array) -> Iterator[Array]:
    """Polynomial regression among neighbours, weighted by inverse distance (Liang and Wan)."""
    apart = distances(query, known)
    for terms, asked in expansions(known, query):
        for near in keep_nearest(closeness(apart) ** 2, apart, _NEIGHBOURS):
            yield regress_locally(terms, spectra, asked, near)


def _blended(blend: Array, spectra: Array) -> Array:
    estimate: Array = (blend[:, None] @ spectra)[:, 0]
    return estimate
