"""How much more or less dye a batch shows than its standard, and what difference that leaves."""

from typing import Literal

import numpy as np

from station.quality.index_value import IndexValue
from station.quality.record import Record
from station.quality.tolerance import Tolerance
from station.quality.words import describe
from station.spectra.colorimetry import OBSERVER, weights
from station.spectra.kubelka_munk import at_strength, k_over_s
from station.spectra.types import WAVELENGTHS, Array

# At the standard's absorption maximum; summed over the band; summed with the weights x̄ + ȳ + z̄.
StrengthMethod = Literal["maximum", "summed", "weighted"]

# A sample whose K/S stays below this (a reflectance of 73 %) absorbs no more than undyed cloth.
_UNDYED = 0.05
_WEAKEST = 0.01  # in percent: keeps the adjustment of a batch that absorbs nothing finite


class DyeStrength(Record):
    method: StrengthMethod
    percent: IndexValue  # the standard is 100
    wavelength: float  # of the standard's absorption maximum, in nm
    adjusted_delta_e: IndexValue  # what is left once the batch is brought to 100 %
    adjusted_words: str  # its direction, such as "duller, redder"

    def __str__(self) -> str:
        excess, margin = round(self.percent.value - 100), round(self.percent.margin or 0)
        doubt = f" ± {margin}" if margin else ""
        if excess:
            strength = f"{abs(excess)}{doubt} % {'strong' if excess > 0 else 'weak'}"
        else:
            strength = f"on strength{doubt} %" if margin else "on strength"
        return f"{strength}; {self.adjusted_delta_e.value:.1f} left after that"


def relative_strength(
    standard: Array,
    batches: Array,
    method: StrengthMethod = "weighted",
    illuminant: str = "D65",
    observer: int = OBSERVER,
) -> Array:
    """Each batch's K/S in percent of one standard's. The light matters only to "weighted"."""
    target = k_over_s(standard)
    if method == "weighted":
        share = weights(illuminant, observer).sum(axis=1)
    else:
        share = np.ones_like(target) if method == "summed" else np.eye(len(target))[target.argmax()]
    percent: Array = 100 * (k_over_s(batches) @ share) / (target @ share)
    return percent


def strength(
    standard: Array,
    batch: Array,
    tolerance: Tolerance,
    method: StrengthMethod = "weighted",
    draws: Array | None = None,
) -> DyeStrength | None:
    """None for a white standard, which has no dye to compare. `draws` are the batch's, (n, 31)."""
    if k_over_s(standard).max() < _UNDYED:
        return None
    target = tolerance.lab(standard)

    def adjusted(spectra: Array) -> tuple[Array, Array, Array]:
        light = tolerance.illuminant, tolerance.observer
        percent = relative_strength(standard, spectra, method, *light)
        colour = tolerance.lab(at_strength(spectra, 100 / np.maximum(percent, _WEAKEST)))
        return percent, tolerance.delta_e(target, colour), colour

    percent, left, colour = adjusted(batch)
    drawn_percent, drawn_left, _ = (None, None, None) if draws is None else adjusted(draws)
    return DyeStrength(
        method=method,
        percent=IndexValue.of(percent, drawn_percent),
        wavelength=WAVELENGTHS[k_over_s(standard).argmax()],
        adjusted_delta_e=IndexValue.of(left, drawn_left),
        adjusted_words=describe(target, colour),
    )
