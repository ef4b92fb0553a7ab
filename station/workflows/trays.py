"""Saving a tray as a template."""

from dataclasses import replace as with_fields

from station.measuring.trays import template_of
from station.records.trays import TrayTemplate
from station.workflows.job import Job
from station.workflows.measure import Photographs, areas_of, photograph, work_out
from station.workflows.operator import Operator
from station.workflows.station import Station, operator_optional


@operator_optional
def add_tray(
    station: Station,
    operator: Operator,
    name: str,
    job: Job | None = None,
    *,
    replace: bool = False,
) -> TrayTemplate:
    """Photograph a full tray, and keep its places with the standard that the job gives each."""
    station.records.trays.require_free(name, replace)
    job = job or Job()
    job = with_fields(job, find=not job.regions)
    return keep_as_tray(station, photograph(station, operator, job), name, job, replace=replace)


def keep_as_tray(
    station: Station, photographs: Photographs, name: str, job: Job, *, replace: bool = False
) -> TrayTemplate:
    """From frames that were taken already. Lots are not kept, since they change each time."""
    areas = areas_of(station, photographs, job)
    if job.nearest or len(job.standards) > 1:
        for region in work_out(station, photographs, job).regions:
            if region.standard and region.area_fraction is None:
                areas = areas.assigned(region.label, standard=region.standard.name)
    elif job.standards:
        areas = areas.with_lots((), [area.standard or job.standards[0] for area in areas])
    template = template_of(name, areas, photographs.captures[0].main.size)
    station.records.trays.add(template, replace)
    return template
