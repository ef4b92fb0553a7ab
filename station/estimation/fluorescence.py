"""Telling a sample with optical brightener, which turns ultraviolet into blue."""

import numpy as np

from station.estimation.inversion import Posterior
from station.spectra.types import WAVELENGTHS, Array, Mask

_EMISSION = np.exp(-0.5 * ((WAVELENGTHS - 440) / 22) ** 2)
_BLUE = (WAVELENGTHS >= 420) & (WAVELENGTHS <= 470)
_WHITEST = 0.95  # no unbrightened cloth or paper reflects more blue
_LEAST_GLOW = 0.05
_STANDARD_ERRORS = 4


def too_blue(reflectance: Array) -> Mask:
    """More blue comes back than can be reflected, and more than of other light."""
    blue, rest = reflectance[:, _BLUE].max(axis=1), reflectance[:, WAVELENGTHS >= 520].mean(axis=1)
    glowing: Mask = (blue > _WHITEST) & (blue > rest + _LEAST_GLOW)
    return glowing


def lamps_disagree(posterior: Posterior, matrix: Array) -> Mask:
    """Some lamp shows a blue glow that the others do not: lamps differ in their ultraviolet."""
    lamps = matrix.shape[1] // 3
    if lamps == 1:
        return np.zeros(len(posterior.reflectance), dtype=bool)
    alone = np.repeat(np.eye(lamps), 3, axis=0)
    glows = (posterior.compression * (_EMISSION @ matrix))[:, :, None] * alone
    weighted = posterior.precision @ glows
    information = (weighted * glows).sum(axis=1)
    amount = np.einsum("mcl,mc->ml", weighted, posterior.innovation) / information
    found: Mask = (amount > _LEAST_GLOW) & (amount * np.sqrt(information) > _STANDARD_ERRORS)
    return found.any(axis=1)
