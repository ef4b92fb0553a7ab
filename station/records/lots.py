"""A standard's lots, as they are listed, sorted and reported."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import numpy as np

from station.quality.run_chart import RunChart, run_chart
from station.quality.verdict import OUTCOMES, Verdict
from station.records.measurement import Measurement, Region
from station.records.standards import Standard
from station.spectra.types import Array


@dataclass(frozen=True, eq=False)
class Lot:
    """One region of a measurement, held against the standard as it is today."""

    measurement: Measurement
    region: Region
    as_logged: Region  # with the verdict on record, which may be by earlier limits
    earlier: tuple[int, ...] = ()  # the measurements of this lot that it supersedes
    waiting: bool = False  # its standard has changed, and it has yet to get a new verdict

    def __repr__(self) -> str:
        return f"<Lot {self.name}: {self.outcome}, ΔE {self.verdict.delta_e:.2f}>"

    @property
    def name(self) -> str:
        return lot_name(self.measurement, self.region)

    @property
    def key(self) -> tuple[int | None, str]:
        """What tells it from any other, whatever its name."""
        return self.measurement.id, self.region.label

    @property
    def time(self) -> datetime:
        return self.measurement.time

    @property
    def verdict(self) -> Verdict:
        assert self.region.verdict
        return self.region.verdict

    @property
    def logged_otherwise(self) -> str | None:
        """The outcome on record, where that is not today's."""
        then = self.as_logged.verdict
        return then.outcome if then and then.outcome != self.outcome else None

    @property
    def outcome(self) -> str:
        return self.verdict.outcome

    @property
    def passed(self) -> bool | None:
        """None while its verdict is open."""
        return None if self.verdict.is_open else self.outcome == "pass"


@dataclass(frozen=True, eq=False)
class ShadeSorting:
    """Each list has a value for each lot. Groups and places count from 1."""

    limit: float
    groups: list[int]
    cutting_places: list[int]

    @property
    def order(self) -> list[int]:
        """The lots' indices, as they are to be cut."""
        return sorted(range(len(self.groups)), key=self.cutting_places.__getitem__)


@dataclass(frozen=True, eq=False)
class Lots:
    """One standard as it is today, and its lots."""

    standard: Standard
    lots: Sequence[Lot]  # oldest first

    def __repr__(self) -> str:
        return f"<Lots: {len(self.lots)} of {self.standard.name}>"

    def only(self, lots: Sequence[Lot]) -> "Lots":
        return Lots(self.standard, lots)

    @cached_property
    def labs(self) -> Array:
        """The standard's Lab plus each lot's difference, in which a camera's own error cancels."""
        steps = [(lot.verdict.dL, lot.verdict.da, lot.verdict.db) for lot in self.lots]
        labs: Array = self.standard.lab() + np.reshape(steps, (-1, 3))
        return labs

    @cached_property
    def ranking(self) -> list[int]:
        """The lots' indices, best first: by verdict, and then by their worst illuminant."""
        limit = self.standard.applied.limit

        def badness(index: int) -> tuple[int, float]:
            verdict = self.lots[index].verdict
            rows = verdict.comparison.rows if verdict.comparison else ()
            shares = [row.delta_e / row.limit for row in rows if row.limit]
            return OUTCOMES.index(verdict.outcome), max(shares, default=verdict.delta_e / limit)

        return sorted(range(len(self.lots)), key=badness)

    @cached_property
    def chart(self) -> RunChart:
        return run_chart(self.standard.lab(), self.labs, self.standard.applied)

    @property
    def tally(self) -> str:
        outcomes = [lot.outcome for lot in self.lots]
        return ", ".join(f"{outcomes.count(name)} {name}" for name in OUTCOMES if name in outcomes)

    def boxes(self, limit: float | None = None) -> list[str | None]:
        """555 boxes, within which lots differ by about `limit`, or by the tolerance's."""
        from station.quality.shade_boxes import box_size, shade_boxes

        centre = self.standard.lab()
        return shade_boxes(centre, self.labs, box_size(centre, self.standard.applied, limit))

    def sorted_by_shade(self, limit: float) -> ShadeSorting:
        """Groups in which no two lots differ by more than `limit`, and an order to cut them in."""
        from station.quality.shade_groups import pair_differences, shade_groups
        from station.quality.tapering import cutting_order

        differences = pair_differences(self.labs, self.standard.applied)
        groups = shade_groups(differences, limit)
        places = np.argsort(cutting_order(differences, groups)) + 1
        return ShadeSorting(limit, groups.tolist(), places.tolist())


def lot_name(measurement: Measurement, region: Region) -> str:
    """Its lot id, with the region's label only where that is needed to tell it from another."""
    name = region.lot or measurement.sample or f"#{measurement.id}"
    alike = [
        each
        for each in measurement.regions
        if each.lot == region.lot
        and (each.standard and each.standard.name) == (region.standard and region.standard.name)
    ]
    return f"{name} {region.label}" if len(alike) > 1 else name


def spectrum_beside(standard: Standard | None, region: Region) -> Array:
    """The lot's reflectance, such that its difference from this standard is the one judged.

    The camera estimates its own standard anew for each verdict, a little differently each time.
    """
    then = region.standard
    if standard and standard.reading and then and then.reading and not region.instrument:
        moved: Array = region.reading.values + standard.reading.values - then.reading.values
        return moved.clip(0)
    return region.reading.values
