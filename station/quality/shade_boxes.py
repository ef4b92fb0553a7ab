"""555 shade sorting: three digits for each lot, with the standard in the middle of box 555."""

import numpy as np

from station.errors import InputError
from station.quality.ellipse import shade_axes, shade_components
from station.quality.tolerance import Tolerance
from station.spectra.types import Array


def box_size(standard: Array, tolerance: Tolerance, limit: float | None = None) -> Array:
    """The edges of a box whose opposite corners differ by about `limit`, or the tolerance's."""
    step = 0.01
    per_unit = tolerance.delta_e(standard, standard + step * shade_axes(standard)) / step
    edges: Array = (tolerance.limit if limit is None else limit) / np.sqrt(3) / per_unit
    return edges


def shade_boxes(standard: Array, lots: Array, size: Array) -> list[str | None]:
    """Each lot's box, from Lab, or None for one beyond boxes 1 to 9.

    The digits count boxes of `size` in dL*, dC* and dH*; around a grey, in dL*, da* and db*.
    """
    if not np.all(size > 0):
        raise InputError("The edges of a shade box must be above 0.")
    boxes = np.column_stack(list(shade_components(standard, lots).values())) / size
    # A lot on a wall goes to the box nearer the standard.
    digits = 5 + np.sign(boxes) * np.ceil(np.abs(boxes) - 0.5)
    return [
        "".join(map(str, row)) if min(row) >= 1 and max(row) <= 9 else None
        for row in digits.astype(int).tolist()
    ]
