from dataclasses import replace

import numpy as np
import pytest

from station.config.limits import Limits
from station.errors import FrameError
from station.imaging.box import Box
from station.imaging.flat import even
from station.imaging.lighting import Lighting


def test_without_a_tile_a_half_stop_is_not_taken_for_the_nearest_third(frame_of):
    frame = replace(frame_of(np.full((40, 60, 3), 4000.0)), shutter=1 / 40)
    lighting = Lighting.of("D65", frame, even(frame.size), None, np.ones(3), Limits())
    assert (lighting.correction(replace(frame, shutter=2 ** (-16 / 3)), Limits()).gain == 1).all()
    assert (lighting.correction(replace(frame, shutter=1 / 80), Limits()).gain == 0.5).all()
    with pytest.raises(FrameError, match="shot at 1/45 s"):
        lighting.correction(replace(frame, shutter=1 / 45), Limits())


@pytest.mark.parametrize("tile", [None, Box(10, 10, 20, 20)])
def test_a_file_need_not_state_its_shutter_time(frame_of, tile):
    frame = frame_of(np.full((40, 60, 3), 4000.0))
    lighting = Lighting.of("D65", frame, even(frame.size), tile, np.ones(3), Limits())
    assert frame.shutter == 0
    assert lighting.level(lighting.correction(frame, Limits()).gain[0, 0], frame.shutter) == 1
