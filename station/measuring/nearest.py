"""The standards nearest to a sample."""

from collections.abc import Sequence
from typing import NamedTuple

from station.quality.ranking import nearest_standards
from station.quality.tolerance import Tolerance
from station.records.reading import Reading
from station.records.standards import Standard


class NearStandard(NamedTuple):
    standard: Standard
    delta_e: float  # a distance to choose by, and no verdict: it counts no uncertainty


def nearest(
    sample: Reading,
    standards: Sequence[Standard],
    count: int = 5,
    tolerance: Tolerance | None = None,
) -> list[NearStandard]:
    """Nearest first, all in one formula: by default CMC(2:1) under D65.

    Where the sample's own camera has seen a standard, that reading is used, so that the camera's
    error cancels.
    """
    targets = [
        each.camera.values
        if sample.identity and each.camera and each.camera.identity == sample.identity
        else each.target
        for each in standards
    ]
    found = nearest_standards(sample.values, targets, tolerance, count)
    return [NearStandard(standards[place], delta_e) for place, delta_e in found]
