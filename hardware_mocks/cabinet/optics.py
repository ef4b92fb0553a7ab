"""The lens: perspective, vignetting and blur. Floor lengths are in frame heights."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import ArrayLike

from hardware_mocks.cabinet.bands import Array, Image
from hardware_mocks.cabinet.scatter import GRID

Box = tuple[int, int, int, int]  # x, y, width, height in sensor pixels

_BLUR = 0.9  # sd in pixels
_FOCAL_LENGTH = 3.0
_KEYSTONE = np.array([[1, 0, 0], [0, 1, 0], [0.015, -0.06, 1]])


def transform(matrix: Array, points: ArrayLike) -> Array:
    return np.asarray(cv2.perspectiveTransform(np.array([points], float), matrix)[0], float)


def blur(image: Image) -> Image:
    return np.asarray(cv2.GaussianBlur(image, (5, 5), _BLUR), np.float32)


class View:
    def __init__(self, width: int, height: int) -> None:
        self.size = (width, height)
        self.aspect = width / height
        self.scale = unit = min(height, width / 1.5)  # pixels in one frame height
        centre = np.array([[unit, 0, (width - 1) / 2], [0, unit, (height - 1) / 2], [0, 0, 1]])
        self.from_floor: Array = centre @ _KEYSTONE
        # Smooth fields are computed on a coarse grid, and enlarged.
        x, y = np.meshgrid(*((np.arange(GRID) + 0.5) * side / GRID - 0.5 for side in self.size))
        floor = transform(np.linalg.inv(self.from_floor), np.stack([x.ravel(), y.ravel()], 1))
        self.x, self.y = floor.T.reshape(2, *x.shape)
        off_axis = np.hypot(x - centre[0, 2], y - centre[1, 2]) / unit / _FOCAL_LENGTH
        self._vignetting = np.cos(np.arctan(off_axis)) ** 4

    def coarse(self, field: Callable[[Array, Array], Array]) -> Image:
        """A smooth function of the floor's x and y, through the lens, on the coarse grid."""
        return np.asarray(field(self.x, self.y) * self._vignetting, np.float32)

    def plane(self, coarse: Image) -> Image:
        """A coarse field at the size of one of the four Bayer planes."""
        return np.asarray(cv2.resize(coarse, (self.size[0] // 2, self.size[1] // 2)), np.float32)

    def box(self, x: float, y: float, half: float) -> Box:
        """The pixels of a square on the floor."""
        corners = transform(self.from_floor, [[x - half, y - half], [x + half, y + half]])
        (left, top), (right, bottom) = corners.round().astype(int).tolist()
        return left, top, right - left, bottom - top
