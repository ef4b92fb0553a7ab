"""Runs Argyll's spotread against the Spectrolino simulator, and prints what it said.

spotread opens every serial port that it finds, so test_spotread.py starts this with an empty /dev.
"""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np

from hardware_mocks.instruments import SIMULATORS

assert {path.name for path in Path("/dev").iterdir()} == {"pts", "ptmx", "bus"}, "not isolated"

sample = np.array(sys.argv[2:], float)
at_aperture = np.full(36, 0.9)

with SIMULATORS["spectrolino"](lambda *_: at_aperture, set()) as simulator:
    Path("/dev/ttyS0").symlink_to(Path(simulator.port).resolve())
    with subprocess.Popen(
        ["timeout", "60", "spotread", "-c", "1", "-s"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        bufsize=0,
        env=os.environ | {"ARGYLL_NOT_INTERACTIVE": "1"},
    ) as spotread:

        def wait_for(prompt):
            said = b""
            while not said.endswith(prompt.encode()):
                letter = spotread.stdout.read(1)
                assert letter, f"spotread ended before {prompt!r}: {said.decode()}"
                said += letter
            print(said.decode(), end="")

        wait_for("continue,")
        spotread.stdin.write(b" \n")
        wait_for("take a reading:")
        at_aperture = sample
        if sys.argv[1] == "button":
            simulator.press_button()
        else:
            spotread.stdin.write(b" \n")
        wait_for("Result is")
        for prompt in ("take a reading:", "give up"):
            wait_for(prompt)
            spotread.stdin.write(b"q\n")
        spotread.stdout.read()
