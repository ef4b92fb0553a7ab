"""Choosing the longest shutter time at which the white does not clip."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from station.config.limits import FIXED
from station.imaging.raw import Frame, shrink
from station.spectra.types import Array

# Shutter times come in thirds of a stop, so aiming at or below AIM lands within half a stop of
# the safe limit, with room on both sides for the gain error of the next frame.
AIM = 0.925
WELL_EXPOSED = (2**-0.5, 0.96)
_BLIND_STOPS = 6


def true_seconds(label: float) -> float:
    """What a shutter label stands for: 1/60 is 1/64, and 30 s is 32 s.

    A file that states no time has 0, and all such files are taken to have the same.
    """
    return float(2 ** (round(3 * math.log2(label or 1)) / 3))


def shutter_label(seconds: float) -> str:
    return f"1/{1 / seconds:.3g}" if 0.001 < seconds < 0.35 else f"{seconds:.3g}"


def brightest_area(frame: Frame) -> Array:
    """Each channel's level in the brightest area that is too broad to be a glint."""
    broad = cv2.erode(cv2.blur(frame.overview, (5, 5)), np.ones((3, 3), np.uint8))
    return np.array([plane.max() for plane in cv2.split(broad)], float)


def has_clipped_area(frame: Frame) -> bool:
    """Whether any part has half the clipped pixels that a region may have, as a weave's tops do."""
    red, green, blue = cv2.split(frame.overview)
    clipped = np.maximum(np.maximum(red, green), blue) >= 1
    return bool(shrink(clipped.astype(np.float32), 24, 16).max() > FIXED.clipped_pixels / 2)


def well_exposed(level: float) -> bool:
    return WELL_EXPOSED[0] <= level <= WELL_EXPOSED[1]


def next_shutter(shutter: float, level: float, choices: Sequence[float]) -> float:
    """The time to try after a frame whose white reached `level`, from ascending `choices`."""
    # A clipped white says nothing of how far over it is, but a dark one predicts well.
    factor = 2.0**-_BLIND_STOPS if level >= 1.02 else AIM / max(level, 2.0**-10)
    wanted = true_seconds(shutter) * factor * 1.001
    return max((time for time in choices if true_seconds(time) <= wanted), default=choices[0])
