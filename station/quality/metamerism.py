"""The special metamerism index for a change of illuminant."""

from typing import Literal

from station.quality.reading import Reading
from station.quality.record import Record
from station.quality.tolerance import Tolerance

_ILLUMINANTS = ("D65", "A", "F11")


class Metamerism(Record):
    reference: str
    formula: str
    correction: Literal["additive"] = "additive"
    indices: dict[str, float]  # by test illuminant

    def __str__(self) -> str:
        indices = ", ".join(f"{name} {index:.2f}" for name, index in self.indices.items())
        return f"{indices} (from {self.reference}, {self.formula}, {self.correction} correction)"


def metamerism(standard: Reading, batch: Reading, tolerance: Tolerance) -> Metamerism | None:
    """None where a spectrum comes from one lamp, under which metamers get the same estimate."""
    if any(r.source == "camera" and len(set(r.lamps)) < 2 for r in (standard, batch)):
        return None
    mismatch = tolerance.lab(batch.values) - tolerance.lab(standard.values)

    def index(illuminant: str) -> float:
        corrected = batch.lab(illuminant, tolerance.observer) - mismatch
        return float(tolerance.delta_e(standard.lab(illuminant, tolerance.observer), corrected))

    return Metamerism(
        reference=tolerance.illuminant,
        formula=tolerance.formula_name,
        indices={name: index(name) for name in _ILLUMINANTS if name != tolerance.illuminant},
    )
