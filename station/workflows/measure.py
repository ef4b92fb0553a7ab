"""Measuring a sample, judging it against a standard, and logging the result."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from station.errors import FrameError, InputError
from station.imaging.box import Box
from station.quality.fastness import change_grade, staining_grade
from station.quality.log import Measurement, RegionResult
from station.quality.reading import Reading
from station.quality.standards import Standard
from station.quality.verdict import judge
from station.workflows.bench import open_bench
from station.workflows.capture import Capture, read_capture, shoot_sample
from station.workflows.job import Job, lamps_for, override_for, standard_for, terms_for
from station.workflows.operator import SAMPLE, Operator, Place
from station.workflows.print_colours import split_colours
from station.workflows.readings import Seen, see
from station.workflows.station import Station

# A print's colour this near the standard, in ΔE*ab, is a shade of it and not another colour.
_SAME_COLOUR = 5.0


def measure(station: Station, operator: Operator, job: Job) -> Measurement:
    captures = photograph(station, operator, job)
    return record(station, captures, evaluate(station, captures, job))


def measure_print(
    station: Station, operator: Operator, job: Job, standards: Sequence[str]
) -> list[Measurement]:
    """One capture, logged once for each standard, without the colours that are another's."""
    if job.colours is None:
        raise InputError("Several standards are for the colours of a print: add --colours.")
    jobs = [replace(job, standard=station.standards.get(name).name) for name in standards]
    captures = photograph(station, operator, jobs[0])
    results = [evaluate(station, captures, each) for each in jobs]
    judged = {region.label for each in results for region in each.regions if region.verdict}
    logged = []
    for result in results:
        own = tuple(each for each in result.regions if each.verdict or each.label not in judged)
        logged.append(record(station, captures, result.model_copy(update={"regions": own})))
        judged.update(each.label for each in own)
    return logged


def photograph(station: Station, operator: Operator, job: Job) -> list[Capture]:
    """A capture for each placement."""
    standard = standard_for(station, job)
    if job.raw_files:
        if job.placements > 1 or job.lamps:
            raise InputError("Raw files are one placement, and name their own lamps: LAMP=FILE.")
        return [read_capture(station, job.raw_files)]
    with open_bench(station, operator) as bench:
        profile = station.require_profile(bench.identity)
        if standard:
            override_for(station, profile, job)
        profile.material_name(job.material)
        lamps = lamps_for(station, profile, job.lamps, standard)
        captures = []
        for done in range(job.placements):
            text = f"Move or turn the sample for placement {done + 1} of {job.placements}."
            text = text if done else "Lay the sample in the middle of the cabinet."
            bench.ask(Place(SAMPLE, text=text, assumed=not done))
            captures.append(shoot_sample(bench, profile, lamps))
        return captures


def evaluate(
    station: Station, captures: Sequence[Capture], job: Job, *, binding: bool = False
) -> Measurement:
    """The result, not yet logged. `binding`: it is to be a standard, so it must be sound too."""
    binding = binding or job.standard is not None or job.grades
    standard, reader, override, notes = terms_for(station, captures[0], job, binding=binding)
    boxes = job.regions or [Box.central(captures[0].main.size)]

    def read(seen: Sequence[Seen], what: str) -> Reading:
        unevenness = max(map(reader.unevenness, seen))
        if unevenness:
            problem = f"{what} is not one colour, or has glare (ΔE {unevenness:.1f} within it)"
            if binding:
                raise FrameError(f"{problem}: turn the sample, or pick a plain part of it.")
            notes.append(f"{problem}: this is its average.")
        return reader.read(np.array([each.responses for each in seen]), unevenness)

    regions = []
    for number, box in enumerate(boxes, 1):
        if job.colours is None:
            reading = read([see(capture, box) for capture in captures], f"Region {box}")
            parts = [RegionResult(label=str(number), box=box, reading=reading)]
        else:
            colours = split_colours(captures, box, job.colours)
            parts = [
                RegionResult(
                    label=f"{number}.{rank}",
                    box=box,
                    area_fraction=colour.area,
                    reading=read(colour.seen, f"Part {number}.{rank} of region {box}"),
                )
                for rank, colour in enumerate(colours, 1)
            ]
            if (rest := 1 - sum(colour.area for colour in colours)) > 0.005:
                notes.append(f"Further colours cover {rest:.0%} of region {box}, unmeasured.")
        regions += _judged(parts, standard) if standard else parts
    if standard and not all(region.verdict for region in regions):
        notes.append(f"Only the colour most like standard '{standard.name}' is judged against it.")

    grades = {}
    if job.grades:
        if len(regions) != 2 or job.colours:
            raise InputError("Grades need two plain regions: the original, then the tested part.")
        original, tested = (region.reading.values for region in regions)
        grades = {
            "change": change_grade(original, tested),
            "staining": staining_grade(original, tested),
        }
    return Measurement(
        operator=station.settings.person,
        lot=job.lot,
        sample=job.sample,
        standard=standard,
        profile=reader.profile.id,
        override=override,
        regions=tuple(regions),
        notes=tuple(notes),
        grades=grades,
    )


def record(station: Station, captures: Sequence[Capture], measurement: Measurement) -> Measurement:
    """Keep the raw files first, so that no logged measurement is ever without them."""
    frames = [frame for capture in captures for frame in capture.frames.values()]
    hashes = tuple(station.raw_files.keep(frame.data) for frame in frames)
    return station.log.append(measurement.model_copy(update={"raw_hashes": hashes}))


def _judged(parts: Sequence[RegionResult], standard: Standard) -> list[RegionResult]:
    """The nearest colour is judged however far off it is, so a missing colour fails."""
    target = standard.reading.lab()
    distances = [float(np.linalg.norm(part.reading.lab() - target)) for part in parts]
    return [
        part.model_copy(update={"verdict": judge(standard, part.reading)})
        if distance <= max(min(distances), _SAME_COLOUR)
        else part
        for part, distance in zip(parts, distances, strict=True)
    ]
