"""Light that depends on what lies in the cabinet: return from the walls, and flare in the lens.

Each has an even part, which the tile and its mount share with the sample, and a part that is
strongest near its source, which they do not.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from hardware_mocks.cabinet.bands import Array, Image

GRID = 96  # cells along each side of the frame, for fields that vary slowly
USUAL_FLOOR = 0.19  # the reflectance at which the lamps have their stated level
_SPREAD = 0.25  # sd of the near parts, in frame heights


@dataclass(frozen=True)
class ScatteredLight:
    """Shares of the light that leaves the floor."""

    walls_even: float
    walls_near: float
    flare_even: float
    flare_near: float
    neighbours: float  # from the edge of one raised piece to the next

    def returned(self, mean_reflectance: Array) -> Array:
        """The factor on the lamp's spectrum everywhere."""
        return 1 + self.walls_even * (mean_reflectance - USUAL_FLOOR)

    def returned_near(self, reflectance: Image, aspect: float, loose: Image | None) -> Image:
        """The further factor on one channel's light, from a coarse map of its reflectance.

        `loose` is 1 where pieces lie loose, and so light their neighbours' edges.
        """
        gain = 1 + self.walls_near * (spread(reflectance, aspect) - USUAL_FLOOR)
        if loose is not None:
            gain += loose * self.neighbours * (spread(reflectance, aspect, 0.02) - reflectance)
        return np.asarray(gain, np.float32)

    @property
    def flare(self) -> float:
        return self.flare_even + self.flare_near

    def veil(self, image: Image, aspect: float) -> Image:
        """The flare that a coarse image throws over itself."""
        veil = self.flare_even * image.mean() + self.flare_near * spread(image, aspect)
        return np.asarray(veil, np.float32)


REAL = ScatteredLight(
    walls_even=0.07, walls_near=0.03, flare_even=0.012, flare_near=0.003, neighbours=0.06
)
IDEAL = ScatteredLight(walls_even=0, walls_near=0, flare_even=0.002, flare_near=0, neighbours=0)


def spread(coarse: Image, aspect: float, sd: float = _SPREAD) -> Image:
    """Blur a coarse map of a frame that is `aspect` times as wide as it is high."""
    cells = sd * GRID
    return np.asarray(cv2.GaussianBlur(coarse, (0, 0), cells / aspect, sigmaY=cells), np.float32)
