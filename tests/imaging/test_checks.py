import cv2
import numpy as np
import pytest

from station.imaging.box import Box
from station.imaging.checks import shift_between


@pytest.mark.parametrize("side", [256, 270, 300])
@pytest.mark.parametrize("moved", [0, 6])
def test_a_shift_is_measured_whatever_the_windows_size(frame_of, side, moved):
    texture = cv2.GaussianBlur(np.random.default_rng(0).random((400, 400)), (0, 0), 3)
    scene = (30000 * (texture - 0.4))[..., None]
    first = frame_of(scene * [1, 1, 0.5])
    second = frame_of(np.roll(scene, moved, axis=1) * [0.4, 1, 1], noise=5)
    assert shift_between(first, second, Box(40, 40, side, side)) == pytest.approx(moved, abs=0.5)
