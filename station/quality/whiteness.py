"""CIE whiteness and tint (ISO 105-J02) and ASTM E313 yellowness, all under D65.

The formulas come from colour-science, which is slow to import: ask `is_near_white` first.
"""

import warnings
from functools import cache
from typing import Any

import numpy as np

from station.quality.index_value import IndexValue
from station.quality.record import Record
from station.spectra.colorimetry import OBSERVER, lab, lab_to_lch, white_point, xyz
from station.spectra.types import Array

_OBSERVERS = {2: "CIE 1931 2 Degree Standard Observer", 10: "CIE 1964 10 Degree Standard Observer"}
_LEAST_Y = 65  # ASTM E313's limit for a near-white
_MOST_CHROMA = 20  # takes in greige cloth and the bluest brightened whites
_LEAST_WHITENESS = 40
_TINTS = (-4, 2)
_YELLOW_NM = (570, 580)
_UNKNOWN_UV = "a brightened white needs the instrument, or a lamp whose UV is tied to it"


class WhiteIndex(IndexValue):
    """`invalid` says why the value lies outside its formula's range, if it does."""

    invalid: str | None = None

    def __str__(self) -> str:
        return f"not valid: {self.invalid}" if self.invalid else super().__str__()


class WhiteIndices(Record):
    observer: int
    whiteness: WhiteIndex  # 100 for a perfect white, and more for a bluish one
    tint: WhiteIndex  # positive is greenish, negative reddish
    yellowness: WhiteIndex


def is_near_white(reflectance: Array) -> bool:
    """Whether the indices are worth computing. This is quick."""
    chroma = lab_to_lch(lab(reflectance))[1]
    return bool(100 * xyz(reflectance)[1] > _LEAST_Y and chroma < _MOST_CHROMA)


def whiteness_and_tint(reflectance: Array, observer: int = OBSERVER) -> Array:
    """(..., 2) from (..., 31), whether or not they are in range."""
    colour, tristimulus = _colour_science(), 100 * xyz(reflectance, "D65", observer)
    both: Array = colour.colorimetry.whiteness_CIE2004(
        colour.XYZ_to_xy(tristimulus),
        tristimulus[..., 1],
        colour.XYZ_to_xy(white_point("D65", observer)),
        _OBSERVERS[observer],
    )
    return both


def yellowness(reflectance: Array, observer: int = OBSERVER) -> Array:
    """(...) from (..., 31), whether or not it is in range."""
    formulas, tristimulus = _colour_science().colorimetry, 100 * xyz(reflectance, "D65", observer)
    coefficients = formulas.YELLOWNESS_COEFFICIENTS_ASTME313[_OBSERVERS[observer]]["D65"]
    return np.asarray(formulas.yellowness_ASTME313(tristimulus, coefficients))


def white_indices(
    reflectance: Array,
    observer: int = OBSERVER,
    draws: Array | None = None,
    *,
    unknown_uv: bool = False,
) -> WhiteIndices:
    """One sample's indices, each with its validity, and with a margin if it has `draws`, (n, 31).

    `unknown_uv` is for a brightened sample read in light whose UV is not tied to an instrument's.
    """

    def all_three(spectra: Array) -> list[Array]:
        return [*whiteness_and_tint(spectra, observer).T, yellowness(spectra, observer)]

    values = all_three(reflectance)
    drawn = [None] * 3 if draws is None else all_three(draws)
    not_white = _why_not_white(
        float(values[0]), float(values[1]), xyz(reflectance, "D65", observer)
    )
    reasons = (not_white, not_white, _why_not_yellowish(reflectance, observer))
    white, tint, yellow = (
        WhiteIndex.of(value, spread).model_copy(
            update={"invalid": _UNKNOWN_UV if unknown_uv else reason}
        )
        for value, spread, reason in zip(values, drawn, reasons, strict=True)
    )
    return WhiteIndices(observer=observer, whiteness=white, tint=tint, yellowness=yellow)


def _why_not_white(whiteness: float, tint: float, tristimulus: Array) -> str | None:
    most = 5 * 100 * tristimulus[1] - 280
    if whiteness <= _LEAST_WHITENESS:
        return f"too dark or yellow for a white (whiteness {_LEAST_WHITENESS} or less)"
    if whiteness >= most:
        return "too dark or blue for a white (whiteness 5Y − 280 or more)"
    if not _TINTS[0] < tint < _TINTS[1]:
        return f"too {'green' if tint > 0 else 'red'} for a white (tint outside −4 to +2)"
    return None


def _why_not_yellowish(reflectance: Array, observer: int) -> str | None:
    if not is_near_white(reflectance):
        return "not a near-white"
    if lab_to_lch(lab(reflectance, "D65", observer))[1] < 0.5:
        return None  # a neutral's dominant wavelength is noise
    colour = _colour_science()
    # E313's wavelengths are those of the 1931 chromaticity diagram.
    sample, white = xyz(reflectance, "D65", 2), white_point("D65", 2)
    dominant = colour.dominant_wavelength(colour.XYZ_to_xy(sample), colour.XYZ_to_xy(white))[0]
    if _YELLOW_NM[0] <= dominant <= _YELLOW_NM[1]:
        return None
    return "its cast is not yellow (dominant wavelength outside 570 to 580 nm)"


@cache
def _colour_science() -> Any:
    # Importing it warns of optional packages, and changes how numpy prints.
    with warnings.catch_warnings(action="ignore"), np.printoptions():
        import colour
    return colour
