"""A frame as a picture for people."""

import numpy as np
from numpy.typing import NDArray

from station.imaging.exposure import brightest_area
from station.imaging.raw import Frame
from station.spectra.colorimetry import srgb_encode


def preview(frame: Frame) -> NDArray[np.uint8]:
    """The overview, balanced on its brightest area. Good for pointing at, not for judging."""
    white = np.maximum(brightest_area(frame), 1e-3)
    return np.round(255 * srgb_encode(frame.overview * (0.9 / white))).astype(np.uint8)
