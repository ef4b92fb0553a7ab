"""Changing the regions of a measurement, without shooting again."""

from dataclasses import replace

from station.errors import InputError
from station.measuring.areas import Areas
from station.records.measurement import Amendment, Measurement, Region
from station.workflows.job import Job
from station.workflows.measure import Photographs, with_raw_files, work_out
from station.workflows.pictures import logged_photographs
from station.workflows.station import Station


def reopen(station: Station, measurement: Measurement) -> tuple[Photographs, Job]:
    """A logged measurement's frames, and the job that gives it. Its `areas` are to be changed."""
    if not (layout := measurement.layout):
        why = "is a fastness test" if measurement.fastness else "does not keep where they lay"
        raise InputError(f"The regions cannot be changed: measurement {measurement.id} {why}.")
    if not (photographs := logged_photographs(station, measurement)):
        raise InputError(
            f"The raw files or the profile of measurement {measurement.id} are gone: "
            "measure it again."
        )
    areas = Areas.from_kept(layout)
    for region in measurement.regions:  # whose lot or standard may have been corrected since
        plain = region.standard and region.area_fraction is None
        standard = region.standard.name if region.standard and plain else None
        areas = areas.assigned(region.area_label, lot=region.lot, standard=standard)
    lots = {region.lot for region in measurement.regions}
    return photographs, Job(
        areas=areas,
        find=len(layout.standards) > 1 and not layout.colours,
        standard=layout.standards,
        colours=layout.colours,
        threads=layout.threads,
        material=layout.material,
        nearest=layout.nearest,
        grades=layout.grades,
        same_recipe=measurement.same_recipe,
        lot=lots.pop() if len(lots) == 1 else "",
        sample=measurement.sample,
        override=measurement.override,
    )


def change_regions(
    station: Station, measurement: Measurement, areas: Areas, what: str = "Changed the regions"
) -> Measurement:
    """Work a logged measurement out again from its raw files, and amend it."""
    photographs, job = reopen(station, measurement)
    return rework(station, photographs, replace(job, areas=areas), measurement, what)


def rework(
    station: Station,
    photographs: Photographs,
    job: Job,
    shown: Measurement,
    what: str = "Changed the regions",
    reason: str = "",
) -> Measurement:
    """Work it out by this job and these frames. A logged measurement is amended, not repeated.

    What the instrument read and the operator decided stays with its region.
    """
    again = work_out(station, photographs, job, amending=shown.id)
    if not shown.id:
        return again
    again = with_raw_files(station, photographs, again)

    def amended(old: Measurement) -> Measurement:
        regions = {_identity(region): region for region in again.regions}
        for before in (each for each in old.regions if each.instrument or each.decision):
            if not (now := regions.get(_identity(before))):
                raise InputError(
                    f"Region {before.label} is settled already, so it must stay as it is: "
                    "measure again to change it."
                )
            regions[_identity(before)] = _still_settled(now, before)
        return again.changed(regions=[*regions.values()], operator=old.operator, void=old.void)

    amendment = Amendment(
        what=what,
        by=station.settings.person,
        reason=reason,
        is_correction=again.captures == shown.captures,
    )
    return station.log.amend(shown.id, amendment, amended)


def _identity(region: Region) -> tuple[str, str, str | None]:
    return region.label, region.lot, region.standard.name if region.standard else None


def _still_settled(now: Region, before: Region) -> Region:
    if not before.instrument:
        return now.changed(decision=before.decision)
    kept = "instrument", "instrument_verdict", "standard", "white", "decision"
    return now.changed(**{name: getattr(before, name) for name in kept})
