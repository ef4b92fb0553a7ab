"""Runs on a real Nikon. STATION_TEST_CAMERA is `auto`, or its port, such as `usb:001,004`.

Set the body to M, manual focus and single shot, and aim it at a steadily lit grey surface
that is neither black nor clipped at ISO 100, f/8 and 1/8 s. These tests fire the shutter.
"""

import io
import os

import pytest
import rawpy

from drivers.camera import Camera, detect

PORT = os.environ.get("STATION_TEST_CAMERA")
pytestmark = [
    pytest.mark.skipif(not PORT, reason="STATION_TEST_CAMERA is not set"),
    pytest.mark.xdist_group("real-camera"),
]


@pytest.fixture
def camera():
    with Camera(None if PORT == "auto" else PORT) as camera:
        camera.connect(8)
        yield camera


def signal(nef):
    with rawpy.imread(io.BytesIO(nef)) as raw:
        assert sorted(raw.raw_pattern.flat) == [0, 1, 2, 3]
        return raw.raw_image_visible.mean() - sum(raw.black_level_per_channel) / 4


@pytest.mark.skipif(str(PORT).startswith("ptpip:"), reason="only USB cameras are detected")
def test_it_is_detected():
    assert detect()


def test_it_says_who_it_is(camera):
    info = camera.connect(8)
    assert info.model and info.serial and info.firmware
    assert {1 / 8, 1} <= set(info.shutter_times)


def test_twice_the_time_gives_twice_the_signal(camera):
    short, long = (signal(camera.capture(time)) for time in (1 / 15, 1 / 8))
    assert long / short == pytest.approx(2, rel=0.08)


def test_ten_frames_in_a_row_are_fresh_and_repeatable(camera):
    signals = [signal(camera.capture(1 / 8)) for _ in range(10)]
    assert len(set(signals)) == 10
    assert max(signals) / min(signals) < 1.1


def test_a_long_exposure_arrives(camera):
    assert signal(camera.capture(8)) > 0


def test_live_view_and_a_frame_try_every_assumption(camera):
    with camera.live_view() as picture:
        assert picture().startswith(b"\xff\xd8")
    camera.capture(1 / 8)
    assert [each for each in camera.assumptions() if each.state == "did not hold"] == []
