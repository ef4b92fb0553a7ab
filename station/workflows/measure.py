"""Measuring a sample, judging it against its standards, and logging the result."""

from collections.abc import Sequence
from hashlib import sha256
from itertools import product
from typing import NamedTuple

import numpy as np

from station.acquisition.requests import SAMPLE, Place
from station.acquisition.sample import read_capture, shoot_sample, usual_lamps
from station.calibration.profile import Profile
from station.calibration.training import GAIN_NOISE
from station.calibration.validity import objection
from station.config.limits import FIXED
from station.errors import InputError, Option
from station.estimation.difference import Repeatability
from station.imaging.box import Box
from station.imaging.capture import Capture
from station.measuring.judging import Judge
from station.measuring.reader import Reader
from station.measuring.regions import graded, judged, read_regions, with_white_indices
from station.measuring.standards_today import material_of, seen_lamps
from station.records.measurement import Measurement
from station.records.standards import Standard
from station.text import folded, listed
from station.workflows.job import Job
from station.workflows.operator import Operator
from station.workflows.station import Station, operator_optional

_LAMP_NOISE = 0.001  # what the white tile leaves of a frame's gain error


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
        lamps = _lamps(station, profile, job, standards)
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
    judge = judge_for(station, profile, job)
    regions, notes, unjudged = [], cautions(station, profile, decisive), 0.0
    for number, box in enumerate(job.boxes or [Box.central(captures[0].main.size)], 1):
        limits = station.settings.limits
        colours, said = read_regions(
            reader, captures, box, str(number), job.colours, limits, must_be_plain=decisive
        )
        colours = judged(judge, colours, standards)
        regions += [with_white_indices(each.changed(lot=job.lot), reader) for each in colours]
        areas = {each.label: each.area_fraction or 1 for each in colours if each.verdict}
        notes, unjudged = notes + said, max(unjudged, 1 - sum(areas.values()))
    if partly := bool(standards) and unjudged > FIXED.unjudged_area:
        notes.append(
            f"{unjudged:.0%} of the sample is of colours that no standard was given for, so it "
            "cannot pass: give a standard for each colour, or measure a plain part."
        )
    if job.grades:
        if len(regions) != 2:
            raise InputError("Grades need two plain regions: the original, then the tested part.")
        regions[1] = graded(regions[1], original=regions[0])
    measurement = Measurement(
        operator=station.settings.person,
        sample=job.sample,
        profile=profile.id,
        override=override,
        regions=tuple(regions),
        notes=tuple(notes),
        same_recipe=job.same_recipe,
        unjudged=partly,
    )
    if job.raw_files:
        _require_new(station, photographs, measurement)
    return measurement


def record(station: Station, photographs: Photographs, measurement: Measurement) -> Measurement:
    """Keep the raw files first, so that no logged measurement names one that is not there."""
    logged = station.log.append(with_raw_files(station, photographs, measurement))
    if reading := measurement.regions[0].camera:
        station.records.scatter.add(photographs.profile.identity, np.array(reading.responses))
    return logged


def with_raw_files(
    station: Station, photographs: Photographs, measurement: Measurement
) -> Measurement:
    """Keep its raw files and name them. A disk too full for them does not cost the verdict."""
    frames = [frame for each in photographs.captures for frame in each.frames.values()]
    kept = station.records.raw_files.keep_if_room([frame.data for frame in frames])
    captures = [
        {lamp: sha256(frame.data).hexdigest() for lamp, frame in each.frames.items()}
        for each in photographs.captures
    ]
    notes = () if kept else ("The disk is nearly full, so the raw files were not kept: make room.",)
    return measurement.changed(captures=captures, raw_kept=kept, notes=measurement.notes + notes)


def judge_for(station: Station, profile: Profile, job: Job) -> Judge:
    by_lamp = _LAMP_NOISE if profile.summary.tile else GAIN_NOISE
    steps = {"lamp"} if job.raw_files else {"lamp", "placement"}
    return Judge(
        profile,
        station.stored_profile,
        station.records.scatter.repeatability(profile.identity, Repeatability(lamp=by_lamp)),
        same_recipe=job.same_recipe,
        material=job.material,
        steps=steps | {"instrument"} if station.settings.instrument else steps,
    )


def standards_for(station: Station, job: Job) -> list[Standard]:
    return [station.standards.get(name) for name in job.standards]


def reader_for(
    profile: Profile, capture: Capture, job: Job, standards: Sequence[Standard]
) -> Reader:
    """A batch is estimated as its standard's material."""
    material = job.material or (material_of(profile, standards[0]) if standards else None)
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
    station: Station, profile: Profile, job: Job, standards: Sequence[Standard]
) -> tuple[str, ...]:
    """Those asked for, or else the usual ones that the standards were seen under."""
    asked = listed(job.lamps) if isinstance(job.lamps, str) else list(job.lamps)
    if asked:
        return profile.lamps(profile.summary.lamps if asked == ["all"] else asked)
    lamps = usual_lamps(station.settings, profile)
    for own in filter(None, (seen_lamps(profile, each) for each in standards)):
        lamps = tuple(lamp for lamp in lamps if lamp in own) or own[:1]
    return lamps


def _require_new(station: Station, photographs: Photographs, new: Measurement) -> None:
    """Refuse a raw file whose same part is on record as the standard, or as another lot."""
    if not (new.lot or new.standards):
        return
    digests = (sha256(frame.data).hexdigest() for frame in photographs.captures[0].frames.values())
    for old in (
        m for digest in digests for m in station.log.matching(raw_file=digest) if not m.void
    ):
        for then, region in product(old.regions, new.regions):
            if not (then.box and region.box and then.camera):
                continue
            if Box(*region.box).overlap(Box(*then.box)) <= FIXED.same_region:
                continue
            standard = region.standard and station.standards.get(region.standard.name)
            used = None
            if standard and standard.camera == then.camera:
                used = f"standard '{standard.name}' itself"
            elif then.lot and region.lot and folded(then.lot) != folded(region.lot):
                used = f"lot '{then.lot}'"
            if used:
                raise InputError(
                    f"This raw file is no new measurement: it is on record as {used} "
                    f"(measurement {old.id}). Give the file of this lot."
                )
