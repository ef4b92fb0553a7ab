"""Taking frames that are well exposed and steadily lit."""

from collections.abc import Callable, Sequence

from station.acquisition.bench import Bench
from station.acquisition.requests import Exposed
from station.errors import FrameError
from station.imaging.checks import require_light, require_no_stray_light, unsteadiness
from station.imaging.exposure import brightest_area, next_shutter, well_exposed
from station.imaging.raw import Frame
from station.spectra.types import Array

Meter = Callable[[Frame], Array]

FIRST_SHUTTER = 1 / 4
_MOST_FRAMES = 8
_MOST_STEADY_FRAMES = 12


def _metered(bench: Bench, lamp: str, shutter: float, meter: Meter) -> Exposed:
    frame = bench.shoot(shutter)
    exposed = Exposed(lamp, frame, meter(frame))
    bench.operator.report(exposed)
    return exposed


def bracket(bench: Bench, lamp: str, shutter: float, meter: Meter = brightest_area) -> Frame:
    """Predict from a frame and confirm, until the white is just short of clipping."""
    times = bench.camera.shutter_times
    for _ in range(_MOST_FRAMES):
        exposed = _metered(bench, lamp, shutter, meter)
        level = float(exposed.levels.max())
        better = next_shutter(exposed.frame.shutter, level, times)
        if well_exposed(level):
            return exposed.frame
        if better == shutter:
            if level > 1:
                raise FrameError(f"Lamp {lamp} is too bright: set a smaller aperture.")
            raise FrameError(
                f"The frame under {lamp} is too dark at the longest shutter time: "
                "check that the lamp is lit and the lens cap off."
            )
        shutter = better
    raise FrameError(f"Lamp {lamp} is too unsteady to expose for: let it warm up, or replace it.")


def lit_frame(bench: Bench, lamp: str, shutter: float) -> Frame:
    frame = _metered(bench, lamp, shutter, brightest_area).frame
    require_light(frame, lamp)
    return frame


def steady_pair(bench: Bench, lamp: str, first: Frame | float) -> tuple[Frame, Frame]:
    """Shoot until two frames in a row agree, starting from a frame or a shutter time."""
    earlier = first if isinstance(first, Frame) else lit_frame(bench, lamp, first)
    # Flicker can give two like frames by chance, so a lamp seen to change has more to prove.
    needed = 1
    for _ in range(_MOST_STEADY_FRAMES):
        later = lit_frame(bench, lamp, earlier.shutter)
        if change := unsteadiness(earlier, later, bench.limits):
            problem, needed = change, 3
            bench.wait(bench.settings.lamps.settle_seconds, f"Waiting for {lamp} to steady")
        elif not (needed := needed - 1):
            return earlier, later
        earlier = later
    raise FrameError(f"Lamp {lamp} {problem}: give it time, and replace it if that stays so.")


def exposed_pair(
    bench: Bench, lamp: str, shutter: float, meter: Meter = brightest_area
) -> tuple[Frame, Frame]:
    """Two steady frames at the bracketed time, bracketed again if the lamp brightened meanwhile."""
    for _ in range(3):
        pair = steady_pair(bench, lamp, bracket(bench, lamp, shutter, meter))
        level = max(meter(frame).max() for frame in pair)
        if 0.67 < level < 0.98:
            break
        shutter = next_shutter(pair[1].shutter, min(level, 1), bench.camera.shutter_times)
    return pair


class StrayLight:
    """A frame of the unlit cabinet, to weigh lit ones against. None is taken if it needs a hand."""

    def __init__(self, bench: Bench, lamps: Sequence[str], shutter: float = 0) -> None:
        """`shutter` is the longest time of the lit frames, if that is known."""
        self._bench, self._lamps, self._shutter = bench, lamps, max(shutter, FIRST_SHUTTER)
        self._unlit: Frame | None = None

    def before(self, lamp: str) -> None:
        bench = self._bench
        # Again on a retry, whose remedy may have been to shut out the light.
        due = bench.lit is None or lamp == self._lamps[0]
        if due and set(self._lamps) <= set(bench.settings.lamps.switched):
            bench.lamps_off()
            bench.wait(bench.settings.lamps.settle_seconds, "Looking for stray light")
            self._unlit = bench.shoot(self._shutter)

    def require_none(self, lit: Frame, lamp: str) -> None:
        if self._unlit:
            require_no_stray_light(self._unlit, lit, lamp, self._bench.limits)
