import errno
import io
import os
import termios
import time
from pathlib import Path

import pytest
from serial.tools.list_ports_common import ListPortInfo

from drivers.errors import DeviceError
from drivers.ports import list_ports
from drivers.spectro import MODELS, NotCalibrated
from hardware_mocks.instruments import FAULTS

every_model = pytest.mark.parametrize("model", MODELS)
LASTING = {
    "instrument-silent": "does not answer",
    "instrument-garbled": "garbled reply|communication problem",
    "instrument-uncalibrated": "not calibrated",
    "instrument-unplugged": "is not there|No instrument",
    "instrument-low-battery": "mains adapter|power supply",
    "instrument-jammed": "serviced|Drive error",
}


@every_model
def test_from_switching_on_to_a_reading(make_bench, model):
    bench = make_bench(model)
    driver = bench.driver
    assert driver.connect().model in (driver.name, "X-Rite i1 Pro")
    assert not driver.is_calibrated()
    with pytest.raises(NotCalibrated):
        driver.measure()
    bench.level = 0
    driver.calibrate_zero()
    with pytest.raises(DeviceError, match="its own clean plate"):
        driver.calibrate_white()
    bench.level = 0.9
    driver.calibrate_white()
    assert driver.is_calibrated()
    for bench.level in (0.01, 0.3, 1.4):
        bench.assert_true(driver.measure())


@pytest.mark.parametrize("model", ["cm3700d", "sf600"])
def test_a_bench_instrument_has_no_button(make_bench, model):
    driver = make_bench(model).driver
    assert not driver.capabilities().has_button
    assert driver.poll_button(0.01) is None


@pytest.mark.parametrize(
    ("model", "keeps_readings"),
    [
        ("cm2600d", None),
        ("cm700d", True),
        ("cm700d", False),
        ("spectrolino", None),
        ("spotread", None),
    ],
)
def test_each_press_gives_one_reading(make_bench, model, keeps_readings):
    bench = make_bench(model)
    bench.simulator.keeps_readings = keeps_readings
    bench.calibrate()
    for bench.level in (0.2, 0.6):
        assert bench.driver.poll_button(0.02) is None
        bench.simulator.press_button()
        bench.assert_true(bench.driver.poll_button(5))
    assert bench.driver.poll_button(0.02) is None
    bench.level = 0.4
    bench.assert_true(bench.driver.measure())


@pytest.mark.slow
@every_model
@pytest.mark.parametrize("fault", FAULTS)
def test_faults(make_bench, model, fault):
    bench = make_bench(model, timeout=5)
    bench.calibrate()
    bench.faults.add(fault)
    bench.await_plug()
    if FAULTS[fault][0]:
        bench.driver._timeout = 0.05 if fault == "instrument-silent" else 5
        with pytest.raises(DeviceError, match=LASTING[fault]):
            bench.driver.measure()
        bench.faults.clear()
        bench.await_plug()
        bench.driver._timeout = 5
        bench.calibrate()
    bench.level = 0.3
    bench.assert_true(bench.driver.measure())
    assert not bench.faults


@pytest.mark.slow
@every_model
def test_a_wait_can_be_cancelled_and_the_next_call_works(make_bench, model):
    def checkpoint():
        if "instrument-silent" in bench.faults and time.monotonic() > cancel_at:
            raise InterruptedError

    bench = make_bench(model, checkpoint=checkpoint)
    bench.calibrate()
    cancel_at = time.monotonic() + 0.1
    bench.faults.add("instrument-silent")
    with pytest.raises(InterruptedError):
        bench.driver.measure()
    bench.faults.clear()
    if model == "spotread":  # started again, it asks for its white plate
        bench.calibrate()
    bench.assert_true(bench.driver.measure())


def test_a_spectrolino_left_at_another_speed_is_found(make_bench):
    bench = make_bench("spectrolino")
    bench.simulator.speed = termios.B19200
    bench.calibrate()
    bench.assert_true(bench.driver.measure())


@pytest.mark.parametrize(
    ("expected", "present", "words"),
    [
        ("cm2600d", "cm700d", "is a CM-700d, not a CM-2600d"),
        ("cm700d", "cm2600d", "is a CM-2600d, not a CM-700d"),
        ("cm2600d", "spectrolino", "the device on this port is a CM-2600d"),
        ("cm2600d", "cm3700d", "is a CM-3700d, not a CM-2600d"),
        ("cm3700d", "cm2600d", "is a CM-2600d, not a CM-3700d"),
        ("sf600", "cm700d", "the device on this port is a SF600"),
        ("spectrolino", "cm700d", "the device on this port is a Spectrolino"),
    ],
)
def test_the_wrong_instrument(make_bench, expected, present, words):
    with pytest.raises(DeviceError, match=words):
        MODELS[expected](make_bench(present).simulator.port).connect()


def test_a_port_in_use(make_bench):
    bench = make_bench("cm2600d")
    bench.calibrate()
    with pytest.raises(DeviceError, match="is in use"):
        MODELS["cm2600d"](bench.simulator.port).connect()
    bench.assert_true(bench.driver.measure())


def test_a_file_is_not_a_port_and_is_left_alone(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("keep")
    with pytest.raises(DeviceError, match="not a serial port"):
        MODELS["cm2600d"](str(notes)).connect()
    assert notes.read_text() == "keep"


def test_no_permission(monkeypatch, tmp_path):
    def refuse(*_):  # file modes would not stop root
        raise PermissionError(errno.EACCES, "Permission denied")

    with monkeypatch.context() as patch, pytest.raises(DeviceError, match="dialout"):
        patch.setattr(os, "open", refuse)
        MODELS["cm2600d"](str(tmp_path / "tty")).connect()


def test_traffic_shows_every_byte_as_plain_text(make_bench):
    traffic = io.StringIO()
    bench = make_bench("cm2600d", traffic=traffic)
    bench.faults.add("instrument-garbled-once")
    bench.driver.connect()
    text = traffic.getvalue()
    assert text.count(r"> b'IDR\r\n'") == 2
    assert r"< b'OK00,03,110\xac10260042" in text
    assert text.isascii()


def test_a_stopped_simulator_leaves_nothing(make_bench):
    simulator = make_bench("cm700d").simulator
    simulator.stop()
    assert not Path(simulator.port).parent.exists()


def test_ports_are_listed_with_usb_first(monkeypatch):
    built_in, adapter = ListPortInfo("COM1"), ListPortInfo("COM7")
    adapter.vid, adapter.description = 0x0403, "FT232R"
    monkeypatch.setattr("drivers.ports.comports", lambda: [built_in, adapter])
    assert list_ports() == [("COM7", "FT232R"), ("COM1", "serial port")]
