"""Drives Argyll's spotread against the Spectrolino simulator, and prints what came of it as JSON.

spotread opens every serial port that it finds, so test_spotread.py starts this with an empty /dev.
"""

import json
import sys
import tempfile
from dataclasses import astuple
from pathlib import Path

import numpy as np

from drivers.errors import DeviceError
from drivers.replay import replay
from drivers.spectro import MODELS
from drivers.traffic import TrafficBundle
from hardware_mocks.instruments import SIMULATORS

assert {path.name for path in Path("/dev").iterdir()} == {"pts", "ptmx", "bus"}, "not isolated"


def refusal(action):
    try:
        action()
    except DeviceError as error:
        return str(error)
    return ""


sample, at_aperture = np.array(sys.argv[1:], float), np.full(36, 0.9)
seen, faults, bundle = {}, set(), TrafficBundle()

with (
    SIMULATORS["spectrolino"](lambda *_: at_aperture, faults) as simulator,
    MODELS["spotread"]("1", bundle=bundle) as driver,
):
    seen["unplugged"] = refusal(driver.connect)
    Path("/dev/ttyS0").symlink_to(Path(simulator.port).resolve())
    seen["info"] = astuple(driver.connect())
    seen["calibrated"] = [driver.is_calibrated()]
    driver.calibrate_white()
    driver.calibrate_white()  # the second time, it has to be asked to
    seen["calibrated"].append(driver.is_calibrated())
    at_aperture = sample
    reading = driver.measure()
    seen["wavelengths"], seen["by key"] = reading.wavelengths, reading.spectra["45/0"]
    assert driver.poll_button(0.05) is None
    at_aperture = sample / 2
    simulator.press_button()
    seen["by button"] = driver.poll_button(30).spectra["45/0"]
    faults.add("instrument-low-battery")
    seen["no power"] = refusal(driver.measure)

with tempfile.TemporaryDirectory() as folder:
    bundle.save(saved := Path(folder, "traffic.jsonl"))
    seen["replayed"] = all(call.as_recorded for call in replay(saved))
    seen["names in the bundle"] = [name for name in ("21042", "ttyS") if name in saved.read_text()]
print(json.dumps(seen))
