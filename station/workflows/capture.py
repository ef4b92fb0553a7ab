"""Photographing a sample as its profile requires, or reading such frames from files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations
from pathlib import Path

from station.errors import FrameError, InputError
from station.imaging import checks
from station.imaging.exposure import brightest_area
from station.imaging.lighting import Lighting
from station.imaging.raw import Frame, read_frame
from station.spectra.types import Array
from station.workflows.bench import Bench
from station.workflows.operator import Progress
from station.workflows.profile import Profile, require_same_camera
from station.workflows.shooting import StrayLight, steady_pair
from station.workflows.station import Station

# A colourful scene changes with the lamp unlike a white, but not by this much.
_MOST_SCENE_TINT = 0.6


@dataclass(frozen=True, eq=False)
class Capture:
    """One placement of a sample: a checked frame under each lamp, in the profile's order."""

    profile: Profile
    frames: dict[str, Frame]

    @property
    def lamps(self) -> tuple[str, ...]:
        return tuple(self.frames)

    @property
    def main(self) -> Frame:
        return self.frames[self.lamps[0]]

    @cached_property
    def lightings(self) -> dict[str, Lighting]:
        return {lamp: self.profile.lighting(lamp) for lamp in self.frames}

    @cached_property
    def whites(self) -> dict[str, Array]:
        """What each frame is divided by, besides its flat field."""
        return {lamp: self.lightings[lamp].white_in(frame) for lamp, frame in self.frames.items()}


def usual_lamps(station: Station, profile: Profile) -> tuple[str, ...]:
    """All that switch by themselves; where a hand must switch them, the main one."""
    lamps = profile.details.lamps
    return tuple(lamp for lamp in lamps if lamp in station.settings.lamps.switched) or (lamps[0],)


def shoot_sample(bench: Bench, profile: Profile, lamps: Sequence[str]) -> Capture:
    """Shoot what lies in the cabinet, at the calibration's shutter times."""
    dark = StrayLight(bench, lamps)

    def under(lamp: str) -> Frame:
        dark.before(lamp)
        lighting = profile.lighting(lamp)
        can_tell = lighting.tile is not None or len(profile.details.lamps) == 1
        bench.light(lamp, assumed=can_tell and lamp == profile.details.lamps[0] and len(lamps) == 1)
        bench.operator.report(Progress(f"Measuring under {lamp}", lamps.index(lamp), len(lamps)))
        _, frame = steady_pair(bench, lamp, lighting.shutter)
        if lighting.tile and brightest_area(frame).max() > 0.98:
            # Brighter than the chart's white. The tile makes up for the change of time.
            _, frame = steady_pair(bench, lamp, lighting.shutter * 0.63)
        dark.require_none(frame, lamp)
        _check(profile, lamp, frame)
        return frame

    frames = {lamp: bench.step(partial(under, lamp)) for lamp in lamps}
    return _checked_together(Capture(profile, frames))


def read_capture(station: Station, files: Mapping[str | None, Path]) -> Capture:
    """From raw files by lamp; None stands for the profile's main lamp."""
    read = {lamp: read_frame(path) for lamp, path in files.items()}
    first = next(iter(read.values()))
    profile = station.require_profile(station.identity(first.camera_model, first.camera_serial))
    frames = {}
    for typed, frame in read.items():
        (lamp,) = profile.lamps([typed or profile.details.lamps[0]])
        if lamp in frames:
            raise InputError(f"There are two files for lamp {lamp}: give each as LAMP=FILE.")
        checks.require_light(frame, lamp)
        _check(profile, lamp, frame)
        require_same_camera(first, frame, files[typed])
        frames[lamp] = frame
    ordered = {lamp: frames[lamp] for lamp in profile.lamps(list(frames))}
    return _checked_together(Capture(profile, ordered))


def _check(profile: Profile, lamp: str, frame: Frame) -> None:
    profile.details.optics.require(frame, f"profile {profile.id}")
    profile.lighting(lamp).white_in(frame)


def _checked_together(capture: Capture) -> Capture:
    """Without a tile, the frames can still show that two of them are under swapped lamps."""
    if capture.profile.details.tile is None and len(capture.lamps) > 1:
        scenes = {
            lamp: frame.overview[::4, ::4].mean(axis=(0, 1), dtype=float)
            for lamp, frame in capture.frames.items()
        }
        checks.require_distinct_lamps(scenes)
        balanced = {lamp: scene / capture.whites[lamp] for lamp, scene in scenes.items()}
        for first, second in combinations(balanced, 2):
            if checks.tint(balanced[first], balanced[second]) > _MOST_SCENE_TINT:
                raise FrameError(
                    f"The frame under {first} or {second} shows the wrong lamp: "
                    "check which frame was taken under which."
                )
    return capture
