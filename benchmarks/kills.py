"""Kill `calibrate` at random moments. Each time the home must verify, and the next run work."""

import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

KILLS = 50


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


def main(kills):
    chance, failures = random.Random(0), 0
    with tempfile.TemporaryDirectory() as folder:
        began = time.monotonic()
        start(Path(folder, "timing"), "--sim", "calibrate").communicate()
        whole = time.monotonic() - began
        for kill in range(kills):
            # Every fifth starts from nothing, and so may die while it reads the reference.
            home = Path(folder, str(kill // 5))
            # Storing takes milliseconds, which chance alone would seldom hit.
            storing = kill % 3 == 2
            seconds = chance.uniform(0, 0.01 if storing else whole)
            for problem in kill_and_recover(home, seconds=seconds, while_storing=storing):
                failures += 1
                print(f"kill {kill}: {problem}")
    print(f"{kills} kills, {kills // 3} of them while storing: {failures} problems")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else KILLS)
