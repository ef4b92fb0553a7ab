"""Measuring a sample, judging it against its standards, and logging the result."""

from collections.abc import Sequence
from typing import NamedTuple

from station.acquisition.requests import SAMPLE, Place
from station.acquisition.sample import read_capture, shoot_sample, usual_lamps
from station.calibration.profile import GENERAL, Profile
from station.calibration.validity import objection
from station.errors import InputError, Option
from station.imaging.box import Box
from station.imaging.capture import Capture
from station.measuring.reader import Reader
from station.measuring.regions import graded, judged, read_regions
from station.records.measurement import Measurement
from station.records.standards import Standard
from station.text import listed
from station.workflows.job import Job
from station.workflows.operator import Operator
from station.workflows.station import Station, operator_optional


class Photographs(NamedTuple):
    """A capture for each placement of a sample, and the profile that they were taken for."""

    profile: Profile
    captures: list[Capture]


@operator_optional
def measure(station: Station, operator: Operator, job: Job | None = None) -> Measurement:
    """Photograph the sample or read its raw files, judge it, and log the result."""
    job = job or Job()
    photographs = photograph(station, operator, job)
    return record(station, photographs, work_out(station, photographs, job))


def photograph(station: Station, operator: Operator, job: Job) -> Photographs:
    """From the camera, or from the job's raw files."""
    standards = standards_for(station, job)
    if job.raw_files:
        profile, capture = read_capture(job.files, station.profile_for, station.settings.limits)
        return Photographs(profile, [capture])
    with station.bench(operator) as bench:
        profile = station.require_profile(bench.identity)
        if standards:  # refuse before the work, not after it
            override_for(station, profile, job)
        profile.material_name(job.material)
        lamps = _lamps(profile, job.lamps, standards) or usual_lamps(station.settings, profile)
        captures = []
        for done in range(job.placements):
            text = f"Move or turn the sample for placement {done + 1} of {job.placements}."
            text = text if done else "Lay the sample in the middle of the cabinet."
            bench.ask(Place(SAMPLE, text=text, assumed=not done))
            captures.append(shoot_sample(bench, profile, lamps))
        return Photographs(profile, captures)


def work_out(
    station: Station, photographs: Photographs, job: Job, *, as_standard: bool = False
) -> Measurement:
    """The measurement, not yet logged."""
    (profile, captures), standards = photographs, standards_for(station, job)
    # Where something is decided by the result, the calibration and the regions must be sound.
    decisive = as_standard or bool(standards) or job.grades
    override = override_for(station, profile, job) if decisive else None
    reader = reader_for(profile, captures[0], job, standards)
    regions, notes = [], cautions(station, profile, decisive)
    for number, box in enumerate(job.boxes or [Box.central(captures[0].main.size)], 1):
        limits = station.settings.limits
        colours, said = read_regions(
            reader, captures, box, str(number), job.colours, limits, must_be_plain=decisive
        )
        regions += [each.changed(lot=job.lot) for each in judged(colours, standards)]
        notes += said
    if standards and not all(region.verdict for region in regions):
        notes.append("Only the colour most like each standard is judged against it.")
    if job.grades:
        if len(regions) != 2:
            raise InputError("Grades need two plain regions: the original, then the tested part.")
        regions[1] = graded(regions[1], original=regions[0])
    return Measurement(
        operator=station.settings.person,
        sample=job.sample,
        profile=profile.id,
        override=override,
        regions=tuple(regions),
        notes=tuple(notes),
    )


def record(station: Station, photographs: Photographs, measurement: Measurement) -> Measurement:
    """Keep the raw files first, so that no logged measurement is ever without them."""
    kept = [
        {lamp: station.records.raw_files.keep(frame.data) for lamp, frame in each.frames.items()}
        for each in photographs.captures
    ]
    return station.log.append(measurement.changed(captures=kept))


def standards_for(station: Station, job: Job) -> list[Standard]:
    return [station.standards.get(name) for name in job.standards]


def reader_for(
    profile: Profile, capture: Capture, job: Job, standards: Sequence[Standard]
) -> Reader:
    """A batch is estimated as its standard was, so that their errors cancel."""
    _lamps(profile, capture.lamps, standards)
    material = job.material
    if material is None and standards and standards[0].reading.identity == profile.identity:
        material = standards[0].material or GENERAL
    return Reader(profile, capture.lamps, material)


def override_for(station: Station, profile: Profile, job: Job) -> str | None:
    """The override to put on record, if one is needed. Refuses if the job gives no reason."""
    if not (problem := _objection(station, profile)):
        return None
    if not (job.override and job.override.strip()):
        raise InputError(f"{problem} To go on all the same, ", Option("override", "REASON"), ".")
    return f"{job.override.strip()} ({problem})"


def cautions(station: Station, profile: Profile, overridden: bool) -> list[str]:
    """Notes on the calibration. An override says so itself."""
    notes = [] if overridden or not (problem := _objection(station, profile)) else [problem]
    if profile.summary.tile is None:
        notes.append("Without a white tile, the lamp's identity, level and colour went unchecked.")
    return notes


def _objection(station: Station, profile: Profile) -> str | None:
    captured = profile.summary.captured
    return objection(station.runs, profile.identity, captured, station.settings.limits)


def _lamps(
    profile: Profile, asked: Sequence[str], standards: Sequence[Standard]
) -> tuple[str, ...]:
    """Those asked for, which must be the ones that the standards were measured under."""
    asked = listed(asked) if isinstance(asked, str) else list(asked)
    lamps = profile.lamps(profile.summary.lamps if asked == ["all"] else asked)
    for standard in standards:
        if own := profile.lamps(standard.reading.lamps):
            if lamps and lamps != own:
                raise InputError(
                    f"Standard '{standard.name}' was measured under {', '.join(own)}: "
                    f"measure the batch under those lamps, not {', '.join(lamps)}."
                )
            lamps = own
    return lamps
