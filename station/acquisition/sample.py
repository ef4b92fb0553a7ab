"""Photographing a sample as its profile requires, or reading such frames from files."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

from station.acquisition.bench import Bench
from station.acquisition.requests import Progress
from station.acquisition.shooting import StrayLight, lit_frame, steady_pair
from station.calibration.profile import Profile
from station.config.limits import FIXED, Limits
from station.config.settings import Settings
from station.errors import FrameError, InputError
from station.imaging.capture import Capture
from station.imaging.checks import require_distinct_lamps, require_light, tint
from station.imaging.exposure import has_clipped_area
from station.imaging.optics import require_same_camera
from station.imaging.raw import Frame, read_frame

# Raw files by lamp. None stands for the main lamp.
LampFiles = Mapping[str | None, Path]

_SHORTER = 0.63, 0.4  # of the shutter time: for a white, and for a fluorescent colour


def usual_lamps(settings: Settings, profile: Profile) -> tuple[str, ...]:
    """All that switch by themselves; where a hand must switch them, the main one."""
    lamps = profile.summary.lamps
    return tuple(lamp for lamp in lamps if lamp in settings.lamps.switched) or (lamps[0],)


def shoot_sample(
    bench: Bench,
    profile: Profile,
    lamps: Sequence[str],
    prepare: Callable[[Capture], object] = lambda capture: None,
) -> Capture:
    """Shoot what lies in the cabinet, at the calibration's shutter times.

    Each lamp's frame is worked on while the camera takes another, which shows that the lamp is
    steady. So is the whole capture, by `prepare`, which may be given one that is then dropped.
    """
    dark = StrayLight(bench, lamps, max(profile.summary.shutters[lamp] for lamp in lamps))
    known = profile.summary.lamps

    def with_frame(earlier: Sequence[Capture], lamp: str, frame: Frame) -> Capture:
        frame.sha256  # noqa: B018 - the log will need it
        parts = [*earlier, profile.capture({lamp: frame}, bench.limits)]
        capture = Capture.joined(parts, lamps[: lamps.index(lamp) + 1])
        if lamp == lamps[-1]:
            prepare(capture)
        return capture

    def under(earlier: Sequence[Capture], lamp: str) -> Capture:
        dark.before(lamp)
        lighting = profile.lightings[lamp]
        can_tell = lighting.tile is not None or len(known) == 1
        bench.light(lamp, assumed=can_tell and lamp == known[0] and len(lamps) == 1)
        bench.operator.report(Progress(f"Measuring under {lamp}", lamps.index(lamp), len(lamps)))
        first = lit_frame(bench, lamp, lighting.shutter)
        ahead = worker.submit(with_frame, earlier, lamp, first)
        frame, _ = steady_pair(bench, lamp, first)
        # For what is brighter than the chart's white. A tile makes up for any change of time.
        for shorter in _SHORTER if lighting.tile else [0.5] * lighting.can_halve:
            if has_clipped_area(frame):
                frame, _ = steady_pair(bench, lamp, lighting.shutter * shorter)
        dark.require_none(frame, lamp)
        return ahead.result() if frame is first else with_frame(earlier, lamp, frame)

    shot: list[Capture] = []
    with ThreadPoolExecutor(1) as worker:
        for lamp in lamps:
            shot = [bench.step(partial(under, shot, lamp))]
    return _checked_together(profile, shot[0], bench.limits)


def read_capture(
    files: LampFiles, profile_for: Callable[[Frame], Profile], limits: Limits
) -> tuple[Profile, Capture]:
    """The frames, and the profile of the camera that took them."""
    read = {lamp: read_frame(path) for lamp, path in files.items()}
    profile, frames = profile_for(first := next(iter(read.values()))), {}
    for typed, frame in read.items():
        (lamp,) = profile.lamps([typed or profile.summary.lamps[0]])
        if lamp in frames:
            raise InputError(f"There are two files for lamp {lamp}: give each as LAMP=FILE.")
        require_light(frame, lamp)
        require_same_camera(first, frame, files[typed])
        frames[lamp] = frame
    return profile, _checked_together(profile, profile.capture(frames, limits), limits)


def as_raw_files(files: Mapping[Any, Path | str] | Path | str) -> LampFiles:
    """From what a caller may give: paths as text, or one file for the main lamp."""
    by_lamp = files if isinstance(files, Mapping) else {None: files}
    return {lamp: Path(path) for lamp, path in by_lamp.items()}


def _checked_together(profile: Profile, capture: Capture, limits: Limits) -> Capture:
    """Without a tile, the frames can still show that two of them are under swapped lamps."""
    if profile.summary.tile is None and len(capture.lamps) > 1:
        scenes = {
            lamp: frame.overview[::4, ::4].mean(axis=(0, 1), dtype=float)
            for lamp, frame in capture.frames.items()
        }
        require_distinct_lamps(scenes, limits)
        balanced = {lamp: scene / profile.lightings[lamp].white for lamp, scene in scenes.items()}
        for first, second in combinations(balanced, 2):
            if tint(balanced[first], balanced[second]) > FIXED.swapped_lamps:
                raise FrameError(
                    f"The frame under {first} or {second} shows the wrong lamp: "
                    "check which frame was taken under which."
                )
    return capture


def with_lamp(bench: Bench, profile: Profile, capture: Capture, lamp: str) -> Capture:
    """The same placement, shot under one more lamp."""
    both = [capture, shoot_sample(bench, profile, [lamp])]
    lamps = profile.lamps([*capture.lamps, lamp])
    return _checked_together(profile, Capture.joined(both, lamps), bench.limits)
