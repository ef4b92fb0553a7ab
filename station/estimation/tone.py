"""A power law between responses and light, for a camera or a table that is not quite linear."""

import numpy as np

from station.spectra.types import Array

_TOE = 0.01  # straight below this fraction of white, so that it is smooth through zero
_WHITE = np.arcsinh(1 / _TOE)


def straightened(levels: Array, power: float) -> Array:
    """Black and white stay where they are."""
    light: Array = np.sinh(power * np.arcsinh(levels / _TOE)) / np.sinh(power * _WHITE)
    return light


def bent(light: Array, power: float) -> Array:
    """The inverse of `straightened`."""
    levels: Array = _TOE * np.sinh(np.arcsinh(light * np.sinh(power * _WHITE)) / power)
    return levels


def change_with_log_power(light: Array, power: float) -> Array:
    """How `straightened` changes where it gives `light`."""
    white = power * _WHITE
    angle = np.arcsinh(light * np.sinh(white))
    change: Array = angle * np.cosh(angle) / np.sinh(white) - light * white / np.tanh(white)
    return change
