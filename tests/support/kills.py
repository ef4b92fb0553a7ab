"""Killing a calibration, and seeing what that leaves behind."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path


def start(home, *words):
    return subprocess.Popen(
        [sys.executable, "-m", "station", *words],
        env=os.environ | {"STATION_HOME": str(home)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )


def processes_of(home):
    """Whatever still runs with this home in its environment."""
    mark, found = f"STATION_HOME={home}\0".encode(), []
    for environment in Path("/proc").glob("[0-9]*/environ"):
        with suppress(OSError):
            if mark in environment.read_bytes():
                found.append(int(environment.parent.name))
    return found


def kill_and_recover(home, *, after="", seconds=0.0, while_storing=False):
    """Kill `seconds` after a line of progress or the first write. Returns what went wrong."""
    with start(home, "--sim", "calibrate") as victim:
        if after:
            next(line for line in victim.stderr if after in line)
        while while_storing and victim.poll() is None and not any(home.glob("*/*/.partial-*")):
            pass
        time.sleep(seconds)
        victim.kill()
    deadline = time.monotonic() + 20
    while (left := processes_of(home)) and time.monotonic() < deadline:
        time.sleep(0.05)
    problems = [f"processes {left} were left"] if left else []
    for words in (["verify"], ["--sim", "calibrate"]):
        with start(home, *words) as run:
            said = run.communicate()[1]
        if run.returncode:
            problems.append(f"{' '.join(words)} gave {run.returncode}: {said[-300:]}")
    return problems
