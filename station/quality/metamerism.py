"""The special metamerism index for a change of illuminant."""

from typing import Literal

from station.quality.record import Record
from station.quality.tolerance import USUAL_TEST_ILLUMINANTS, Tolerance
from station.spectra.types import Array


class Metamerism(Record):
    reference: str
    formula: str
    correction: Literal["additive"] = "additive"
    indices: dict[str, float]  # by test illuminant

    def __str__(self) -> str:
        return metamerism_text(self.reference, self.formula, self.indices)


def metamerism_text(reference: str, formula: str, indices: dict[str, float]) -> str:
    figures = ", ".join([f"{name} {index:.2f}" for name, index in indices.items()])
    return f"{figures} (from {reference}, {formula}, additive correction)"


def metamerism(standard: Array, batch: Array, tolerance: Tolerance) -> Metamerism:
    """From two reflectances, under daylight, home and shop light."""
    return metamerisms(standard, batch[None], tolerance)[0]


def metamerisms(standard: Array, batches: Array, tolerance: Tolerance) -> list[Metamerism]:
    """As `metamerism`, for (n, 31) batches at once."""
    tests = dict.fromkeys(set(USUAL_TEST_ILLUMINANTS) - {tolerance.illuminant}, tolerance.limit)
    comparisons = tolerance.changed(further=sorted(tests.items())).compare_all(standard, batches)
    return [
        Metamerism(
            reference=tolerance.illuminant,
            formula=tolerance.formula_name,
            indices={row.illuminant: row.metamerism or 0 for row in each.rows[1:]},
        )
        for each in comparisons
    ]
