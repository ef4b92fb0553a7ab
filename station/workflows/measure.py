"""Measuring a sample, judging it against its standards, and logging the result."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from station.acquisition.requests import SAMPLE, Place
from station.acquisition.sample import read_capture, shoot_sample, usual_lamps
from station.calibration.profile import Profile
from station.calibration.training import GAIN_NOISE
from station.calibration.validity import objection
from station.errors import InputError, Option
from station.estimation.difference import Repeatability
from station.imaging.capture import Capture
from station.measuring.areas import Areas
from station.measuring.examining import Examination
from station.measuring.fastness import examine_fastness
from station.measuring.finding import (
    doubting_bare,
    every_piece,
    one_sample,
    placed_again,
    rectangles,
)
from station.measuring.judging import Judge
from station.measuring.overlay import kept_picture
from station.measuring.reader import Reader
from station.measuring.regions import graded, region_notes
from station.measuring.sighting import SurveyedCapture
from station.measuring.standards_today import material_of, seen_lamps
from station.measuring.survey import surveyed
from station.measuring.trays import in_places
from station.measuring.used_files import marked_if_used
from station.records.layout import RegionLayout
from station.records.measurement import Measurement
from station.records.prints import PrintStandard
from station.records.standards import Standard
from station.text import first_few, listed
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
    with station.bench(operator) as bench, ThreadPoolExecutor(1) as meanwhile:
        profile = station.require_profile(bench.identity)
        if _decides(job, standards):  # refuse before the work, not after it
            override_for(station, profile, job)
        profile.material_name(job.material)
        lamps = _lamps(station, profile, job, standards)
        meanwhile.submit(_fit_material, profile, lamps, job, standards)
        captures, prepare = [], partial(_look_for_pieces, profile, job)
        for done in range(job.placements):
            text = f"{another_placement(job)} for placement {done + 1} of {job.placements}."
            text = text if done else "Lay the sample in the middle of the cabinet."
            bench.ask(Place(SAMPLE, text=text, assumed=not done))
            captures.append(shoot_sample(bench, profile, lamps, prepare))
        return Photographs(profile, captures)


def _look_for_pieces(profile: Profile, job: Job, capture: Capture) -> None:
    """The slow first step of `work_out`, whose result is kept with the capture."""
    survey = surveyed(profile, capture)
    survey.finding(whole=not job.is_tray)
    survey.passed_light, survey.edge_light  # noqa: B018


def _fit_material(
    profile: Profile, lamps: Sequence[str], job: Job, standards: Sequence[Standard]
) -> None:
    """Learn from the material's pairs, which is kept with the profile."""
    for geometry in {None, *(each.instrument.geometry for each in standards if each.instrument)}:
        reader = Reader(profile, lamps, _material(profile, job, standards), geometry)
        reader.estimate(profile.pairs.under(reader.lamps).responses[:1])


def areas_of(station: Station, photographs: Photographs, job: Job) -> Areas:
    """Where the job's regions lie, with their lots. Change them, and give them as `Job.areas`."""
    survey = surveyed(photographs.profile, photographs.captures[0])
    if job.areas is not None:
        if not job.areas:
            raise InputError("There is no region left to measure: add one.")
        return job.areas
    patterned = bool(job.colours) or any(map(station.records.prints.find, _names(station, job)))
    if job.regions:
        areas = rectangles(job.boxes, survey.size)
    elif job.is_tray or job.grades:
        areas = every_piece(survey, whole=patterned)
    else:
        areas = one_sample(survey, patterned=patterned)
    if job.tray:
        areas = in_places(areas, station.records.trays.get(job.tray), survey.size)
    return areas.with_lots(job.lots, job.piece_standards)


def work_out(
    station: Station,
    photographs: Photographs,
    job: Job,
    *,
    as_standard: bool = False,
    amending: int | None = None,
) -> Measurement:
    """The measurement, not yet logged. `amending` is the id of a logged one that it replaces."""
    (profile, captures), standards = photographs, standards_for(station, job)
    # Where something is decided by the result, the calibration and the regions must be sound.
    decisive = as_standard or _decides(job, standards)
    shot = captures[0].main.captured if job.raw_files else None
    override = override_for(station, profile, job, shot) if decisive else None
    found = Examination(
        reader_for(profile, captures[0], job, standards),
        judge_for(station, profile, job),
        station.settings.limits,
        must_be_sound=as_standard or job.grades,
        notes=cautions(station, profile, decisive, shot),
    )
    shots = [SurveyedCapture(capture, surveyed(profile, capture)) for capture in captures]
    fastness = job.fastness and examine_fastness(found, shots[0], job.fastness, job.lot)
    if areas := None if fastness else areas_of(station, photographs, job):
        _examine(station, found, shots, areas, job, decisive)
    regions = found.regions
    if job.grades:
        if len(regions) != 2:
            raise InputError("Grades need two plain regions: the original, then the tested part.")
        regions[1] = graded(regions[1], original=regions[0])
    # A print's colours answer for themselves.
    bare = [r.label for r in regions if not r.verdict and r.area_fraction is None]
    if partly := bool(bare and (standards or job.nearest)):
        found.notes.append(f"Region {first_few(bare)} has no standard, so the whole cannot pass.")
    measurement = Measurement(
        operator=station.settings.person,
        sample=job.sample,
        profile=profile.id,
        override=override,
        regions=tuple(regions),
        layout=_layout(areas, job) if areas else None,
        notes=(*(note for region in regions for note in region_notes(region)), *found.notes),
        same_recipe=job.same_recipe,
        unjudged=partly or found.unjudged,
        failures=tuple(found.failures),
        fastness=fastness,
        fine_lines=found.unmeasured,
    )
    if job.raw_files and not (as_standard or amending):
        return marked_if_used(station.log, captures[0], measurement, standards)
    return measurement


def _layout(areas: Areas, job: Job) -> RegionLayout:
    choices = "standards", "colours", "threads", "material", "nearest", "grades"
    chosen = {name: getattr(job, name) for name in choices}
    return RegionLayout(areas=tuple(areas.kept), notes=areas.notes, **chosen)


def _examine(
    station: Station,
    found: Examination,
    shots: Sequence[SurveyedCapture],
    areas: Areas,
    job: Job,
    decisive: bool,
) -> None:
    """Read each area in every placement, and judge it against what the job names for it."""
    found.notes += areas.notes
    survey, named = shots[0].survey, cache(partial(_standard_or_print, station))
    for area in areas:
        area.box.require_inside(survey.size)
    survey.finding(whole=not job.is_tray)  # for the floor under a rectangle
    first = [doubting_bare(survey, area) if decisive else area for area in areas]
    later = (placed_again(shot.survey, areas, whole=bool(job.colours)) for shot in shots[1:])
    places = [first, *later]
    for shot, placed in zip(shots, places, strict=True):
        shot.require_still(placed)
    known = cache(station.standards.list)
    for same in map(list, zip(*places, strict=True)):
        area = same[0] = replace(same[0], lot=same[0].lot or job.lot)
        placements = list(zip(shots, same, strict=True))
        wanted = [named(name) for name in ([area.standard] if area.standard else job.standards)]
        plain = [each for each in wanted if isinstance(each, Standard)]
        if len(plain) < len(wanted):
            if len(wanted) > 1 or job.grades or not isinstance(wanted[0], PrintStandard):
                raise InputError("A print is judged by itself: give no other standard with it.")
            found.add_print(placements, wanted[0])
        elif job.colours:
            found.add_colours(placements, job.colours, plain)
        else:
            seen = found.plain(placements, job.threads)
            if plain and not job.is_tray:
                seen.require_one_colour()
            found.add_piece(
                seen, plain, known if job.is_tray or job.nearest else tuple, job.nearest
            )


def record(station: Station, photographs: Photographs, measurement: Measurement) -> Measurement:
    """Keep the raw files first, so that no logged measurement names one that is not there.

    One that is not `new` comes back as it is, with no id.
    """
    if not measurement.new:
        return measurement
    logged = station.log.append(with_raw_files(station, photographs, measurement))
    if reading := measurement.regions[0].camera:
        station.records.scatter.add(photographs.profile.identity, np.array(reading.responses))
    return logged


def with_raw_files(
    station: Station, photographs: Photographs, measurement: Measurement
) -> Measurement:
    """Keep and name its raw files, and add its picture. A full disk does not cost the verdict."""
    frames = [frame for each in photographs.captures for frame in each.frames.values()]
    kept = station.records.raw_files.keep_if_room([frame.data for frame in frames])
    captures = [
        {lamp: frame.sha256 for lamp, frame in each.frames.items()} for each in photographs.captures
    ]
    notes = () if kept else ("The disk is nearly full, so the raw files were not kept: make room.",)
    return measurement.changed(
        captures=captures,
        raw_kept=kept,
        notes=measurement.notes + notes,
        picture=kept_picture(photographs.profile, photographs.captures[0], measurement.regions),
    )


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
    """All that the job names. A print stands for its colours."""
    named = [_standard_or_print(station, name) for name in _names(station, job)]
    return [s for each in named for s in ([each] if isinstance(each, Standard) else each.standards)]


def reader_for(
    profile: Profile, capture: Capture, job: Job, standards: Sequence[Standard]
) -> Reader:
    return Reader(profile, capture.lamps, _material(profile, job, standards))


def _material(profile: Profile, job: Job, standards: Sequence[Standard]) -> str | None:
    """A batch is estimated as its standard's material."""
    return job.material or (material_of(profile, standards[0]) if standards else None)


def override_for(
    station: Station, profile: Profile, job: Job, shot: datetime | None = None
) -> str | None:
    """The override to put on record, if one is needed. Refuses if the job gives no reason."""
    if not (problem := _objection(station, profile, shot)):
        return None
    if not (job.override and job.override.strip()):
        raise InputError(f"{problem} To go on all the same, ", Option("override", "REASON"), ".")
    return f"{job.override.strip()} ({problem})"


def cautions(
    station: Station, profile: Profile, overridden: bool, shot: datetime | None = None
) -> list[str]:
    """Notes on the calibration. An override says so itself."""
    notes = [] if overridden or not (problem := _objection(station, profile, shot)) else [problem]
    if profile.summary.tile is None:
        notes.append("Without a white tile, the lamp's identity, level and colour went unchecked.")
    return notes


def another_placement(job: Job) -> str:
    return "Turn each piece where it lies" if job.is_tray else "Move or turn the sample"


def _decides(job: Job, standards: Sequence[Standard]) -> bool:
    return bool(standards or job.grades or job.nearest or job.fastness)


def _names(station: Station, job: Job) -> list[str]:
    """Of every standard and print that the job may need, each once."""
    places = job.areas or (station.records.trays.get(job.tray).places if job.tray else ())
    names = [*job.standards, *job.piece_standards, *(place.standard for place in places)]
    return [*dict.fromkeys(name for name in names if name and name.strip())]


def _standard_or_print(station: Station, name: str) -> Standard | PrintStandard:
    if not (approved := station.records.prints.find(name)):
        return station.standards.get(name)
    if name in station.standards:
        raise InputError(f"Both a print and a standard are named '{name}': remove one of them.")
    return approved


def _objection(station: Station, profile: Profile, shot: datetime | None) -> str | None:
    captured = profile.summary.captured
    return objection(station.runs, profile.identity, captured, station.settings.limits, shot)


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
