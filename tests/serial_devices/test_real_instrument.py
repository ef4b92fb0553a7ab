"""Put a real instrument on its white plate, and run these with, for example,

STATION_TEST_INSTRUMENT=cm2600d:/dev/ttyUSB0 pytest -s tests/serial_devices/test_real_instrument.py

They calibrate it, and print the traffic.
"""

import os
import sys
from statistics import median

import pytest

from drivers.spectro import MODELS

DEVICE = os.environ.get("STATION_TEST_INSTRUMENT", "")
pytestmark = pytest.mark.skipif(not DEVICE, reason="set STATION_TEST_INSTRUMENT=model:port")


@pytest.fixture(scope="module")
def instrument():
    model, _, port = DEVICE.partition(":")
    with MODELS[model](port, traffic=sys.stdout) as driver:
        if driver.needs_zero:
            input("Put it on its black trap or zero box, and press Enter.")
            driver.calibrate_zero()
            input("Put it on its white plate, and press Enter.")
        driver.calibrate_white()
        yield driver
    print(*driver.assumptions(), sep="\n")


def assert_white(reading):
    for values in reading.spectra.values():
        assert 0.75 < median(values) < 1.02


def test_it_names_itself_and_is_calibrated(instrument):
    assert instrument.connect().serial
    assert instrument.is_calibrated()


def test_the_plate_reads_white_and_the_same_twice(instrument):
    first, second = instrument.measure(), instrument.measure()
    assert_white(first)
    for geometry, values in first.spectra.items():
        assert second.spectra[geometry] == pytest.approx(values, abs=0.01)


def test_the_button_gives_one_reading(instrument):
    if not instrument.capabilities().has_button:
        pytest.skip("it has no button")
    assert instrument.poll_button(1) is None
    print("Press the instrument's button within a minute.")
    reading = instrument.poll_button(60)
    assert reading, "no press was seen"
    assert_white(reading)
    assert instrument.poll_button(1) is None
