"""One lamp as it was calibrated, and responses corrected to that state."""

from dataclasses import dataclass, replace
from math import isclose

import numpy as np

from station.errors import FrameError
from station.imaging.box import Box
from station.imaging.checks import require_unclipped, tint
from station.imaging.exposure import shutter_label, true_seconds
from station.imaging.flat import FlatField
from station.imaging.glare import require_no_veil, surround_level
from station.imaging.means import block_means, region_means
from station.imaging.raw import Frame
from station.spectra.types import Array

_ANOTHER_LAMP = 0.15
FADED_LEVEL, _MOST_LEVEL = 0.7, 1.5
# Shutter and iris change the level alone. More light of another colour comes from elsewhere.
_ADDED_LEVEL, _ADDED_TINT = 1.05, 0.008
_PLAIN_TILE = 0.04
_SAME_SHUTTER = 0.08  # 1/60 and 1/64 are one time, but 1/45, a half stop, is not 1/40


@dataclass(frozen=True, eq=False)
class Lighting:
    lamp: str
    shutter: float
    flat: FlatField
    white: Array  # the tile at calibration; without a tile, the chart's white
    tile: Box | None
    surround: float  # the darkest level around the tile, as a share of it
    # The tile cancels a change in the lamp's colour on greys, and less well on colours.
    most_tint: float = 0.025

    @classmethod
    def of(
        cls, lamp: str, frame: Frame, flat: FlatField, tile: Box | None, chart_white: Array
    ) -> "Lighting":
        if tile is None:
            return cls(lamp, frame.shutter, flat, chart_white, None, 1.0)
        white = tile_level(frame, tile, lamp)
        return cls(lamp, frame.shutter, flat, white, tile, surround_level(frame, tile, white))

    def white_in(self, frame: Frame) -> Array:
        """What this frame's responses are divided by. Refuses a frame in other light."""
        if self.tile is None:
            if not isclose(frame.shutter, self.shutter, rel_tol=_SAME_SHUTTER):
                raise FrameError(
                    f"The frame was shot at {shutter_label(frame.shutter)} s, and without a white "
                    f"tile it must have the calibration's {shutter_label(self.shutter)} s: "
                    "shoot it again at that time."
                )
            return self.white
        white = tile_level(frame, self.tile, self.lamp)
        level, change = self.level(white, frame.shutter), tint(white, self.white)
        added = level > _ADDED_LEVEL and change > _ADDED_TINT
        if level < 0.3:
            problem = f"is dark under {self.lamp}: uncover it, and check that the lamp is lit"
        elif change > _ANOTHER_LAMP:
            problem = f"shows the wrong lamp or is covered: light {self.lamp} alone, and uncover it"
        elif added or change > self.most_tint or not FADED_LEVEL < level < _MOST_LEVEL:
            problem = (
                f"has {level:.0%} of its calibrated level under {self.lamp}, and its colour is off "
                f"by {change:.1%}: shut out room light, let the lamp warm up, or calibrate again"
            )
        else:
            require_no_veil(frame, self.tile, white, self.surround, self.lamp)
            return white
        raise FrameError(f"The white tile {problem}.")

    def level(self, white: Array, shutter: float) -> float:
        """How bright the lamp is against its calibration, from a white seen at this time."""
        return float(white[1] / self.white[1]) * true_seconds(self.shutter) / true_seconds(shutter)

    def at_shutter(self, shutter: float) -> "Lighting":
        """As it would have been at another time, as far as the shutter keeps to its steps."""
        longer = true_seconds(shutter) / true_seconds(self.shutter)
        return replace(self, shutter=shutter, white=self.white * longer)

    def responses(self, frame: Frame, rgb: Array, points: Array) -> Array:
        """Evenly lit, normalised responses from the means `rgb` taken at sensor positions."""
        corrected: Array = rgb / self.flat.at(points) / self.white_in(frame)
        return corrected

    def require_covered(self, points: Array, what: str) -> None:
        if not self.flat.covers(points):
            (left, top), (right, bottom) = self.flat.outline.min(0), self.flat.outline.max(0)
            raise FrameError(
                f"{what} reaches outside the area where uneven light is corrected (about x "
                f"{max(left, 0):.0f} to {right:.0f}, y {max(top, 0):.0f} to {bottom:.0f}): "
                "move it in, or calibrate with a flat board that covers it."
            )


def tile_level(frame: Frame, tile: Box, lamp: str) -> Array:
    means = region_means(frame, [tile])
    require_unclipped(means, ["The white tile"], lamp, "check the lamp, and shut out room light")
    blocks = block_means(frame, tile, 3)[:, 1]
    if np.ptp(blocks) > _PLAIN_TILE * blocks.mean() + 0.002:
        raise FrameError(
            f"The white tile at {tile} is partly covered, soiled or moved: "
            "clean it, and put it back in its place."
        )
    white: Array = np.maximum(means.rgb[0], 1e-6)
    return white
