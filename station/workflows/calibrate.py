"""Calibrating: propose a candidate, then accept it or keep it as rejected."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from profiles.errors import StoreError
from profiles.store import Identity, Version
from station.charts.layout import Chart
from station.errors import InputError
from station.spectra.metrics import delta_e
from station.spectra.types import Array
from station.workflows import chart_shots
from station.workflows.acceptance import caveats, over_limits
from station.workflows.bench import Bench, open_bench
from station.workflows.board import Board, flat_fields, forget_boards, read_boards, shoot_boards
from station.workflows.chart_shots import ChartShots
from station.workflows.comparison import Comparison, compare
from station.workflows.materials import (
    carried_over,
)
from station.workflows.operator import Operator, Place, Progress
from station.workflows.profile import Material, Method, Profile
from station.workflows.read_reference import read_on_bench
from station.workflows.references import Reference
from station.workflows.settings import LAMP_NAME, MAX_LAMPS, Tile
from station.workflows.station import Station, with_colours
from station.workflows.training import Recipe, train


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What to calibrate with. Whatever is left out comes from the settings."""

    chart: str | None = None
    serial: str | None = None
    reference: Reference | None = None  # instead of a stored one
    # By lamp, instead of the camera. None stands for the main lamp.
    raw_files: Mapping[str | None, Path] = field(default_factory=dict)
    flat_files: Mapping[str | None, Path] = field(default_factory=dict)
    board: bool = True
    corners: Array | None = None
    tile: Tile | None = None
    libraries: Mapping[str, Array] = field(default_factory=dict)  # by material
    method: Method = "default"
    k: float | None = None


@dataclass(frozen=True, eq=False)
class Candidate:
    profile: Profile
    chart: Chart
    left_out: Array  # each patch's spectrum, estimated without it
    reasons: list[str]  # why it may not be used; none if it passes
    comparison: Comparison | None
    notes: list[str]

    @property
    def delta_e(self) -> Array:
        return delta_e(self.left_out, self.profile.pairs.reflectance)


def calibrate(station: Station, operator: Operator, plan: Plan) -> tuple[Candidate, Version]:
    """Propose a candidate and store it. It becomes active if it passes its limits."""
    candidate = propose(station, operator, plan)
    return candidate, keep(station, candidate.profile, candidate.reasons)


def propose(station: Station, operator: Operator, plan: Plan) -> Candidate:
    chart = station.chart(plan.chart)
    with open_bench(station, operator) as bench:
        reference = plan.reference or _reference(bench, chart, plan)
        chart = with_colours(chart, reference.reflectance)
        if plan.raw_files:
            files = _by_lamp(plan.raw_files, station.settings.lamps.names)
            shots = chart_shots.read_chart_files(operator, chart, files, plan.corners)
            boards = read_boards(_by_lamp(plan.flat_files, shots.lamps))
            frame = shots.main.frame
            identity = station.identity(frame.camera_model, frame.camera_serial)
        else:
            identity = bench.identity
            shots, boards = _shoot(bench, chart, plan)
        flats = flat_fields(boards, shots)
        active = None
        with suppress(StoreError, InputError):  # a new calibration is the cure for a damaged one
            active = station.profile(identity)
        tile = plan.tile or station.settings.tile
        libraries = {name: Material(spectra) for name, spectra in plan.libraries.items()}
        had_tile = bool(active and active.details.tile)
        recipe = Recipe(chart, reference, tile, flats, libraries, plan.method, plan.k, had_tile)
        return assess(bench, identity, recipe, shots, active)


def assess(
    bench: Bench, identity: Identity, recipe: Recipe, shots: ChartShots, active: Profile | None
) -> Candidate:
    profile, left_out = train(bench.operator, identity, recipe, shots)
    notes = caveats(profile)
    comparison = None
    if active:
        notes += carried_over(bench.operator, active, profile)
        bench.operator.report(Progress("Comparing with the active profile"))
        try:
            comparison = compare(active, profile, shots)
        except InputError as error:
            notes.append(f"Not compared with the active profile. {error}")
    errors = delta_e(left_out, profile.pairs.reflectance)
    reasons = over_limits(errors, profile, active, bench.settings.limits)
    return Candidate(profile, recipe.chart, left_out, reasons, comparison, notes)


def keep(
    station: Station,
    profile: Profile,
    rejected: Sequence[str] = (),
    *,
    attended: bool = True,
    by: str | None = None,
) -> Version:
    """Store a profile, and make it active unless there are reasons to reject it."""
    by = by or station.settings.person
    details = profile.details.model_dump(mode="json")
    version = station.store.add(profile.identity, details, profile.arrays, by=by, rejected=rejected)
    return version if rejected else station.store.activate(version.id, by=by, attended=attended)


def _by_lamp(files: Mapping[str | None, Path], known: Sequence[str]) -> dict[str, Path]:
    spelled = {lamp.casefold(): lamp for lamp in known}
    named = {
        spelled.get(lamp.casefold(), lamp) if lamp else known[0]: path
        for lamp, path in files.items()
    }
    if len(named) < len(files) or len(named) > MAX_LAMPS:
        raise InputError(f"Give one file for each of up to {MAX_LAMPS} lamps, as LAMP=FILE.")
    for lamp in named:
        if not re.match(LAMP_NAME, lamp):
            raise InputError(f"'{lamp}' is no lamp name: use a few letters and digits, as in D65.")
    return named


def _reference(bench: Bench, chart: Chart, plan: Plan) -> Reference:
    serial = plan.serial or bench.settings.chart_serials.get(chart.name)
    if stored := bench.station.references.of_chart(chart.name, serial):
        if len(stored) > 1:
            raise InputError(
                f"Several {chart.name} charts have references "
                f"({', '.join(each.serial for each in stored)}): "
                "name the one in use with --serial, or under chart_serials in the settings."
            )
        return stored[0]
    if bench.settings.instrument and not plan.raw_files:
        reference = read_on_bench(bench, chart, bench.station.chart_serial(chart, serial))
        if reference.complete:
            return reference
    which = f"{chart.name} '{serial}'" if serial else chart.name
    raise InputError(
        f"Chart {which} has no finished reference: run station reference read, "
        "or station reference import, or give its spectra with --reference FILE."
    )


def _shoot(bench: Bench, chart: Chart, plan: Plan) -> tuple[ChartShots, dict[str, Board]]:
    if plan.flat_files:
        raise InputError("Flat board files go with --raw: give the chart's files too.")
    lamps = bench.settings.lamps.names
    boards = shoot_boards(bench) if plan.board else {}
    text = f"Lay the {chart.title} in the middle of the cabinet, with the white tile in its place."
    bench.ask(Place(chart.name, text=text, assumed=not boards))
    shutters = {lamp: board.shutter for lamp, board in boards.items()}
    shots = chart_shots.shoot_chart(
        bench, chart, lamps, shutters, plan.corners, lit_already=len(lamps) == 1
    )
    forget_boards(bench)
    return shots, boards
