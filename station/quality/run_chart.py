"""A standard's lots in the order they were made, and whether they are drifting towards a failure.

A drift is a Mann-Kendall trend among the latest lots that leads away from the standard and, at its
Theil-Sen slope, out of tolerance soon. Both work on ranks and medians, so one lot filed under the
wrong standard neither makes a drift nor hides one. Lots that sit steadily off centre are no drift.
The test takes the lots to be independent, so give it one reading for each lot.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from station.quality.ellipse import shade_axes, shade_components
from station.quality.record import Record
from station.quality.tolerance import Tolerance
from station.quality.words import describe
from station.spectra.types import Array, Mask

# How many of the latest lots are tested: a few show a quick drift, and many a slow one.
WINDOWS = (8, 12, 18, 30)
_LEAST_Z = 3.0  # Mann-Kendall's statistic, in standard deviations
_HORIZON = 20  # in lots: a trend that would take longer to fail is not pointed out


class LotDrift(Record):
    """A steady movement of the latest lots away from their standard."""

    lots: int  # how many of the latest lots show it
    lots_left: int  # until the trend itself is out of tolerance; single lots may fail sooner
    words: str  # its direction, such as "darker, redder"

    def __str__(self) -> str:
        when = "the trend has reached the limit"
        if self.lots_left:
            when = f"out of tolerance in about {self.lots_left} more at this rate"
        return f"Drifting {self.words} over the last {self.lots} lots: {when}."


@dataclass(frozen=True, eq=False)
class RunChart:
    """Each array has a value for each lot, oldest first."""

    limit: float
    delta_e: Array
    components: dict[str, Array]  # dL*, dC* and dH*; for a grey dL*, da* and db*
    passed: Mask
    drifting: Mask  # whether a drift showed once this lot was in; later lots do not change it
    drift: LotDrift | None  # as of the latest lot


def run_chart(standard: Array, lots: Array, tolerance: Tolerance) -> RunChart:
    """From Lab under the tolerance's main illuminant. `lots` is (n, 3), oldest first."""
    drifting, drift = np.zeros(len(lots), dtype=bool), None
    for window in WINDOWS:
        if window > len(lots):
            break
        paths = _trends(standard, lots, window)
        away = np.diff(tolerance.delta_e(standard, paths[:, :2]))[:, 0] > 0
        inside = tolerance.accepts_lab(standard, paths)
        found = away & ~inside[:, -1]
        drifting[window - 1 :] |= found
        left = int(inside[-1].argmin())
        if found[-1] and (drift is None or left <= drift.lots_left):
            # The words are for a step of one ΔE*ab, since a smaller one would be "on shade".
            step = paths[-1, 1] - paths[-1, 0]
            words = describe(standard, standard + step / np.linalg.norm(step))
            drift = LotDrift(lots=window, lots_left=left, words=words)
    return RunChart(
        limit=tolerance.limit,
        delta_e=tolerance.delta_e(standard, lots),
        components=shade_components(standard, lots),
        passed=tolerance.accepts_lab(standard, lots),
        drifting=drifting,
        drift=drift,
    )


def mann_kendall(series: Array) -> Array:
    """The z of a trend along the last axis: positive where the series rises."""
    count = series.shape[-1]
    score = np.sum(
        [np.sign(series[..., lag:] - series[..., :-lag]).sum(axis=-1) for lag in range(1, count)],
        axis=0,
    )
    z: Array = (score - np.sign(score)) / np.sqrt(count * (count - 1) * (2 * count + 5) / 18)
    return z


def theil_sen(series: Array) -> Array:
    """The median slope between any two values along the last axis."""
    earlier, later = np.triu_indices(series.shape[-1], 1)
    slope: Array = np.median((series[..., later] - series[..., earlier]) / (later - earlier), -1)
    return slope


def _trends(standard: Array, lots: Array, window: int) -> Array:
    """For each run of `window` lots, the trend's Lab at its last lot and at each one to come."""
    axes = shade_axes(standard)
    runs = sliding_window_view((lots - standard) @ axes.T, window, axis=0)
    trending = np.abs(mann_kendall(runs)) >= _LEAST_Z
    slope = np.zeros(trending.shape)
    slope[trending] = theil_sen(runs[trending])
    level = np.median(runs + slope[..., None] * np.arange(window)[::-1], axis=-1)
    ahead = level[:, None] + slope[:, None] * np.arange(_HORIZON + 1)[:, None]
    paths: Array = standard + ahead @ axes
    return paths
