"""The one world that the camera, the instrument and the lamp switch share."""

from threading import RLock

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hardware_mocks.cabinet import items
from hardware_mocks.cabinet.bands import BANDS, VISIBLE, Array, resample
from hardware_mocks.cabinet.built_in import built_in
from hardware_mocks.cabinet.items import FIXTURES, FLOOR, Chart, Item
from hardware_mocks.cabinet.lamps import Lamps
from hardware_mocks.cabinet.optics import View, transform
from hardware_mocks.cabinet.scene import Arrangement, Pose, Scene, tile_box
from hardware_mocks.cabinet.sensor import Sensor
from hardware_mocks.cabinet.surfaces import Surface
from hardware_mocks.cabinet.tables import read_curves
from hardware_mocks.errors import ScenarioError, require
from hardware_mocks.scenario import Scenario

SCENE_FAULTS = {
    "stray-light": (True, "Room light falls into the cabinet."),
    "glare": (True, "The lamp is reflected into the lens."),
    "soiled-chart": (True, "The chart is unevenly dirty."),
    "chart-missing": (True, "The chart is not in the cabinet."),
    "chart-covered": (True, "Cardboard covers half of the chart."),
    "tile-covered": (True, "Cardboard covers the white tile."),
    "sample-moved": (False, "The sample or chart is pushed aside once, between two lamps."),
}


class Cabinet:
    """It starts empty and dark. Time passes by frames, never by the clock."""

    def __init__(self, scenario: Scenario | None = None, faults: set[str] | None = None) -> None:
        self.scenario = scenario = scenario or Scenario()
        self.faults = set() if faults is None else faults
        self._lock = RLock()
        self._hand, self._jitter, noise = np.random.default_rng(scenario.seed).spawn(3)
        self._sensitivities = (
            read_curves(scenario.sensitivities, ["r", "g", "b"]) * (BANDS >= 380)
            if scenario.sensitivities
            else built_in()["sensitivities"]
        )
        self._lamps = Lamps(scenario, self._sensitivities, self.faults, self._jitter)
        self._view = View(*scenario.frame_size)
        self._sensor = Sensor(scenario.frame_size[0], noise)
        self._charts = items.charts(scenario)
        self._samples, self.swatches = items.samples(scenario)
        self._charts["swatch-card"] = items.swatch_card([self._samples[n] for n in self.swatches])
        self.lamps = self._lamps.names
        self.samples = tuple(self._samples)
        self.print_colours = self._samples["print"].areas()
        self.tile_box = tile_box(self._view) if scenario.tile else None
        self._soil = 0.0
        self._soiled: dict[str, tuple[float, Chart]] = {}
        self._scene: Scene | None = None
        self._placed, self._pose = "empty", Pose(0, 0, 0)
        self._photographed_under: str | None = None

    def place(self, item: str) -> None:
        """Lay a chart, a sample or the flat board in the middle, as exactly as a hand does."""
        require("sample", item, ["flat-board", "empty", *self._charts, *self._samples])
        with self._lock:
            self._placed, self._photographed_under = item, None
            self._pose = Pose(*self._hand.uniform(-1, 1, 3) * (0.012, 0.012, 1.5))

    def switch(self, lamp: str | None) -> None:
        with self._lock:
            self._lamps.select(lamp)
            between_lamps = lamp is not None and self._photographed_under not in (None, lamp)
            if "sample-moved" in self.faults and between_lamps and self._placed not in FIXTURES:
                self.faults.discard("sample-moved")
                pose = self._pose
                self._pose = Pose(pose.x + 0.05, pose.y + 0.03, pose.degrees + 2)

    def lit(self) -> str | None:
        """The lamp that really shines."""
        with self._lock:
            return self._lamps.lit

    def age(self, lamp: float, soil: float) -> None:
        """Set the wear of the lamps and the dirt on the charts: 0 is new, 1 clearly bad."""
        if not (lamp >= 0 and soil >= 0):
            raise ScenarioError("Wear starts at 0 and cannot be negative.")
        with self._lock:
            self._lamps.age, self._soil = lamp, soil

    def expose(self, seconds: float, f_number: float = 8.0, iso: int = 100) -> NDArray[np.uint16]:
        """One RGGB frame with black at 0, for the time that the shutter is truly open."""
        with self._lock:
            scene = self._current_scene()
            width, height = self._view.size
            gain = np.exp(self._jitter.normal(0, self.scenario.gain_error))
            exposure = float(gain * seconds * (8 / f_number) ** 2 * iso / 100)
            if shining := self._lamps.next_frame(height):
                light, levels = shining
                signal = scene.image(light) * (exposure * levels[:, None]).astype(np.float32)
                self._photographed_under = self._lamps.selected
            else:
                signal = np.zeros((height, width), np.float32)
            if "stray-light" in self.faults:
                signal += exposure * scene.image(self._lamps.room)
            return self._sensor.read(signal, iso)

    def reflectance(
        self,
        item: str,
        patch: str | None = None,
        geometry: str = "SCE",
        wavelengths: ArrayLike = VISIBLE,
    ) -> Array:
        """What a faultless instrument reads now, dirt included, with daylight's UV in its flash.

        Without a patch, a patterned sample gives the mean over its area.
        """
        require("geometry", geometry, ("SCE", "SCI", "45/0"))
        flash = built_in()["daylight"]
        with self._lock:
            shares = self._in_aperture(item, patch)
        total = sum(
            share * (surface.radiance(flash) / flash + surface.gloss * (geometry == "SCI"))
            for surface, share in shares
        )
        return resample(total, BANDS, wavelengths)

    def responses(self, reflectance: ArrayLike, wavelengths: ArrayLike, lamp: str) -> Array:
        """Ideal (n, 3) responses in even light; a perfect white gives 1 in its top channel."""
        require("lamp", lamp, self.lamps)
        weights = self._sensitivities * self._lamps.steady(lamp)[0].spectrum
        return np.asarray(resample(reflectance, wavelengths) @ weights.T / weights.sum(1).max())

    def chart_corners(self) -> Array:
        """Centres of the placed chart's corner patches in sensor pixels, in the chart's order."""
        with self._lock:
            if self._placed not in self._charts:
                raise ScenarioError("No chart lies in the simulated cabinet; place one first.")
            corners = self._charts[self._placed].layout.corners
            return transform(self._view.from_floor @ self._pose.matrix, corners)

    def _in_aperture(self, name: str, patch: str | None) -> list[tuple[Surface, float]]:
        require("sample", name, [*FIXTURES, *self._charts, *self._samples])
        if name in FIXTURES:
            return [(FIXTURES[name], 1.0)]
        item = self._item(name)
        if patch is not None or isinstance(item, Chart):
            require(f"{name} patch", patch or "", item.parts)
            return [(item.parts[patch or ""], 1.0)]
        return [(item.parts[part], share) for part, share in item.areas().items()]

    def _item(self, name: str) -> Item:
        if name in self._samples:
            return self._samples[name]
        soil = self._soil + ("soiled-chart" in self.faults)
        if name not in self._soiled or self._soiled[name][0] != soil:
            self._soiled[name] = soil, self._charts[name].soiled(soil)
        return self._soiled[name][1]

    def _current_scene(self) -> Scene:
        is_chart = self._placed in self._charts
        bare = self._placed in FIXTURES or (is_chart and "chart-missing" in self.faults)
        arrangement = Arrangement(
            ground=FIXTURES.get(self._placed, FLOOR),
            item=None if bare else self._item(self._placed),
            pose=self._pose,
            tile=self.scenario.tile,
            tile_covered="tile-covered" in self.faults,
            half_covered=is_chart and "chart-covered" in self.faults,
            glare="glare" in self.faults,
        )
        if self._scene is None or self._scene.arrangement != arrangement:
            self._scene = Scene(arrangement, self._view, self._sensitivities)
        return self._scene
