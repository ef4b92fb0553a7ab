"""Our driver runs the real spotread, which must accept our simulator as a Spectrolino."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from drivers.errors import DeviceError
from drivers.spectro import MODELS

# The mounts exist only inside the new namespaces, and nothing runs unless all of them succeed.
ISOLATED = [
    *("unshare", "-r", "-m", "-n", "sh", "-ec"),
    """
    mount -t tmpfs none /dev
    mkdir -p /dev/pts /dev/bus/usb/001
    mount -t devpts -o newinstance,ptmxmode=0666 devpts /dev/pts
    ln -s pts/ptmx /dev/ptmx
    exec "$@"
    """,
    "sh",
]


@pytest.mark.slow
def test_the_real_spotread_reads_the_simulated_spectrolino():
    if not (shutil.which("spotread") and shutil.which("unshare")):
        pytest.skip("needs ArgyllCMS and unshare")
    if subprocess.run([*ISOLATED, "true"], capture_output=True).returncode:
        pytest.skip("namespaces are not allowed here")
    sample = 0.4 + 0.3 * np.sin(np.arange(36) / 5)
    session = Path(__file__).with_name("spotread_session.py")
    done = subprocess.run(
        [*ISOLATED, sys.executable, session, *map(str, sample)],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    seen = json.loads(done.stdout)
    assert seen["info"] == ["Spectrolino", "21042", "1.13"]
    assert seen["calibrated"] == [False, True]
    assert seen["wavelengths"] == list(range(380, 731, 10))
    assert seen["by key"] == pytest.approx(sample, abs=0.001)
    assert seen["by button"] == pytest.approx(sample / 2, abs=0.001)
    assert "No instrument at port 1" in seen["unplugged"]
    assert "Power failure" in seen["no power"]
    assert seen["replayed"] and not seen["names in the bundle"]


@pytest.mark.parametrize("port", ["/dev/ttyUSB0", "", "0", "/bin/sh:1", "1 -e"])
def test_a_port_that_is_no_number_starts_nothing(port):
    with pytest.raises(DeviceError, match="its number"):
        MODELS["spotread"](port)


def test_a_missing_program_is_named(tmp_path):
    with pytest.raises(DeviceError, match="install ArgyllCMS"):
        MODELS["spotread"](f"{tmp_path}/spotread:1").connect()


def test_a_press_that_nobody_waited_for_is_not_taken_for_the_next_sample(make_bench):
    bench = make_bench("spotread")
    bench.calibrate()
    bench.simulator.press_button()
    assert bench.driver._line.wait(5)
    bench.level = 0.2
    bench.assert_true(bench.driver.measure())


READY = "Hit ESC or Q to exit, instrument switch or any other key to take a reading: "
RETRY = "\nHit Esc or Q to give up, any other key to retry:"
FINE_STEPS = f"\nSpectrum from 400.000 to 410.000 nm in 4 steps\n1e-05, 12.5, 30, 101\n{READY}"


@pytest.fixture
def munki(make_bench):
    """A spotread that says just these things, one for each key, in the words of its source."""

    def play(*replies):
        bench = make_bench("spotread")
        said = iter([f"Instrument Type:   ColorMunki\nSerial Number:     77\n{READY}", *replies])
        bench.simulator._answer = lambda _: next(said)
        return bench.driver

    return play


def test_the_bands_are_those_that_it_names(munki):
    reading = munki(FINE_STEPS).measure()
    assert reading.wavelengths == (400, 403.333, 406.667, 410)
    assert reading.spectra["45/0"] == pytest.approx([1e-7, 0.125, 0.3, 1.01])
    assert reading.uv == "UV excluded"


@pytest.mark.parametrize(
    "first",
    [
        [f"Spot read failed due to misread (Reading is inconsistent){RETRY}", READY],
        [FINE_STEPS.replace(", 30", "")],
        [FINE_STEPS.replace("30", "nan")],
    ],
    ids=["misread", "short", "nan"],
)
def test_a_bad_reading_is_taken_again(munki, first):
    assert munki(*first, FINE_STEPS).measure().spectra["45/0"][2] == 0.3


def test_a_dial_in_the_wrong_position_is_named(munki):
    driver = munki(f"Spot read failed due to the sensor being in the wrong position\n{READY}")
    with pytest.raises(DeviceError, match="turn it to measure"):
        driver.measure()
