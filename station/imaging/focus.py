"""How blurred the edges in a frame are."""

import cv2
import numpy as np

from station.errors import FrameError, Step
from station.imaging.box import Box
from station.imaging.raw import Frame, shrink

_MOST_CELLS = 100  # across the box; finer detail is noise
_CONTRAST = 3  # less may be uneven light
_OWN_BLUR = 0.75  # cells: what sampling and the gradient add to a perfect edge


def edge_blur(frame: Frame, box: Box) -> float:
    """The standard deviation, in sensor pixels, of the blur of the strongest edge in the box.

    It is 0 where there is no strong edge to tell by.
    """
    side = 2 * max(1.0, max(box.width, box.height) / 2 / _MOST_CELLS)
    cells = frame.cells(box, step=max(1, int(side / 4)))[..., 1]
    green = shrink(cells, int(box.width / side), int(box.height / side))
    slopes = cv2.magnitude(cv2.Sobel(green, -1, 1, 0), cv2.Sobel(green, -1, 0, 1)) / 8
    low, high = np.quantile(green, [0.03, 0.97])
    if high < _CONTRAST * max(low, 1e-3):
        return 0.0
    blur = (high - low) / (np.sqrt(2 * np.pi) * np.quantile(slopes, 0.99))
    return float(side * np.sqrt(max(blur**2 - _OWN_BLUR**2, 0)))


def out_of_focus(lamp: str, harm: str) -> FrameError:
    return FrameError(f"The frame under {lamp} is out of focus, so {harm}: ", Step.FOCUS, ".")
