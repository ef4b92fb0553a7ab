"""Settling a lot: by more frames, by the instrument, or by the operator's decision."""

from collections.abc import Callable
from dataclasses import replace
from typing import get_args

from station.acquisition.bench import Bench
from station.acquisition.instrument import read_sample
from station.acquisition.requests import SAMPLE, STANDARD, Aim, Place
from station.acquisition.sample import shoot_sample, with_lamp
from station.errors import InputError, Option
from station.measuring.areas import Areas
from station.measuring.judging import instrument_verdict
from station.measuring.regions import with_white_indices
from station.quality.words import colour_name
from station.records.measurement import Action, Amendment, Measurement, Region
from station.records.reading import Reading
from station.records.standards import Standard
from station.spectra.types import Geometry
from station.workflows.job import Job
from station.workflows.materials import learn_pair
from station.workflows.measure import (
    Photographs,
    another_placement,
    areas_of,
    photograph,
    record,
    standards_for,
    work_out,
)
from station.workflows.operator import Operator
from station.workflows.regions import rework
from station.workflows.standards import read_standard_by_instrument
from station.workflows.station import Station, operator_optional


@operator_optional
def measure_until_settled(
    station: Station,
    operator: Operator,
    job: Job,
    go_on: Callable[[Measurement], bool] = lambda measurement: True,
    review: Callable[[Areas], Areas] | None = None,
) -> Measurement:
    """Measure, and then take each advised step for as long as `go_on` says so.

    `review` may change the regions that were found, or give them their lots.
    """
    photographs = photograph(station, operator, job)
    if review:
        job = replace(job, areas=review(areas_of(station, photographs, job)))
    shown = record(station, photographs, work_out(station, photographs, job))
    # A further lamp cannot be lit for a file.
    while shown.advice and not (job.raw_files and shown.advice.lamp) and go_on(shown):
        photographs, shown = follow_advice(station, operator, photographs, job, shown)
    return shown


def follow_advice(
    station: Station, operator: Operator, photographs: Photographs, job: Job, shown: Measurement
) -> tuple[Photographs, Measurement]:
    """Take the step that the verdict advises. A logged measurement is amended, not repeated."""
    if not (advice := shown.advice):
        raise InputError("There is no further step that would settle this verdict.")
    if advice.step == "instrument":
        logged = shown if shown.id else record(station, photographs, shown)
        return photographs, settle(station, operator, logged.id)
    profile, captures = photographs
    with station.bench(operator) as bench:
        if advice.lamp:
            captures = [with_lamp(bench, profile, captures[0], advice.lamp)]
        else:
            bench.ask(Place(SAMPLE, text=f"{another_placement(job)} for one more placement."))
            captures = [*captures, shoot_sample(bench, profile, captures[0].lamps)]
    photographs = Photographs(profile, captures)
    what = f"Measured under lamp {advice.lamp} too" if advice.lamp else "Placed once more"
    return photographs, rework(station, photographs, job, shown, what)


@operator_optional
def settle(
    station: Station,
    operator: Operator,
    id: int | None = None,
    region: str | None = None,
    *,
    placements: int | None = None,
    geometry: str | None = None,
) -> Measurement:
    """Read a logged lot with the instrument, and log its verdict beside the camera's.

    By default that is the latest measurement's open regions or, if none is open, all its judged
    ones. `geometry` says how a standard was read, where its file did not.
    """
    measurement = station.log.latest() if id is None else station.log.get(id)
    regions = {index: measurement.regions[index] for index in measurement.regions_named(region)}
    judged = {index: each.verdict for index, each in regions.items() if each.verdict}
    if not judged:
        raise InputError(f"Measurement {measurement.id} has no standard to be settled against.")
    with station.bench(operator) as bench:
        for index in [index for index, verdict in judged.items() if verdict.is_open] or judged:
            measurement = _settle_region(station, bench, measurement, index, placements, geometry)
    return measurement


@operator_optional
def read_lot(
    station: Station, operator: Operator, job: Job, *, geometry: str | None = None
) -> Measurement:
    """Measure with the instrument alone. Of the job, the standard, lot and name count."""
    if (
        len(standards := standards_for(station, job)) > 1
        or job.colours
        or job.raw_files
        or job.is_tray
    ):
        raise InputError("The instrument reads one plain sample, against one standard.")
    placements = job.placements if job.placements > 1 else None
    with station.bench(operator) as bench:
        unread = Region(label="1", lot=job.lot, standard=next(iter(standards), None))
        region, _ = _read_region(station, bench, unread, placements, geometry)
    by = station.settings.person
    return station.log.append(Measurement(operator=by, sample=job.sample, regions=(region,)))


def decide(
    station: Station, action: Action, reason: str, id: int | None = None, region: str | None = None
) -> Measurement:
    """Put on record what is to be done with a lot. Its verdict stays as it is."""
    if action not in get_args(Action):
        raise InputError(f"A decision is one of {', '.join(get_args(Action))}, not '{action}'.")
    if not reason.strip():
        raise InputError("A decision needs a reason.")
    measurement = station.log.latest() if id is None else station.log.get(id)
    chosen = measurement.regions_named(region)
    what = f"Decided to {action}" + (f" {region}" if region else "")
    labels = tuple(measurement.regions[index].label for index in chosen) if region else ()
    amendment = Amendment(
        what=what, by=station.settings.person, reason=reason.strip(), regions=labels, decides=True
    )
    return station.log.amend(
        measurement.id or 0, amendment, lambda old: old.with_regions(chosen, decision=action)
    )


def _settle_region(
    station: Station,
    bench: Bench,
    measurement: Measurement,
    index: int,
    placements: int | None,
    geometry: str | None,
) -> Measurement:
    before = measurement.regions[index]
    piece = len(measurement.regions) > 1
    region, readings = _read_region(station, bench, before, placements, geometry, piece)
    which = f" region {region.label}" * piece
    amendment = Amendment(what=f"Settled{which} by the instrument", by=station.settings.person)
    new = {
        name: getattr(region, name)
        for name in ("instrument", "instrument_verdict", "standard", "white")
    }
    settled = station.log.amend(
        measurement.id or 0, amendment, lambda old: old.with_regions([index], **new)
    )
    # Only once, since a lot that is read again is still one sample.
    # The instrument sees a lace's backing too, and only a spot of an unlevel piece.
    plain = before.cover is None and not (before.doubts or before.levelness or before.area_fraction)
    if before.camera and not before.instrument and plain:
        learn_pair(station, region.lot or f"measurement {settled.id}", before.camera, readings)
    return settled


def _read_region(
    station: Station,
    bench: Bench,
    region: Region,
    placements: int | None,
    geometry: str | None,
    one_of_several: bool = False,
) -> tuple[Region, list[Reading]]:
    """With the instrument's reading and verdict, and its readings in every geometry."""
    standard = region.standard and _with_instrument(station, bench, region.standard, placements)
    mode = standard.instrument if standard else None
    unstated = standard and (mode.geometry if mode else Geometry.UNKNOWN) == Geometry.UNKNOWN
    if standard and unstated and not geometry:
        offered = bench.step(bench.instrument().capabilities).geometries
        if len(offered) > 1:
            raise InputError(
                f"Standard '{standard.name}' does not say if it was read with its gloss, which is "
                "worth several ΔE on a dark shade: ",
                Option("geometry", offered[0]),
                f", or {offered[1]}.",
            )
    like = tuple(region.camera.values) if region.camera else ()
    what = f"lot {region.lot}" if region.lot else f"sample {region.label}"
    if one_of_several:
        what = f"{'colour' if region.area_fraction else 'piece'} {region.label}"
        what += f", lot {region.lot}" * bool(region.lot)
    aim = Aim(SAMPLE, region.label, like, text="")
    wanted = geometry if unstated or not standard else None
    readings, covariance = read_sample(
        bench, what, aim, mode, geometry=wanted, placements=placements
    )
    verdict = instrument_verdict(standard, readings[0], covariance) if standard else None
    if verdict and verdict.outcome == "pass" and region.flawed:
        verdict = verdict.changed(outcome="withheld", words="stained or unlevel")
    read = region.changed(instrument=readings[0], instrument_verdict=verdict, standard=standard)
    return with_white_indices(read), readings


def _with_instrument(
    station: Station, bench: Bench, standard: Standard, placements: int | None
) -> Standard:
    """An instrument's reading is held only against another's, so the standard may come first."""
    if standard.instrument or standard.stated:
        return standard
    if approved := station.records.prints.owning(standard.name):
        stored = next(each for each in approved.standards if each.name == standard.name)
        if not stored.instrument and stored.camera:
            aim = Aim(STANDARD, stored.name, tuple(stored.camera.values), text="")
            what = f"colour {stored.name} ({colour_name(stored.lab())}) of the approved print"
            readings, _ = read_sample(bench, what, aim, placements=placements)
            stored = stored.changed(instrument=readings[0])
            station.records.prints.add(approved.with_colour(stored), replace=True)
    elif not (stored := station.standards.get(standard.name)).instrument:
        stored = read_standard_by_instrument(station, bench, stored, placements)
    return standard.changed(instrument=stored.instrument)
