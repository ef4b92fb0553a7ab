"""All the lots of a standard, and the standards nearest to a logged sample."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from station.errors import InputError, Step
from station.measuring.nearest import NearStandard, nearest
from station.records.lots import Lot, Lots
from station.records.measurement import Measurement, Region
from station.records.prints import Prints
from station.records.standards import Standard
from station.text import first_few, folded
from station.workflows.judge_again import judged_again
from station.workflows.station import Station

# After a standard changes, this many of the camera's newest lots are judged again for a list.
# Each takes some hundredths of a second.
MOST_JUDGED_AGAIN = 200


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
    """
    approved = Prints(station.records.journal).owning(standard)
    colours = {each.name: each for each in (approved.standards if approved else ())}
    today = colours.get(standard) or station.standards.get(standard)
    key = folded(today.name)
    found = [
        Lot(m, region, region.verdict)
        for m in station.log.matching(standard=today.name, since=since, until=until)
        if not m.void
        for region in reversed(m.regions)
        if region.standard and region.verdict and folded(region.standard.name) == key
    ]
    found.sort(key=lambda lot: lot.time, reverse=True)
    found = _chosen(found if repeats else _latest(found), names, today)
    stale = [lot for lot in found if not _is_current(lot.region.standard, today)]
    logged = [(lot.measurement, lot.region) for lot in stale]
    regions = judged_again(station, today, logged, None if names else MOST_JUDGED_AGAIN)
    again = dict(zip(stale, regions, strict=True))
    lots = [
        Lot(lot.measurement, again.get(lot, lot.region), lot.logged, lot.earlier) for lot in found
    ]
    return Lots(today, lots[::-1])


def standards_with_lots(station: Station) -> dict[str, int]:
    """Every standard's name and how many measurements it has. The one used last comes first."""
    colours = [s for each in Prints(station.records.journal).list() for s in each.standards]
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


def _is_current(then: Standard | None, today: Standard) -> bool:
    return bool(
        then
        and (then.created, then.material) == (today.created, today.material)
        and then.tolerance.unnamed == today.tolerance.unnamed
    )


def _latest(newest_first: Sequence[Lot]) -> list[Lot]:
    """Those of one time are all kept: they are pieces of a tray, or from a file without times."""
    newest, earlier = dict[str, datetime](), defaultdict[str, list[int]](list)
    kept = []
    for lot in newest_first:
        if (key := folded(lot.region.lot)) and lot.time < newest.setdefault(key, lot.time):
            earlier[key].append(lot.measurement.id or 0)
        else:
            kept.append((key, lot))
    return [Lot(lot.measurement, lot.region, lot.logged, tuple(earlier[key])) for key, lot in kept]


def _chosen(lots: list[Lot], names: Sequence[str], standard: Standard) -> list[Lot]:
    if not names:
        return lots
    called = [{folded(lot.name), folded(lot.region.lot)} - {""} for lot in lots]
    known, wanted = set[str]().union(*called), set(map(folded, names))
    if unknown := [name for name in names if folded(name) not in known]:
        has = f"its lots are {first_few([lot.name for lot in lots])}" if lots else "it has none"
        raise InputError(f"Standard '{standard.name}' has no lot {first_few(unknown)}: {has}.")
    return [lot for lot, its in zip(lots, called, strict=True) if its & wanted]
