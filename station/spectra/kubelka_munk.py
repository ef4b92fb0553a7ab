"""Kubelka and Munk's K/S of an opaque sample, which grows in step with its dye."""

import numpy as np

from station.spectra.types import Array

# K/S is infinite at zero reflectance, which noise on a deep black can reach.
_DARKEST = 0.001


def k_over_s(reflectance: Array) -> Array:
    """(1 − R)² / 2R. It is 0 where a fluorescent sample returns more light than a white."""
    bounded = np.clip(reflectance, _DARKEST, 1)
    return (1 - bounded) ** 2 / (2 * bounded)


def reflectance_of(ratio: Array) -> Array:
    """The reflectance that has this K/S."""
    return 1 / (1 + ratio + np.sqrt(ratio * (ratio + 2)))


def at_strength(reflectance: Array, factor: Array | float) -> Array:
    """The sample with its K/S multiplied by `factor`. What lies beyond K/S's range is kept."""
    beyond = reflectance - np.clip(reflectance, _DARKEST, 1)
    return reflectance_of(k_over_s(reflectance) * np.expand_dims(factor, -1)) + beyond
