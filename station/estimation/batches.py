"""Working through many rows in bounded memory."""

from collections.abc import Callable

import numpy as np

from station.spectra.types import Array

_VALUES_AT_ONCE = 250_000  # 2 MB, which stays in the processor's cache


def in_batches(function: Callable[[Array], Array], rows: Array, values_per_row: int) -> Array:
    step = max(16, _VALUES_AT_ONCE // values_per_row)
    return np.concatenate([function(rows[i : i + step]) for i in range(0, len(rows), step)])
