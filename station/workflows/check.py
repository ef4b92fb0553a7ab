"""The quick daily test: has the station drifted since it was calibrated?"""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from station.errors import FrameError, InputError
from station.imaging.box import Box
from station.spectra.metrics import delta_e
from station.workflows.bench import Bench, open_bench
from station.workflows.capture import Capture, read_capture, shoot_sample, usual_lamps
from station.workflows.chart_shots import locate, read_patches, shoot_chart
from station.workflows.comparison import Drift, drift, seen_by
from station.workflows.operator import SAMPLE, Operator, Place
from station.workflows.profile import GENERAL, Profile, describe
from station.workflows.readings import Reader, see
from station.workflows.runs import Run
from station.workflows.station import Station


def check(
    station: Station,
    operator: Operator,
    tiles: Sequence[str] = (),
    raw_files: Mapping[str | None, Path] | None = None,
) -> Run:
    """Against the chart, in the cabinet or in raw files, or against tiles measured as standards."""
    if tiles and raw_files:
        raise InputError("Raw files are checked against the chart: leave out --tile.")
    run = Run(kind="check", booth=station.settings.booth)
    with open_bench(station, operator) as bench:
        try:
            if raw_files:
                _check_files(bench, run, read_capture(station, raw_files))
            elif tiles:
                profile = station.require_profile(bench.identity)
                conclude(bench, run, profile, _tile_drift(bench, profile, tiles))
            else:
                profile = station.require_profile(bench.identity)
                check_chart(bench, run, profile, usual_lamps(station, profile))
        except FrameError as error:
            # It says nothing of the calibration, but must not look as if it never ran.
            run.outcome, run.exit_code, run.reasons = "error", 2, [str(error)]
            station.runs.save(run)
            raise
    station.runs.save(run)
    return run


def _check_files(bench: Bench, run: Run, capture: Capture) -> None:
    profile, chart = capture.profile, bench.station.chart_of(capture.profile)
    frames = {
        lamp: read_patches(frame, chart, locate(frame, chart), lamp)
        for lamp, frame in capture.frames.items()
    }
    conclude(bench, run, profile, drift(profile, seen_by(profile, frames)))


def check_chart(bench: Bench, run: Run, profile: Profile, lamps: Sequence[str]) -> None:
    chart = bench.station.chart_of(profile)
    text = f"Lay the {chart.title} in the middle of the cabinet."
    bench.ask(Place(chart.name, text=text, assumed=True))
    shots = shoot_chart(bench, chart, lamps, profile.details.shutters, lit_already=True)
    conclude(bench, run, profile, drift(profile, seen_by(profile, shots.fresh, lenient=True)))


def conclude(bench: Bench, run: Run, profile: Profile, moved: Drift) -> None:
    run.about(profile.id, profile.identity, profile.details.captured)
    run.drift_mean, run.drift_max = moved.mean, moved.max
    if excess := moved.excess(bench.settings.limits):
        run.reasons.append(f"Readings have drifted by {excess}: clean up, or calibrate again.")
    run.conclude("passed", "failed")
    run.calibration_holds = not excess


def _tile_drift(bench: Bench, profile: Profile, tiles: Sequence[str]) -> Drift:
    standards = [bench.station.standards.get(name) for name in tiles]
    moved = []
    for standard in standards:
        then = standard.reading
        if then.station != describe(profile.identity):
            raise InputError(
                f"Check tile '{standard.name}' was not measured at this station: "
                "measure it with station standards add."
            )
        text = f"Lay check tile {standard.name} in the middle of the cabinet."
        alone = len(standards) == 1
        bench.ask(Place(SAMPLE if alone else standard.name, text=text, assumed=alone))
        capture = shoot_sample(bench, profile, profile.lamps(then.lamps))
        reader = Reader(profile, capture.lamps, then.material or GENERAL)
        now = reader.read(see(capture, Box.central(capture.main.size)).responses[None])
        moved.append(delta_e(now.values, then.values))
    return Drift(tuple(tiles), np.array(moved))
