"""All the lots of a standard, and the standards nearest to a logged sample."""

from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import replace
from datetime import datetime

from station.config.limits import FIXED
from station.errors import InputError, Step
from station.measuring.nearest import NearStandard, nearest
from station.records.lots import Lot, Lots
from station.records.measurement import Measurement, Region
from station.records.standards import Standard
from station.text import first_few, folded
from station.workflows.judge_again import judged_again
from station.workflows.station import Station


def lots_of(
    station: Station,
    standard: str,
    names: Sequence[str] = (),
    *,
    since: datetime | None = None,
    until: datetime | None = None,
    repeats: bool = False,
) -> Lots:
    """Held against the standard and its limits as they are today. Void ones are left out.

    `names` chooses lots. Of a lot that was measured again, the latest counts, unless `repeats`.
    After a change to the standard, the camera's older lots are left `waiting`, unless chosen.
    """
    approved = station.records.prints.owning(standard)
    colours = {each.name: each for each in (approved.standards if approved else ())}
    today = colours.get(standard) or station.standards.get(standard)
    key = folded(today.name)
    found = [
        Lot(m, region, region)
        for m in station.log.matching(standard=today.name, since=since, until=until)
        if not m.void
        for region in reversed(m.regions)
        if region.standard and region.verdict and folded(region.standard.name) == key
    ]
    found.sort(key=lambda lot: lot.time, reverse=True)
    found = _chosen(found if repeats else _latest(found), names, today)
    stale = [lot for lot in found if (then := lot.region.standard) and not today.judges_as(then)]
    by_camera = [lot for lot in stale if lot.region.camera and lot.region.camera.profile]
    later = set() if names else set(by_camera[FIXED.listed_again :])
    return _judged(station, Lots(today, found[::-1]), stale, later)


def all_judged(station: Station, lots: Lots) -> Lots:
    """With a verdict for each lot that a list left waiting, however long that takes."""
    return _judged(station, lots, [lot for lot in lots.lots if lot.waiting], set())


def standards_with_lots(station: Station) -> dict[str, int]:
    """Every standard's name and how many measurements it has. The one used last comes first."""
    colours = [s for each in station.records.prints.list() for s in each.standards]
    names = [each.name for each in (*station.standards.list(), *colours)]
    counts = station.log.count_by_standard()
    recent = [folded(s.name) for m in station.log.search(limit=1) for s in m.standards]
    names.sort(key=lambda name: (folded(name) not in recent, not counts[folded(name)]))
    return {name: counts[folded(name)] for name in names}


def nearest_to(
    station: Station, measurement: Measurement, region: str | None = None, count: int = 5
) -> list[tuple[Region, list[NearStandard]]]:
    """For each region of a measurement, the standards that are nearest to it."""
    if not (standards := station.standards.list()):
        raise InputError(
            "There are no standards to search: ", Step.ADD_STANDARD, ", or import some."
        )
    regions = [measurement.regions[index] for index in measurement.regions_named(region)]
    return [(each, nearest(each.reading, standards, count)) for each in regions]


def _judged(station: Station, lots: Lots, stale: Sequence[Lot], later: Set[Lot]) -> Lots:
    logged = [(lot.measurement, lot.as_logged) for lot in stale]
    places = {place for place, lot in enumerate(stale) if lot in later}
    again = {}
    for lot, region in zip(
        stale, judged_again(station, lots.standard, logged, places), strict=True
    ):
        is_open = not region.verdict or region.verdict.is_open
        again[lot] = replace(lot, region=region, waiting=is_open and lot in later)
    return lots.only([again.get(lot, lot) for lot in lots.lots])


def _latest(newest_first: Sequence[Lot]) -> list[Lot]:
    """Those of one time are all kept: they are pieces of a tray, or from a file without times."""
    newest, earlier = dict[str, datetime](), defaultdict[str, list[int]](list)
    kept = []
    for lot in newest_first:
        if (key := folded(lot.region.lot)) and lot.time < newest.setdefault(key, lot.time):
            earlier[key].append(lot.measurement.id or 0)
        else:
            kept.append((key, lot))
    return [replace(lot, earlier=tuple(earlier[key])) for key, lot in kept]


def _chosen(lots: list[Lot], names: Sequence[str], standard: Standard) -> list[Lot]:
    if not names:
        return lots
    called = [{folded(lot.name), folded(lot.region.lot)} - {""} for lot in lots]
    known, wanted = set[str]().union(*called), set(map(folded, names))
    if unknown := [name for name in names if folded(name) not in known]:
        has = f"its lots are {first_few([lot.name for lot in lots])}" if lots else "it has none"
        raise InputError(f"Standard '{standard.name}' has no lot {first_few(unknown)}: {has}.")
    return [lot for lot, its in zip(lots, called, strict=True) if its & wanted]
