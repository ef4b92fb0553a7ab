"""ArgyllCMS, whose driver has met real Spectrolinos, must accept our simulator as one."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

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


@pytest.mark.parametrize("trigger", ["key", "button"])
def test_spotread_reads_the_simulator(trigger):
    if not (shutil.which("spotread") and shutil.which("unshare")):
        pytest.skip("needs ArgyllCMS and unshare")
    if subprocess.run([*ISOLATED, "true"], capture_output=True).returncode:
        pytest.skip("namespaces are not allowed here")
    sample = 0.4 + 0.3 * np.sin(np.arange(36) / 5)
    session = Path(__file__).with_name("spotread_session.py")
    done = subprocess.run(
        [*ISOLATED, sys.executable, session, trigger, *map(str, sample)],
        capture_output=True,
        text=True,
    )
    # spotread's own exit status is 0 even after a fatal error.
    found = re.search(r"Spectrum from 380.000 to 730.000 nm in 36 steps\s+(.+)", done.stdout)
    assert found, done.stdout + done.stderr
    assert [float(value) / 100 for value in found[1].split(",")] == pytest.approx(sample, abs=0.001)
