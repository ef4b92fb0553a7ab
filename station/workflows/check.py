"""The quick daily test: has the station drifted since it was calibrated?"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from station.acquisition.bench import Bench
from station.acquisition.chart import shoot_chart
from station.acquisition.requests import SAMPLE, Place
from station.acquisition.sample import (
    LampFiles,
    as_raw_files,
    read_capture,
    shoot_sample,
    usual_lamps,
)
from station.calibration.drift import Drift, chart_responses, drift, lenient
from station.calibration.profile import GENERAL, Profile
from station.charts.shots import locate, read_patches
from station.errors import FrameError, InputError, Step
from station.imaging.box import Box
from station.measuring.standards_today import responses_today
from station.records.runs import Run
from station.spectra.metrics import delta_e
from station.workflows.operator import Operator
from station.workflows.station import Station, operator_optional


@operator_optional
def check(
    station: Station,
    operator: Operator,
    tiles: Sequence[str] = (),
    raw_files: Mapping[Any, Path | str] | Path | str | None = None,
) -> Run:
    """Against the chart, in the cabinet or in raw files, or against tiles measured as standards."""
    if tiles and raw_files:
        raise InputError("Raw files are checked against the chart, not against tiles.")
    run = Run(kind="check", booth=station.settings.booth)
    with station.bench(operator) as bench:
        try:
            if raw_files:
                _check_files(station, run, as_raw_files(raw_files))
            elif tiles:
                profile = station.require_profile(bench.identity)
                _conclude(station, run, profile, _tile_drift(station, bench, profile, tiles))
            else:
                profile = station.require_profile(bench.identity)
                check_chart(station, bench, run, profile, usual_lamps(station.settings, profile))
        except FrameError as error:
            # It says nothing of the calibration, but must not look as if it never ran.
            run.fault, run.reasons = "input", [str(error)]
            station.runs.save(run)
            raise
    station.runs.save(run)
    return run


def check_chart(
    station: Station, bench: Bench, run: Run, profile: Profile, lamps: Sequence[str]
) -> None:
    """Shoot the chart under these lamps, and fill in the run."""
    chart = station.chart_of(profile)
    text = f"Lay the {chart.title} in the middle of the cabinet."
    bench.ask(Place(chart.name, text=text, assumed=True))
    shots = shoot_chart(bench, chart, lamps, profile.summary.shutters, lit_already=True)
    responses = chart_responses(profile, shots.fresh, lenient(bench.limits))
    _conclude(station, run, profile, drift(profile, responses))


def _check_files(station: Station, run: Run, files: LampFiles) -> None:
    limits = station.settings.limits
    profile, capture = read_capture(files, station.profile_for, limits)
    chart = station.chart_of(profile)
    frames = {
        lamp: read_patches(frame, chart, locate(frame, chart), lamp)
        for lamp, frame in capture.frames.items()
    }
    _conclude(station, run, profile, drift(profile, chart_responses(profile, frames, limits)))


def _conclude(station: Station, run: Run, profile: Profile, moved: Drift) -> None:
    run.about(profile.id, profile.identity, profile.summary.captured)
    run.drift_mean, run.drift_max = moved.mean, moved.max
    if excess := moved.excess(station.settings.limits):
        run.reasons.append(f"Readings have drifted by {excess}: clean up, or calibrate again.")
    run.conclude("passed", "failed")
    run.calibration_holds = not excess


def _tile_drift(station: Station, bench: Bench, profile: Profile, tiles: Sequence[str]) -> Drift:
    standards = [station.standards.get(name) for name in tiles]
    moved = []
    for standard in standards:
        if not (then := standard.camera) or then.identity != profile.identity:
            problem = f"Check tile '{standard.name}' was not measured at this station: "
            raise InputError(problem, Step.ADD_STANDARD, ".")
        text = f"Lay check tile {standard.name} in the middle of the cabinet."
        alone = len(standards) == 1
        bench.ask(Place(SAMPLE if alone else standard.name, text=text, assumed=alone))
        capture = shoot_sample(bench, profile, profile.lamps(then.lamps))
        today = capture.responses(Box.central(capture.main.size)).responses
        old = responses_today(profile, station.stored_profile, [then], capture.lamps)
        estimator = profile.estimators[GENERAL, capture.lamps]
        before = estimator.reflectance(old.responses)[0] if old else then.values
        moved.append(delta_e(estimator.reflectance(today[None])[0], before))
    return Drift(tuple(tiles), np.array(moved))
