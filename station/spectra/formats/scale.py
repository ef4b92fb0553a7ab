"""Whether reflectances are percent or fractions. It is never a loose guess."""

from typing import Literal

import numpy as np

from station.errors import InputError, Option
from station.spectra.formats.numbers import Blame, parse
from station.spectra.formats.source import LineError
from station.spectra.types import Array

Scale = Literal["percent", "fraction"]

# CxF3's bounds, which leave room for noise and for fluorescence.
LOWEST, HIGHEST = -0.1, 3.0
SAY_WHICH = Option("scale", "percent"), " or ", Option("scale", "fraction"), "."


def from_luminance(in_file: Array, true: Array) -> Scale | None:
    """Compare Y of the values as they stand with the Y that the file states, white being 1."""
    usable = (in_file > 0) & (true > 0)
    if not usable.any():
        return None
    low, high = np.percentile(in_file[usable] / true[usable], [10, 90])
    return "fraction" if low > 0.5 and high < 2 else "percent" if low > 50 and high < 200 else None


def from_values(values: Array, *, fractions_expected: bool) -> Scale | None:
    """The one reading that real surfaces allow, if there is only one."""
    low, middle, top = np.nanpercentile(values, [5, 50, 100])
    if middle > 1.5 or (middle > 1 and top > HIGHEST):
        return "percent"
    # Fluorescence lifts only part of a spectrum above 1, and no surface is as dark as 0.25 %.
    if middle <= 1.1 and (fractions_expected or low < 0.25 or top > HIGHEST):
        return "fraction"
    return None


def as_fractions(values: Array, scale: Scale | None, blame: Blame) -> Array:
    if scale is None:
        raise InputError(
            f"its values, {np.nanmin(values):g} to {np.nanmax(values):g}, could be percent or "
            "fractions; ",
            *SAY_WHICH,
        )
    fractions = values / 100 if scale == "percent" else values
    if len(absurd := np.argwhere((fractions < LOWEST) | (fractions > HIGHEST))):
        row, column = absurd[0]
        value = values[row, column]
        could_be_percent = scale == "fraction" and HIGHEST < value <= 100 * HIGHEST
        unit = "in percent" if scale == "percent" else "as a fraction"
        error = blame(row, column, f"is {value:g}, an impossible reflectance {unit}; correct it")
        in_percent = ", or ", Option("scale", "percent"), " if the whole file is in percent"
        error.args += (*(in_percent if could_be_percent else ()), ".")
        raise error
    return fractions


def listed_values(
    cells: list[str], wavelengths: Array, scale: Scale, name: str, line: int
) -> Array:
    """One spectrum's fractions, in a format that lists them on a line of their own."""

    def blame(_: int, band: int, problem: str) -> InputError:
        return LineError(line, f"the value at {wavelengths[band]:g} nm of '{name}' {problem}")

    fractions: Array = as_fractions(parse([cells], blame), scale, blame)[0]
    return fractions
