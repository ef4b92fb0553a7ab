import numpy as np
import pytest

from station.config.limits import Limits
from station.errors import FrameError, Step
from station.imaging.box import Box
from station.imaging.capture import Capture
from station.imaging.flat import even
from station.imaging.lighting import Lighting
from station.imaging.tile import find_tile
from tests.support.photographs import cabinet_with, photograph, photograph_of

TILE = Box(64, 69, 38, 38)


def lighting(**options):
    chart = photograph_of("sg")
    return Lighting.of("D65", chart, even(chart.size), TILE, np.ones(3), Limits(), **options)


def capture(frame, **options):
    return Capture({"D65": frame}, {"D65": lighting(**options).correction(frame, Limits())})


@pytest.mark.parametrize(
    "scenes",
    [
        (("black-small", "grey"), ("black-wide", "grey")),
        (("navy", "dark"), ("navy", "light")),
    ],
)
def test_a_dark_cloth_reads_alike_whatever_surrounds_it(scenes):
    def apart(**options):
        frames = (photograph_of(item, floor=floor) for item, floor in scenes)
        seen = [capture(frame, **options).responses(Box(560, 360, 80, 80)) for frame in frames]
        return np.abs(seen[0].responses - seen[1].responses).max()

    assert apart() < 0.4 * apart(corrects_flare=False)


def test_regions_and_pixels_lose_the_same_flare():
    shot, box = capture(photograph_of("navy", floor="light")), Box(500, 320, 200, 160)
    assert shot.corrections["D65"].veil.min() > 0
    assert shot.cells(box).mean(axis=(0, 1)) == pytest.approx(shot.responses(box).responses, 0.002)


@pytest.mark.parametrize("floor", ["dark", 0.45, "light"])
def test_the_tile_is_found_on_any_floor(floor):
    frame = photograph_of("navy", floor=floor)
    white = frame.cells(TILE).mean(axis=(0, 1))
    assert find_tile(frame, white, Box(300, 200, 600, 400).corners).overlap(TILE) > 0.8


@pytest.mark.parametrize("sample", ["primrose-wide", "aqua-wide", "white-wide"])
def test_light_that_the_walls_return_is_no_change_of_lamp_but_room_light_is(sample):
    def corrected(*faults):
        cabinet = cabinet_with(*faults, gain_error=0)
        cabinet.place(sample)
        return lighting().correction(photograph(cabinet, shutter=1 / 8), Limits())

    assert corrected().gain.min() > 0
    for fault in ("stray-light", "wrong-lamp"):
        with pytest.raises(FrameError):
            corrected(fault)


def test_glare_is_refused_and_not_taken_off():
    with pytest.raises(FrameError) as refusal:
        capture(photograph_of("navy", "glare"))
    assert not refusal.value.remedies


def test_blur_on_the_mount_is_not_taken_for_flare():
    with pytest.raises(FrameError) as refusal:
        capture(photograph_of("navy", "out-of-focus"))
    assert refusal.value.remedies == [Step.FOCUS]


def test_a_tile_with_no_black_mount_corrects_nothing(frame_of):
    scene = np.full((200, 200, 3), 2000.0)
    scene[50:126, 45:121] = 10000
    frame = frame_of(scene)
    bare = Lighting.of("D65", frame, even(frame.size), TILE, np.ones(3), Limits())
    assert not bare.correction(frame_of(scene + 100), Limits()).veil.any()
