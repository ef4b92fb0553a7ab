"""Responses of every plausible surface, for the exact estimator to be asked about."""

import numpy as np

from station.estimation.sensitivities import Sensitivities, noise_scale
from station.estimation.smoothness import smooth_covariance
from station.spectra.types import WAVELENGTHS, Array

_LAMP_GAIN, _CHANNEL_GAIN = 0.003, 0.001
_BRIGHTEST = 1.8  # times the surface's own level, as on the lit side of a thread


def plausible_responses(
    camera: Sensitivities, known: Array, count: int, gain_noise: float
) -> Array:
    """`gain_noise` is the relative standard deviation of each frame's gain."""
    random = np.random.default_rng(0)
    spectra = np.vstack([_variations(known, count * 2 // 3, random), _dyed(count // 3, random)])
    levels = camera.responses(spectra) / camera.white
    rows, channels = levels.shape
    misfits = random.multivariate_normal(np.zeros(channels), camera.scatter, rows)
    levels += noise_scale(levels) * misfits * np.minimum(levels / 0.05, 1)
    lamps = random.normal(0, np.hypot(_LAMP_GAIN, gain_noise), (rows, channels // 3))
    levels *= 1 + lamps.repeat(3, axis=1) + random.normal(0, _CHANNEL_GAIN, levels.shape)
    # Some lie in shadow or in a highlight.
    levels[::6] *= _BRIGHTEST * random.random((len(levels[::6]), 1)) ** 2
    responses: Array = levels * camera.white
    return responses


def _variations(known: Array, count: int, random: np.random.Generator) -> Array:
    """Mixtures of the known spectra, carried on beyond them and bent."""
    share = np.clip(known / (1.1 * max(known.max(), 1)), 0.003, None)
    first, second = random.choice(np.log(share / (1 - share)), (2, count))
    bend = random.multivariate_normal(np.zeros(len(WAVELENGTHS)), smooth_covariance(45), count)
    logits = first + random.random((count, 1)) ** 2 * (
        random.normal(0.15, 0.35, (count, 1)) * (second - first) + 0.7 * bend
    )
    logits += random.normal(0, 0.3, (count, 1))
    spectra: Array = 1.1 * max(known.max(), 1) / (1 + np.exp(-logits))
    return spectra


def _dyed(count: int, random: np.random.Generator) -> Array:
    """Three absorption bands on a white ground, by Kubelka and Munk."""
    shape = (3, count, 1)
    offsets = WAVELENGTHS - random.uniform(390, 680, shape)
    # A dye's band is steeper towards the red.
    widths = random.uniform(22, 50, shape) * np.where(offsets < 0, random.uniform(1, 2, shape), 0.8)
    depth = np.exp(random.uniform(-2.5, 3.3, (count, 1)))
    bands = random.random(shape) ** 2 * np.exp(-0.5 * (offsets / widths) ** 2)
    absorption = 0.01 + depth * (bands.sum(axis=0) + 0.1 * random.random((count, 1)) ** 3)
    spectra: Array = 1 + absorption - np.sqrt(absorption * (absorption + 2))
    return spectra
