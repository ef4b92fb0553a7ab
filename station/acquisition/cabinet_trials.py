"""Commissioning's trials with the camera: of the view, the lamps, the sensor and the placing."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from drivers.camera.types import NoLiveViewError
from station.acquisition.bench import Bench
from station.acquisition.requests import (
    FLAT_BOARD,
    SAMPLE,
    Exposed,
    Place,
    Progress,
    SwitchLamp,
)
from station.acquisition.shooting import FIRST_SHUTTER
from station.calibration import cabinet
from station.calibration.cabinet import LampSample
from station.charts.layout import Chart
from station.charts.patches import patch_means
from station.charts.shots import locate
from station.charts.sighting import SHARP_ENOUGH, outline_of, sharpness
from station.config.limits import FIXED, Limits
from station.errors import FrameError, Step
from station.imaging.box import Box
from station.imaging.checks import require_distinct_lamps, require_light
from station.imaging.exposure import brightest_area, next_shutter, true_seconds
from station.imaging.means import region_means
from station.imaging.preview import preview
from station.imaging.raw import Frame
from station.imaging.tile import find_tile, require_tile
from station.records.commissioning import Commissioning, Trial
from station.spectra.types import Array

MOST_UNEVEN = 3.0  # times; the flat field corrects it, but the dimmest part gets too noisy
MOST_BEND = 0.01  # a share that is worth about 0.3 ΔE on a light colour
MOST_EXPONENT = 0.08  # over three stops, a sound shutter's errors stay within this
MOST_PLACING = 0.02  # worth about 0.5 ΔE, which is half of a usual tolerance
PLACEMENTS = 5

_WATCHED, _REPEATED, _RELIT = 12, 7, 6  # frames: of a cold lamp, a warm one, one lit again
_LEVELS = 0.3, 0.95  # of the white
_ROOM = 1.3  # times, for a lamp to brighten
_METERINGS = 8
_STEADINESS = {
    "steady_level": ("Level between frames", "varies in level: check it, and the shutter"),
    "steady_tint": ("Colour between frames", "does not keep its colour: replace it"),
    "steady_bands": ("Flicker", "flickers: choose a smaller aperture, or replace it"),
}


@dataclass
class CabinetTrials:
    """Each method adds its trials to `run`, and keeps what the settings will need."""

    bench: Bench
    run: Commissioning
    worst: dict[str, float] = field(default_factory=dict)  # by threshold, of all lamps
    warm_up: dict[str, float] = field(default_factory=dict)  # seconds, by lamp
    settling: dict[str, float] = field(default_factory=dict)
    placements: Array | None = None
    obeys_at_once: bool | None = None  # whether the lamp switch does, after it is opened
    _shutters: dict[str, float] = field(default_factory=dict)
    _warm: dict[str, Array] = field(default_factory=dict)
    _noise: dict[str, dict[str, float]] = field(default_factory=dict)
    _tile: Box | None = None

    def lamps(self) -> None:
        """On the flat board. They come first, while they are still cold."""
        bench, lamps = self.bench, self.bench.settings.lamps
        bench.ask(Place(FLAT_BOARD, text="Lay the flat board over the whole measuring area."))
        bench.lamps_off()
        if lamps.switched != lamps.names:
            bench.ask(SwitchLamp(None, text="Switch off every lamp, and leave the room as usual."))
        bench.wait(lamps.settle_seconds, "Looking for stray light")
        unlit = bench.step(partial(bench.shoot, FIRST_SHUTTER))
        for lamp in lamps.names:
            self.run.trials += bench.step(partial(self._lamp, lamp, unlit))
        if len(lamps.names) > 1:
            try:
                require_distinct_lamps(self._warm, Limits())
                self._add("Lamps switch", "ok")
            except FrameError as error:
                self._add("Lamps switch", "fault", str(error))
        for lamp in lamps.switched if self._sound else ():
            bench.step(partial(self._relight, lamp))

    def view(self, chart: Chart) -> None:
        """On the chart: live view, focus, the tile and the sensor's linearity."""
        bench, lamp = self.bench, self.bench.settings.lamps.names[0]
        bench.light(lamp)
        text = f"Lay the {chart.title} in the middle of the cabinet, with the white tile in view."
        bench.ask(Place(chart.name, text=text))
        bench.operator.report(Progress("Trying the live view"))
        try:
            with bench.live_view() as picture:
                picture()
        except NoLiveViewError as error:  # a body can measure without it
            self._add("Live view", "note", str(error))
        frame, corners = bench.step(partial(self._find, chart, lamp))
        patches = patch_means(frame, chart, corners).rgb
        self._find_tile(frame, patches[patches.sum(axis=1).argmax()], outline_of(chart, corners))
        if self._sound:
            self._glare(patches[:, 1], chart)
            self.run.trials += bench.step(partial(self._linearity, frame, chart, corners))
        else:
            for name in "Glare", "Linearity":
                self._add(name, "not tried", "It needs a sound cabinet.")

    def placing(self) -> None:
        """On a plain cloth, under the lamps that a measurement would use."""
        bench, lamps = self.bench, self.bench.settings.lamps
        if not self._sound:
            return self._add("Placing", "not tried", "It needs a sound cabinet.")
        rows = []
        for done in range(PLACEMENTS):
            text = (
                "Take it out, and lay it down again" if done else "Lay a plain cloth in the middle"
            )
            bench.ask(Place(SAMPLE, text=f"{text} (placement {done + 1} of {PLACEMENTS})."))
            bench.operator.report(Progress("Placing a cloth", done, PLACEMENTS))
            used = lamps.switched or lamps.names[:1]
            rows.append(np.hstack([bench.step(partial(self._responses, each)) for each in used]))
        self.placements = np.array(rows)
        scatter = 100 * cabinet.placing_scatter(self.placements)
        advice = (
            "A cloth reads differently each time: lay it flat, and fix the camera and the tile."
        )
        trial = Trial.judged("Placing", None, scatter, 100 * MOST_PLACING, "%", advice)
        if not self._tile and trial.state == "fault":
            advice = (
                "Without a white tile the shutter's errors add to this, and widen each verdict."
            )
            trial = trial.changed(state="note", advice=advice)
        return self.run.trials.append(trial)

    @property
    def _sound(self) -> bool:
        return not self.run.faults

    def _add(self, name: str, state: str, advice: str = "") -> None:
        self.run.trials.append(
            Trial.model_validate({"name": name, "state": state, "advice": advice})
        )

    def _exposed(self, lamp: str) -> Frame:
        """A frame that is neither clipped nor dim. Unlike bracketing, it bears a changing lamp."""
        bench = self.bench
        for _ in range(_METERINGS):
            frame = bench.shoot(shutter := self._shutters.setdefault(lamp, FIRST_SHUTTER))
            bench.operator.report(Exposed(lamp, frame, levels := brightest_area(frame)))
            if _LEVELS[0] < (level := float(levels.max())) < _LEVELS[1]:
                return frame
            # A tube may be dark only while it strikes, so the time grows by steps.
            longest = 8 * max(shutter, FIRST_SHUTTER)
            times = [each for each in bench.camera.shutter_times if each <= longest]
            self._shutters[lamp] = next_shutter(shutter, _ROOM * level, times)
            dead = shutter > 4 * FIRST_SHUTTER and level < FIXED.least_light
            if dead or self._shutters[lamp] == shutter:
                break
        del self._shutters[lamp]
        require_light(frame, lamp)
        raise FrameError(f"No shutter time suits lamp {lamp}: check the lamp, and the aperture.")

    def _watch(self, lamp: str, seconds: float, count: int, title: str) -> list[LampSample]:
        """Light the lamp and follow it, most closely at first."""
        bench, samples = self.bench, list[LampSample]()
        bench.switch_to(lamp)
        lit = time.monotonic()
        for due in seconds * np.linspace(0, 1, count) ** 2:
            while (waited := time.monotonic() - lit) < due:
                bench.operator.report(Progress(title, int(waited), round(seconds)))
                bench.operator.checkpoint()
                time.sleep(min(0.2, due - waited))
            bench.operator.report(Progress(title, int(waited), round(seconds)))
            shutter, frame = self._shutters.get(lamp), self._exposed(lamp)
            # Frames that only found the exposure have taken their time too.
            waited = waited if frame.shutter == shutter else time.monotonic() - lit
            samples.append(LampSample(waited, _light(frame)))
        return samples

    def _lamp(self, lamp: str, unlit: Frame) -> list[Trial]:
        bench, watch = self.bench, self.bench.settings.lamps.watch_seconds
        samples = self._watch(lamp, watch, _WATCHED, f"Watching {lamp} warm up")
        frame, pairs, lights = self._exposed(lamp), [], []
        for done in range(_REPEATED):
            bench.operator.report(Progress(f"Repeating frames under {lamp}", done, _REPEATED))
            earlier, frame = frame, bench.shoot(frame.shutter)
            pairs.append(cabinet.unsteadiness_figures(earlier, frame))
            lights.append(_light(frame))
        noise = self._noise[lamp] = {name: max(pair[name] for pair in pairs) for name in pairs[0]}
        self._warm[lamp] = np.mean(lights, axis=0)
        self.worst = {name: max(seen, self.worst.get(name, 0)) for name, seen in noise.items()}
        curve = self.run.warm_ups[lamp] = cabinet.warm_up_curve(samples, self._warm[lamp])

        trials = [
            _share(title, lamp, noise[name], cabinet.most_unsteady(name), f"Lamp {lamp} {advice}.")
            for name, (title, advice) in _STEADINESS.items()
        ]
        steady = all(trial.state == "ok" for trial in trials)
        advice = "Light is left with the lamps off: shut out the room, and see that they do switch."
        stray = cabinet.stray_share(unlit, frame)
        trials.append(_share("Stray light", lamp, stray, Limits().stray_light, advice))
        if not steady:
            untried = partial(Trial, lamp=lamp, state="not tried", advice="It needs a steady lamp.")
            return [*trials, untried(name="Warm-up"), untried(name="Evenness")]
        return [
            *trials,
            self._warmed(lamp, cabinet.seconds_to_warm(curve, noise)),
            _even(frame, lamp),
        ]

    def _warmed(self, lamp: str, seconds: float | None) -> Trial:
        if seconds is None:
            advice = f"Lamp {lamp} is still drifting: raise lamps.watch_seconds, or replace it."
            return Trial(name="Warm-up", lamp=lamp, state="fault", advice=advice)
        self.warm_up[lamp] = seconds
        return Trial(name="Warm-up", lamp=lamp, state="ok", value=seconds, unit="s")

    def _relight(self, lamp: str) -> None:
        """How long a lamp takes that was lit a little while ago, as between measurements."""
        bench = self.bench
        bench.lamps_off()
        bench.close_switch()
        watch = bench.settings.lamps.watch_seconds / 10
        try:
            samples = self._watch(lamp, watch, _RELIT, f"Lighting {lamp} again")
        except FrameError:
            self.obeys_at_once = False
            raise
        self.obeys_at_once = self.obeys_at_once is not False
        curve = cabinet.warm_up_curve(samples, samples[-1].light)
        seconds = cabinet.seconds_to_warm(curve, self._noise[lamp])
        self.settling[lamp] = seconds = curve.seconds[-1] if seconds is None else seconds
        self.run.trials.append(
            Trial(name="Settling", lamp=lamp, state="ok", value=seconds, unit="s")
        )

    def _find(self, chart: Chart, lamp: str) -> tuple[Frame, Array]:
        self.bench.light(lamp)
        self.bench.operator.report(Progress("Looking at the chart"))
        frame = self._exposed(lamp)
        sharp = sharpness(preview(frame))
        blurred = FrameError("The picture is blurred: ", Step.FOCUS, ".")
        try:
            corners = locate(frame, chart)
        except FrameError:
            if 0 < sharp < SHARP_ENOUGH:
                raise blurred from None
            raise
        trial = Trial(name="Sharpness", state="ok", value=sharp, limit=SHARP_ENOUGH)
        soft = trial.changed(state="fault", advice=str(blurred))
        self.run.trials.append(trial if sharp >= SHARP_ENOUGH else soft)
        return frame, corners

    def _find_tile(self, frame: Frame, white: Array, outline: Array) -> None:
        wanted = self.bench.settings.tile
        if wanted == "auto":
            self._tile = find_tile(frame, white, outline)
        elif wanted != "none":
            require_tile(frame, Box(*wanted), white, outline)
            self._tile = Box(*wanted)
        if self._tile:
            self._add("White tile", "ok")
        else:
            advice = (
                "None is in use, so a frame's gain and a wrong lamp go unseen: fix one in view."
            )
            self._add("White tile", "note", advice)

    def _glare(self, patches: Array, chart: Chart) -> None:
        if chart.lab is None or (glare := cabinet.glare(patches, chart.lab)) is None:
            return self._add("Glare", "not tried", "It needs a chart with a black and a white.")
        advice = "The chart's blacks are too bright: shade the lens from the lamp, and clean it."
        return self.run.trials.append(_share("Glare", None, glare, Limits().chart_glare, advice))

    def _linearity(self, longest: Frame, chart: Chart, corners: Array) -> Sequence[Trial]:
        self.bench.light(self.bench.settings.lamps.names[0])
        self.bench.operator.report(Progress("Trying the sensor's linearity"))
        patches, seconds = [], []
        for stops in range(4):
            frame = self.bench.shoot(longest.shutter / 2**stops)
            patches.append(patch_means(frame, chart, corners).rgb)
            seconds.append(true_seconds(frame.shutter))
        if len(set(seconds)) < len(seconds):
            advice = "The shutter has no shorter times: choose a smaller aperture."
            return [Trial(name="Linearity", state="not tried", advice=advice)]
        bend, exponent = cabinet.non_linearity(np.array(patches), np.array(seconds))
        advice = "The frames are not linear in light: choose full-size lossless NEF."
        shutter = "The frames do not follow the shutter time: have the shutter checked."
        return [
            _share("Linearity", None, bend, MOST_BEND, advice),
            _share("Shutter times", None, exponent, MOST_EXPONENT, shutter),
        ]

    def _responses(self, lamp: str) -> Array:
        """Of the middle of the frame, on any scale that is the same for each placement."""
        self.bench.light(lamp)
        frame = self._exposed(lamp)
        white = (
            region_means(frame, [self._tile]).rgb[0] if self._tile else true_seconds(frame.shutter)
        )
        return np.asarray(region_means(frame, [Box.central(frame.size)]).rgb[0] / white)


def _light(board: Frame) -> Array:
    middle = region_means(board, [Box.central(board.size)]).rgb[0]
    return np.asarray(np.maximum(middle, 1e-6) / true_seconds(board.shutter))


def _share(name: str, lamp: str | None, value: float, limit: float, advice: str) -> Trial:
    return Trial.judged(name, lamp, 100 * value, 100 * limit, "%", advice)


def _even(board: Frame, lamp: str) -> Trial:
    try:
        times = cabinet.unevenness(board)
    except FrameError as error:
        return Trial(name="Evenness", lamp=lamp, state="fault", advice=str(error))
    advice = f"Lamp {lamp} lights the floor too unevenly: look for a dead tube, or add a diffuser."
    return Trial.judged("Evenness", lamp, times, MOST_UNEVEN, "times", advice)
