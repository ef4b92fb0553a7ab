"""A number computed from a spectrum, with the uncertainty that the spectrum's draws give it."""

from typing import Self

import numpy as np

from station.quality.record import Record
from station.spectra.types import Array

_COVERAGE = 0.9  # as for a verdict's margin


class IndexValue(Record):
    """Nine in ten draws lie within `margin` of `value`. Without draws there is no margin."""

    value: float
    margin: float | None = None

    @classmethod
    def of(cls, value: Array, drawn: Array | None) -> Self:
        margin = None if drawn is None else float(np.quantile(np.abs(drawn - value), _COVERAGE))
        return cls(value=float(value), margin=margin)

    def __str__(self) -> str:
        return f"{self.value:z.1f}" + ("" if self.margin is None else f" ± {self.margin:.1f}")
