"""Commissioning's trials with the camera: of the view, the sensor and the placing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from drivers.camera.types import NoLiveViewError
from station.acquisition.bench import Bench
from station.acquisition.requests import (
    SAMPLE,
    Place,
    Progress,
)
from station.acquisition.shooting import steady_pair
from station.calibration import cabinet
from station.charts.layout import Chart
from station.charts.live_picture import outline_of, sharpness
from station.charts.patches import patch_means
from station.charts.shots import locate
from station.config.limits import FIXED
from station.errors import FrameError, Step
from station.imaging.box import Box
from station.imaging.exposure import true_seconds
from station.imaging.means import region_means
from station.imaging.preview import preview
from station.imaging.raw import Frame
from station.imaging.tile import find_tile, require_tile
from station.records.commissioning import Commissioning, Trial
from station.spectra.types import Array

PLACEMENTS = 5


@dataclass
class CabinetTrials:
    """Each method adds its trials to `run`."""

    bench: Bench
    run: Commissioning
    exposed: Callable[[str], Frame]  # a well exposed frame under a lit lamp
    placements: Array | None = None
    _tile: Box | None = None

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
            self.run.add("Live view", "note", str(error))
        frame, corners = bench.step(partial(self._find, chart, lamp))
        patches = patch_means(frame, chart, corners).rgb
        self._find_tile(frame, patches[patches.sum(axis=1).argmax()], outline_of(chart, corners))
        if not self.run.faults:
            self._glare(patches[:, 1], chart)
            self.run.trials += bench.step(partial(self._linearity, frame, chart, corners))
        else:
            for name in "Glare", "Linearity":
                self.run.add(name, "not tried", "It needs a sound cabinet.")

    def placing(self) -> None:
        """On a plain cloth, under the lamps that a measurement would use."""
        bench, lamps = self.bench, self.bench.settings.lamps
        if self.run.faults:
            return self.run.add("Placing", "not tried", "It needs a sound cabinet.")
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
        trial = Trial.judged("Placing", None, scatter, 100 * FIXED.placing_scatter, "%", advice)
        if not self._tile and trial.state == "fault":
            advice = (
                "Without a white tile the shutter's errors add to this, and widen each verdict."
            )
            trial = trial.changed(state="note", advice=advice)
        return self.run.trials.append(trial)

    def _find(self, chart: Chart, lamp: str) -> tuple[Frame, Array]:
        self.bench.light(lamp)
        self.bench.operator.report(Progress("Looking at the chart"))
        frame = self.exposed(lamp)
        sharp = sharpness(preview(frame))
        blurred = FrameError("The picture is blurred: ", Step.FOCUS, ".")
        try:
            corners = locate(frame, chart)
        except FrameError:
            if 0 < sharp < FIXED.least_sharpness:
                raise blurred from None
            raise
        trial = Trial(name="Sharpness", state="ok", value=sharp, least=FIXED.least_sharpness)
        soft = trial.changed(state="fault", advice=str(blurred))
        self.run.trials.append(trial if sharp >= FIXED.least_sharpness else soft)
        return frame, corners

    def _find_tile(self, frame: Frame, white: Array, outline: Array) -> None:
        wanted = self.bench.settings.tile
        if wanted == "auto":
            self._tile = find_tile(frame, white, outline)
        elif wanted != "none":
            require_tile(frame, Box(*wanted), white, outline)
            self._tile = Box(*wanted)
        if self._tile:
            self.run.add("White tile", "ok")
        else:
            advice = (
                "None is in use, so a frame's gain and a wrong lamp go unseen: fix one in view."
            )
            self.run.add("White tile", "note", advice)

    def _glare(self, patches: Array, chart: Chart) -> None:
        if chart.lab is None or (glare := cabinet.glare(patches, chart.lab)) is None:
            return self.run.add("Glare", "not tried", "It needs a chart with a black and a white.")
        advice = "The chart's blacks are too bright: shade the lens from the lamp, and clean it."
        return self.run.trials.append(
            Trial.of_share("Glare", None, glare, self.bench.limits.chart_glare, advice)
        )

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
            Trial.of_share("Linearity", None, bend, FIXED.non_linearity, advice),
            Trial.of_share("Shutter times", None, exponent, FIXED.shutter_error, shutter),
        ]

    def _responses(self, lamp: str) -> Array:
        """Of the middle of the frame, on any scale that is the same for each placement."""
        self.bench.light(lamp)
        steady_pair(self.bench, lamp, self.exposed(lamp))  # or its warming would count as placing
        frame = self.exposed(lamp)
        white = (
            region_means(frame, [self._tile]).rgb[0] if self._tile else true_seconds(frame.shutter)
        )
        return np.asarray(region_means(frame, [Box.central(frame.size)]).rgb[0] / white)
