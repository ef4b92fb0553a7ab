"""Numbers as people and programs write them, and as we do."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from station.errors import InputError
from station.spectra.types import Array

# Makes the refusal for the value at a row and column, given what is wrong with it.
Blame = Callable[[int, int, str], InputError]

_BLANKS = {"", "na", "n/a", "#n/a", "nan", "null", "none"}


def number(cell: str) -> float:
    """NaN for what is not a number."""
    try:
        return float(cell.replace(",", ".").replace("−", "-").replace("%", ""))
    except ValueError:
        return math.nan


def is_blank(cell: str) -> bool:
    return cell.strip().strip("-–—").lower() in _BLANKS


def parse(rows: Sequence[Sequence[str]], blame: Blame, optional: Sequence[bool] = ()) -> Array:
    """Finite numbers, but for NaN where a column that is `optional` is left blank."""
    try:
        values = np.array(rows, dtype=float)
    except ValueError:
        values = np.array([[number(cell) for cell in row] for row in rows])
    for row, column in np.argwhere(~np.isfinite(values)).tolist():
        cell = rows[row][column].strip()
        if not is_blank(cell):
            raise blame(row, column, f"is '{cell[:40]}', which is not a number; correct it.")
        if not (optional and optional[column]):
            shown = f" ('{cell}')" if cell else ""
            raise blame(row, column, f"is missing{shown}; fill it in, or remove the sample.")
    return values


def written(values: Array, separator: str, decimals: int = 8) -> str:
    """Always with a decimal point and never with an exponent, as Argyll needs them."""
    return separator.join([f"%.{decimals}f"] * len(values)) % tuple(values.tolist())
