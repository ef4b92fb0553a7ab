"""Correcting the log. Each correction is appended with a name and a reason, and nothing is lost.

`region` is a label or a lot, or a list of labels. Without it all of the measurement is meant.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from station.errors import InputError, Option
from station.records.measurement import Amendment, Measurement
from station.text import first_few, folded
from station.workflows.judge_again import judged_again
from station.workflows.station import Station

Regions = str | Sequence[str] | None


def correct_lot(
    station: Station, id: int, lot: str, reason: str, *, region: Regions = None, by: str = ""
) -> Measurement:
    if not (lot := lot.strip()):
        raise InputError("Give the right lot id.")
    measurement = _in_force(station, id)
    chosen = _one_lot(measurement, region)
    if (old := measurement.regions[chosen[0]].lot) == lot:
        raise InputError(f"The lot is '{lot}' already.")
    what = f"Lot{_of(measurement, chosen).replace(f' ({old})', '')} changed from '{old}' to '{lot}'"
    amendment = _amendment(station, what, reason, by, _labels(measurement, chosen))
    return station.log.amend(id, amendment, lambda m: m.with_regions(chosen, lot=lot))


def comment(
    station: Station, id: int, text: str, *, region: Regions = None, by: str = ""
) -> Measurement:
    if not text.strip():
        raise InputError("The comment is empty.")
    measurement = station.log.get(id)
    chosen = _chosen(measurement, region)
    what = f"Comment{_of(measurement, chosen, 'on')}"
    amendment = _amendment(station, what, text, by, _labels(measurement, chosen))
    return station.log.amend(id, amendment.changed(is_correction=False), lambda m: m)


def void(
    station: Station, id: int, reason: str, *, region: Regions = None, by: str = ""
) -> Measurement:
    """It no longer counts among the lots. A voided piece of a tray remains only in the history."""
    measurement = _in_force(station, id)
    chosen = _chosen(measurement, region)
    labels = _labels(measurement, chosen)

    def change(m: Measurement) -> Measurement:
        rest = [each for each in m.regions if each.label not in labels]
        if not rest:
            return m.changed(void=True)
        if needed := [each.original for each in rest if each.original in labels]:
            raise InputError(f"Others are graded against region {needed[0]}: void them all.")
        return m.changed(regions=rest)

    what = "Voided" + _of(measurement, chosen, "")
    amendment = _amendment(station, what, reason, by, labels)
    return station.log.amend(id, amendment.changed(voids=True), change)


def reinstate(station: Station, id: int, reason: str, *, by: str = "") -> Measurement:
    """Undo every voiding of this measurement, or of its regions."""
    states = station.log.history(id) or [station.log.get(id)]
    voided = {
        region.label: region
        for before, after in pairwise(states)
        if after.amendments[-1].voids
        for region in before.regions
    }
    if not was_voided(states[-1]):
        raise InputError(f"Nothing of measurement {id} is void.")

    def change(m: Measurement) -> Measurement:
        regions = voided | {each.label: each for each in m.regions}
        return m.changed(void=False, regions=list(regions.values()))

    amendment = _amendment(station, "Reinstated", reason, by)
    return station.log.amend(id, amendment.changed(voids=False), change)


def was_voided(measurement: Measurement) -> bool:
    """Whether it, or a region of it, has been voided since it was last reinstated."""
    return next((a.voids for a in reversed(measurement.amendments) if a.voids is not None), False)


def rejudge(
    station: Station,
    id: int,
    standard: str,
    reason: str,
    *,
    region: Regions = None,
    by: str = "",
) -> Measurement:
    """Judge the logged readings against a standard as it is today. A decision on them lapses."""
    measurement, new = _in_force(station, id), station.standards.get(standard)
    chosen = _chosen(measurement, region)
    standards = (measurement.regions[index].standard for index in chosen)
    before = [*dict.fromkeys(each.name for each in standards if each)]
    if len(before) > 1:
        problem = f"Measurement {id} has several standards, {first_few(before)}: "
        raise InputError(problem, Option("only", measurement.regions[chosen[0]].label), ", say.")

    def change(m: Measurement) -> Measurement:
        return m.changed(regions=[regions.get(n, each) for n, each in enumerate(m.regions)])

    again = judged_again(station, new, [(measurement, measurement.regions[n]) for n in chosen])
    regions = {n: each.changed(decision=None) for n, each in zip(chosen, again, strict=True)}
    what = f"Judged{_of(measurement, chosen, '')} again, against {new.name}"
    what += f" in place of {before[0]}" if before and before != [new.name] else ""
    amendment = _amendment(station, what, reason, by, _labels(measurement, chosen))
    return station.log.amend(id, amendment, change)


def _in_force(station: Station, id: int) -> Measurement:
    if (measurement := station.log.get(id)).void:
        raise InputError(f"Measurement {id} is void: reinstate it first.")
    return measurement


def _chosen(measurement: Measurement, region: Regions) -> list[int]:
    regions = list(enumerate(measurement.regions))
    if not (region is None or isinstance(region, str)):
        if chosen := [n for n, each in regions if each.label in region]:
            return chosen
        raise InputError(f"Measurement {measurement.id} has no region {first_few(region)}.")
    # On a tray whose dips are called 1, 2 and 3, lot 2 need not be region 2.
    wanted = folded(region or "")
    labels = [n for n, r in regions if wanted in (folded(r.label), folded(f"region {r.label}"))]
    lots = [n for n, r in regions if r.lot and wanted in (folded(r.lot), folded(f"lot {r.lot}"))]
    if labels and lots and labels != lots:
        problem = f"'{region}' is one region's label and another's lot: "
        raise InputError(problem, Option("only", f"lot {region}"), f", or 'region {region}'.")
    return labels or lots or measurement.regions_named(region)


def _one_lot(measurement: Measurement, region: Regions) -> list[int]:
    chosen = _chosen(measurement, region)
    if len(lots := [*dict.fromkeys(measurement.regions[n].lot for n in chosen)]) > 1:
        problem = f"That is several lots of measurement {measurement.id}, {first_few(lots)}: "
        raise InputError(problem, Option("only", measurement.regions[chosen[0]].label), ", say.")
    return chosen


def _of(measurement: Measurement, chosen: list[int], word: str = "of") -> str:
    """Names the regions, unless they are all of them."""
    if len(chosen) == len(measurement.regions):
        return ""
    regions = [measurement.regions[index] for index in chosen]
    names = [f"{each.label} ({each.lot})" if each.lot else each.label for each in regions]
    return " ".join(["", *filter(None, [word]), "region", ", ".join(names)])


def _amendment(
    station: Station, what: str, reason: str, by: str, labels: Iterable[str] = ()
) -> Amendment:
    if not (reason := reason.strip()):
        raise InputError("A correction needs a reason.")
    by = by.strip() or station.settings.person
    return Amendment(what=what, by=by, reason=reason, regions=tuple(labels), is_correction=True)


def _labels(measurement: Measurement, chosen: list[int]) -> list[str]:
    return [measurement.regions[index].label for index in chosen]
