"""Frames that look odd, and are sound."""

import pytest

from hardware_mocks.cabinet import lace, swatch
from station.imaging.box import Box
from station.imaging.checks import shift_between
from tests.support.photographs import cabinet_with, photograph


@pytest.mark.parametrize("colour", ["aqua", "coral"])
def test_a_mesh_that_lies_still_has_not_moved_by_a_repeat(colour):
    cabinet = cabinet_with(floor="light")
    cabinet.add("mesh", lace(swatch(colour, "cotton"), cover=0.7, thread_pixels=12, pattern="mesh"))
    cabinet.place("mesh")
    frames = [photograph(cabinet, lamp) for lamp in ("D65", "A")]
    assert shift_between(*frames, Box(400, 275, 400, 250)) == 0
