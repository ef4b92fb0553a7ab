"""How much more or less dye a batch shows than its standard, and what difference that leaves."""

from typing import Literal

import numpy as np

from station.quality.index_value import IndexValue
from station.quality.record import Record
from station.quality.tolerance import Tolerance
from station.quality.words import describe_all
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
    (found,) = strengths(standard, batch[None], tolerance, method)
    if found is None or draws is None:
        return found
    percents, lefts, _ = _adjusted(standard, draws, tolerance, method)
    return found.changed(
        percent=IndexValue.of(np.array(found.percent.value), percents),
        adjusted_delta_e=IndexValue.of(np.array(found.adjusted_delta_e.value), lefts),
    )


def strengths(
    standard: Array, batches: Array, tolerance: Tolerance, method: StrengthMethod = "weighted"
) -> list[DyeStrength | None]:
    """As `strength`, for (n, 31) batches at once."""
    if (absorption := k_over_s(standard)).max() < _UNDYED:
        return [None] * len(batches)
    percents, lefts, colours = _adjusted(standard, batches, tolerance, method)
    words = describe_all(tolerance.lab(standard), colours)
    return [
        DyeStrength(
            method=method,
            percent=IndexValue(value=percent),
            wavelength=WAVELENGTHS[absorption.argmax()],
            adjusted_delta_e=IndexValue(value=left),
            adjusted_words=said,
        )
        for percent, left, said in zip(percents.tolist(), lefts.tolist(), words, strict=True)
    ]


def _adjusted(
    standard: Array, batches: Array, tolerance: Tolerance, method: StrengthMethod
) -> tuple[Array, Array, Array]:
    """Each batch's strength, and its ΔE and Lab once it is brought to 100 %."""
    percent = relative_strength(standard, batches, method, tolerance.illuminant, tolerance.observer)
    colour = tolerance.lab(at_strength(batches, 100 / np.maximum(percent, _WEAKEST)))
    return percent, tolerance.delta_e(tolerance.lab(standard), colour), colour
