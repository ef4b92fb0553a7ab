"""One arrangement of the cabinet's floor, and its image under a light."""

from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

from hardware_mocks.cabinet.bands import Array, Image
from hardware_mocks.cabinet.dyes import dyed
from hardware_mocks.cabinet.items import CARD, CELLS, FIXTURES, Chart, Item, Labels, weave
from hardware_mocks.cabinet.lamps import Light
from hardware_mocks.cabinet.optics import FLARE, Box, View, blur, transform
from hardware_mocks.cabinet.sensor import BAYER
from hardware_mocks.cabinet.surfaces import Surface, paint

_TILE_CENTRE = (-0.655, -0.395)
_TILE_HALF, _MOUNT_HALF = 0.048, 0.072
_COVER, _MOUNT, _TILE, _GROUND = 251, 252, 253, 255
_FURNITURE = {
    _COVER: Surface(dyed({"brown": 1.2})),  # a piece of cardboard
    _MOUNT: paint(0.02),
    _TILE: FIXTURES["white-tile"],
    CARD: paint(0.025),
}


def tile_box(view: View) -> Box:
    """The tile's face, clear of its edges."""
    return view.box(*_TILE_CENTRE, 0.7 * _TILE_HALF)


@dataclass(frozen=True)
class Pose:
    x: float
    y: float
    degrees: float

    @property
    def matrix(self) -> Array:
        cos, sin = np.cos(np.radians(self.degrees)), np.sin(np.radians(self.degrees))
        return np.array([[cos, -sin, self.x], [sin, cos, self.y], [0, 0, 1]])


@dataclass(frozen=True)
class Arrangement:
    ground: Surface
    item: Item | None
    pose: Pose
    tile: bool
    tile_covered: bool
    half_covered: bool
    glare: bool


class Scene:
    """A map of which surface each pixel sees, so that a new light costs one look-up."""

    def __init__(self, arrangement: Arrangement, view: View, sensitivities: Array) -> None:
        self.arrangement = arrangement
        self._view = view
        self._sensitivities = sensitivities
        self._surfaces = _FURNITURE | {_GROUND: arrangement.ground}
        self._labels: Labels = np.full(view.size[::-1], _GROUND, np.uint8)
        self._texture: Image | None = None
        self._images: dict[Light, Image] = {}
        if arrangement.item:
            self._lay(arrangement.item)
        if arrangement.tile:
            self._square(_MOUNT, _MOUNT_HALF)
            self._square(_TILE, _TILE_HALF)
            if arrangement.tile_covered:
                self._square(_COVER, 0.9 * _MOUNT_HALF)

    def _lay(self, item: Item) -> None:
        self._surfaces |= dict(enumerate(item.parts.values()))
        pattern = item.pattern()
        height, width = pattern.shape
        if self.arrangement.half_covered:
            pattern = pattern.copy()
            pattern[:, width // 2 :] = _COVER
        centred = np.array([[1, 0, (1 - width) / 2], [0, 1, (1 - height) / 2], [0, 0, CELLS]])
        matrix = self._view.from_floor @ self.arrangement.pose.matrix @ centred
        warp = partial(cv2.warpPerspective, M=matrix, dsize=self._view.size)
        labels = warp(pattern, flags=cv2.INTER_NEAREST, borderValue=(_GROUND,))
        self._labels = np.asarray(labels, np.uint8)
        if not isinstance(item, Chart):
            self._texture = np.asarray(warp(weave(), borderValue=(1,)), np.float32)

    def _square(self, label: int, half: float) -> None:
        corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * half + _TILE_CENTRE
        outline = transform(self._view.from_floor, corners).round().astype(np.int32)
        cv2.fillConvexPoly(self._labels, outline, (label,))

    def image(self, light: Light) -> Image:
        """The mosaic in counts a second, at f/8 and ISO 100."""
        if light not in self._images:
            if len(self._images) >= 2:  # enough for a lamp and the room
                del self._images[next(iter(self._images))]
            self._images[light] = self._render(light)
        return self._images[light]

    def _render(self, light: Light) -> Image:
        spectrum = light.spectrum
        radiances = np.array([surface.radiance(spectrum) for surface in self._surfaces.values()])
        responses = np.zeros((3, 256), np.float32)
        responses[:, list(self._surfaces)] = self._sensitivities @ radiances.T
        mosaic = np.empty(self._labels.shape, np.float32)
        for channel, white in enumerate(self._sensitivities @ spectrum):
            sharp = np.asarray(cv2.LUT(self._labels, responses[channel]), np.float32)
            if self._texture is not None:
                sharp *= self._texture
            seen = blur(sharp)
            field = self._view.plane(partial(light.lamp.field, channel=channel))
            for row, column in (site[:2] for site in BAYER if site[2] == channel):
                plane = seen[row::2, column::2] * field
                if self.arrangement.glare:
                    plane += float(white) * self._view.plane(_glare)
                mosaic[row::2, column::2] = (1 - FLARE) * plane + FLARE * plane.mean()
        return mosaic


def _glare(x: Array, y: Array) -> Array:
    """The lamp's own reflection, as a share of white: a bright spot, and a veil from it."""
    return np.asarray(0.02 + 0.14 * np.exp(-((x - 0.14) ** 2 + (y + 0.17) ** 2) / 0.06))
