"""Choosing among the cameras on USB."""

import pytest

from drivers.camera import DetectedCamera, link
from drivers.errors import DeviceError

D7000 = DetectedCamera("Nikon DSC D7000 (PTP mode)", "usb:001,004")
D850 = DetectedCamera("Nikon DSC D850", "usb:001,005")


@pytest.fixture
def bus(monkeypatch):
    cameras = [D7000, D850]
    monkeypatch.setattr(link, "detect", lambda: cameras)
    return cameras


def test_a_model_or_a_port_picks_one_of_several(bus):
    assert link.locate(None, "d850", may_have_moved=False) == D850
    assert link.locate(D7000.port, None, may_have_moved=False) == D7000
    with pytest.raises(DeviceError, match=r"Several cameras.*usb:001,004.*usb:001,005"):
        link.locate(None, None, may_have_moved=False)


def test_a_replugged_camera_is_found_at_its_new_address(bus):
    assert link.locate("usb:001,002", "D7000", may_have_moved=True) == D7000


def test_an_empty_bus(bus):
    bus.clear()
    with pytest.raises(DeviceError, match="No Nikon camera was found"):
        link.locate(None, None, may_have_moved=False)
