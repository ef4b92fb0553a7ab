"""The special metamerism index for a change of illuminant."""

from typing import Literal

import numpy as np

from station.quality.record import Record
from station.quality.tolerance import Tolerance
from station.spectra.colorimetry import lab
from station.spectra.types import Array

_ILLUMINANTS = ("D65", "A", "F11")


class Metamerism(Record):
    reference: str
    formula: str
    correction: Literal["additive"] = "additive"
    indices: dict[str, float]  # by test illuminant

    def __str__(self) -> str:
        indices = ", ".join(f"{name} {index:.2f}" for name, index in self.indices.items())
        return f"{indices} (from {self.reference}, {self.formula}, {self.correction} correction)"


def metamerism(standard: Array, batch: Array, tolerance: Tolerance) -> Metamerism:
    """From two reflectances."""

    def index(test: str) -> float:
        lights = (tolerance.illuminant, test)
        both = [
            np.array([lab(r, n, tolerance.observer) for n in lights]) for r in (standard, batch)
        ]
        return additive_index(both[0], both[1], tolerance)

    return Metamerism(
        reference=tolerance.illuminant,
        formula=tolerance.formula_name,
        indices={name: index(name) for name in _ILLUMINANTS if name != tolerance.illuminant},
    )


def additive_index(standard: Array, batch: Array, tolerance: Tolerance) -> float:
    """Each holds two rows of Lab: under the reference illuminant, then under the test one."""
    corrected = batch[1] - (batch[0] - standard[0])
    return float(tolerance.delta_e(standard[1], corrected))
