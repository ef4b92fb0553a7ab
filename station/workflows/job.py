"""A request to measure, and the terms on which its captures are read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from station.errors import InputError
from station.imaging.box import Box
from station.quality.standards import Standard
from station.workflows.capture import Capture, usual_lamps
from station.workflows.print_colours import Colours
from station.workflows.profile import GENERAL, Profile, describe
from station.workflows.readings import Reader
from station.workflows.station import SIMULATED_BOOTH, Station
from station.workflows.validity import objection


@dataclass(frozen=True, kw_only=True)
class Job:
    """What to measure, and what to make of it."""

    regions: Sequence[Box] = ()  # by default, the middle fifth of the frame
    colours: Colours | None = None  # split each region into this many
    standard: str | None = None
    lamps: Sequence[str] = ()  # by default the standard's, or else the usual ones
    material: str | None = None
    placements: int = 1
    raw_files: Mapping[str | None, Path] = field(default_factory=dict)  # instead of the camera
    grades: bool = False  # grey-scale grades of the second region against the first
    lot: str = ""
    sample: str = ""
    override: str | None = None  # why a verdict is wanted from an expired or failed calibration


class Terms(NamedTuple):
    """On which a capture is read."""

    standard: Standard | None
    reader: Reader
    override: str | None
    notes: list[str]


def terms_for(station: Station, capture: Capture, job: Job, *, binding: bool) -> Terms:
    """`binding`: something is decided by the result, so the calibration must be sound."""
    profile, standard = capture.profile, standard_for(station, job)
    override = override_for(station, profile, job) if binding else None
    lamps_for(station, profile, capture.lamps, standard)
    reader = Reader(profile, capture.lamps, _material(profile, job, standard))
    notes = []
    if not binding and (problem := objection(station, profile.identity, profile.details.captured)):
        notes.append(problem)
    if profile.details.tile is None:
        notes.append("Without a white tile, the lamp's identity, level and colour went unchecked.")
    return Terms(standard, reader, override, notes)


def standard_for(station: Station, job: Job) -> Standard | None:
    if job.standard is None:
        return None
    standard = station.standards.get(job.standard)
    if f"'{SIMULATED_BOOTH}'" in standard.reading.station and not station.simulated:
        raise InputError(
            f"Standard '{standard.name}' was measured in the simulator: measure the real one."
        )
    return standard


def lamps_for(
    station: Station, profile: Profile, asked: Sequence[str], standard: Standard | None
) -> tuple[str, ...]:
    lamps = profile.lamps(profile.details.lamps if list(asked) == ["all"] else asked)
    if not (standard and standard.reading.lamps):
        return lamps or usual_lamps(station, profile)
    own = profile.lamps(standard.reading.lamps)
    if lamps and lamps != own:
        raise InputError(
            f"Standard '{standard.name}' was measured under {', '.join(own)}: "
            f"measure the batch under those lamps, not {', '.join(lamps)}."
        )
    return own


def _material(profile: Profile, job: Job, standard: Standard | None) -> str | None:
    """A batch is estimated as its standard was, so that their errors cancel."""
    if job.material is None and standard and standard.reading.station == describe(profile.identity):
        return standard.reading.material or GENERAL
    return job.material


def override_for(station: Station, profile: Profile, job: Job) -> str | None:
    """The override to put on record, if one is needed."""
    if not (problem := objection(station, profile.identity, profile.details.captured)):
        return None
    if not (job.override and job.override.strip()):
        raise InputError(f"{problem} To go on all the same, give a reason with --override.")
    return f"{job.override.strip()} ({problem})"
