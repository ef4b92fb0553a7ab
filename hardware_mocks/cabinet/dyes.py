"""Dyed cloth by single-constant Kubelka-Munk theory: the K/S of the dyes add to the cloth's."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from hardware_mocks.cabinet.bands import BANDS, VISIBLE, Array, bell, resample
from hardware_mocks.cabinet.limits import require_between
from hardware_mocks.cabinet.surfaces import Surface
from hardware_mocks.errors import require

# Each dye's absorption bands: height, peak, and the widths below and above it in nm.
_BANDS = {
    "lemon": [(1.0, 420, 45, 27)],
    "gold": [(1.0, 428, 50, 42)],
    "orange": [(0.9, 490, 42, 24), (0.45, 405, 45, 40)],
    "scarlet": [(0.8, 502, 38, 22), (0.42, 535, 17, 17), (0.3, 390, 40, 45)],
    "red": [(0.8, 518, 36, 20), (0.66, 552, 16, 17), (0.24, 385, 40, 50)],
    "rubine": [(0.85, 535, 42, 24), (0.45, 570, 17, 20), (0.25, 390, 40, 50)],
    "violet": [(1.0, 565, 46, 34), (0.2, 370, 40, 50)],
    "royal": [(0.8, 592, 46, 26), (0.6, 634, 19, 23), (0.28, 375, 40, 36)],
    "blue": [(1.0, 622, 62, 45), (0.28, 385, 40, 48)],
    "navy": [(1.0, 604, 62, 45), (0.26, 390, 40, 42), (0.1, 485, 30, 35)],
    "turquoise": [(1.0, 670, 22, 26), (0.68, 622, 30, 20), (0.5, 350, 30, 36)],
    "green": [(1.0, 648, 50, 42), (0.75, 410, 40, 34), (0.06, 520, 60, 60)],
    "brown": [(1.0, 440, 70, 75), (0.25, 570, 40, 55)],
    "black": [(0.9, 595, 62, 62), (0.8, 440, 90, 60)],
}
_CLOTH = 0.014 + 0.035 * np.exp(-(BANDS - 400) / 40)  # bleached cotton, a little yellow
_SURFACE = 0.011  # what fibres reflect before light meets any dye


def dyed(recipe: Mapping[str, float], shift: float = 0.0) -> Array:
    """Reflectance of cloth with each dye at a strength in K/S, its bands moved by `shift` nm."""
    return _reflectance(_CLOTH + _absorption(recipe, shift))


def redyed(
    cloth: Surface, strength: float = 1.0, added: Mapping[str, float] | None = None
) -> Surface:
    """The same cloth with its K/S multiplied by `strength`, and more dyes `added`."""
    inner = ((cloth.body - _SURFACE) / (1 - _SURFACE)).clip(1e-4, 1)
    ratio = (1 - inner) ** 2 / (2 * inner)
    return cloth.filtered(
        _reflectance(strength * ratio + _absorption(added or {})) / _reflectance(ratio)
    )


def _absorption(recipe: Mapping[str, float], shift: float = 0.0) -> Array:
    ratio = np.zeros_like(BANDS)
    for dye, strength in recipe.items():
        require("dye", dye, _BANDS)
        require_between("A dye's strength", strength, 0, 1000)
        for height, peak, below, above in _BANDS[dye]:
            band = bell(peak + shift, below, above)
            # Real bands have wide feet, which dull a deep shade.
            foot = bell(peak + shift, 2.2 * below, 2.2 * above)
            ratio += strength * height * (0.98 * band + 0.02 * foot)
    return ratio


def _reflectance(ratio: Array) -> Array:
    return np.asarray(_SURFACE + (1 - _SURFACE) * (1 + ratio - np.sqrt(ratio**2 + 2 * ratio)))


def dyed_spectra(n: int, seed: int = 0, wavelengths: ArrayLike = VISIBLE) -> Array:
    """A library of random recipes, pale to deep, as (n, wavelengths)."""
    random = np.random.default_rng(seed)
    spectra = np.empty((n, len(BANDS)))
    for spectrum in spectra:
        dyes = random.choice(list(_BANDS), random.choice([1, 2, 3], p=[0.1, 0.35, 0.55]), False)
        depth = np.exp(random.uniform(np.log(0.4), np.log(40)))
        strengths = depth * random.dirichlet(np.ones(len(dyes)))
        spectrum[:] = dyed(dict(zip(dyes, strengths, strict=True)), random.normal(0, 3))
    return resample(spectra, BANDS, wavelengths)
