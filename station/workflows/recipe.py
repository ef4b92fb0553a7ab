"""Judging a lot again once the operator has said whether it has its standard's recipe."""

from station.errors import InputError
from station.records.measurement import Amendment, Measurement
from station.workflows.job import Job
from station.workflows.measure import Photographs, work_out
from station.workflows.station import Station


def is_the_cameras_alone(measurement: Measurement) -> bool:
    """Whether it can be worked out again without losing an instrument's reading or a decision."""
    return not any(each.instrument or each.decision for each in measurement.regions)


def restate_recipe(
    station: Station, photographs: Photographs, job: Job, shown: Measurement
) -> Measurement:
    """From the same frames, by the job's `same_recipe`. A logged measurement is amended."""
    if not is_the_cameras_alone(shown):
        raise InputError("This lot is settled already, so the statement would change nothing.")
    again = work_out(station, photographs, job)
    if not shown.id:
        return again
    what = f"{'Stated' if job.same_recipe else 'Withdrew'} that it has the standard's recipe"
    return station.log.amend(
        shown.id,
        Amendment(what=what, by=station.settings.person),
        lambda old: old.changed(regions=again.regions, same_recipe=job.same_recipe),
    )
