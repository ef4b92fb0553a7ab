"""Light that reaches the lens without coming from the patches' colour."""

import cv2
import numpy as np

from station.config.limits import FIXED, Limits
from station.errors import FrameError
from station.imaging.box import Box
from station.imaging.raw import Frame
from station.spectra.types import Array


def surround_level(frame: Frame, tile: Box, white: Array) -> float:
    """The darkest part of what surrounds the tile, as a share of the tile."""
    green = cv2.blur(frame.cells(tile.grown(4, frame.size))[..., 1], (3, 3))
    return float(np.quantile(green[::2, ::2], 0.05) / white[1])


def require_no_veil(
    frame: Frame, tile: Box, white: Array, calibrated: float, lamp: str, limits: Limits
) -> None:
    """A black mount around the tile shows glare whatever the sample; a light one cannot."""
    if calibrated > FIXED.dark_mount:
        return
    veil = surround_level(frame, tile, white) - calibrated
    # A brighter scene brings more ordinary flare, and suffers less from it.
    if veil > limits.new_glare + limits.scene_flare * cv2.mean(frame.overview)[1] / white[1]:
        raise FrameError(
            f"There is glare or flare under {lamp}: the tile's black mount is {veil:.1%} of white "
            "too bright, so shade the lens from the lamp, clean it, and keep the mount uncovered."
        )
