"""Time the store and the log when they are large: 1,000 versions and 100,000 measurements."""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from profiles.store import Identity, Store
from station.quality.log import Log, Measurement, RegionResult
from station.quality.reading import Reading
from station.quality.standards import Standard
from station.quality.verdict import judge
from station.workflows.home import Home

VERSIONS, MEASUREMENTS = 1000, 100_000
LAMPS = ("D65", "A", "TL84")
COMMANDS = [
    "--help",
    "profiles list",
    "profiles list --json",
    "profiles list --all",
    "profiles verify",
    "log list",
    "log list lot-12345",
    "log list --outcome fail --until 2001-01-01",
    "log show 50000",
    "log export log.csv",
]


def fill_store(store, random):
    identity = Identity("D7000", "6012345", "booth")
    arrays = {"responses": random.random((140, 9)), "reflectance": random.random((140, 31))}
    figures = dict(zip(("rmse_percent", "delta_e", "delta_e_max"), random.random(3), strict=True))
    details = {"lamps": LAMPS, "validation": {f"subset {n}": figures for n in range(7)}}
    for _ in range(VERSIONS):
        store.activate(store.add(identity, details, arrays, by="nightly").id, by="nightly")


def fill_log(log, random):
    target, batch = (
        Reading(reflectance=values, sigma=values / 20, lamps=LAMPS, repeatability=0.2)
        for values in random.normal(0.3, 0.002, (2, 31))
    )
    standard = Standard(name="navy", reading=target)
    region = RegionResult(label="sample", reading=batch, verdict=judge(standard, batch))
    for first in range(0, MEASUREMENTS, 1000):
        lots = (f"lot-{number}" for number in range(first, first + 1000))
        log.extend([Measurement(lot=lot, standard=standard, regions=[region]) for lot in lots])


def cpu_seconds(command, folder):
    """The best of three runs of a whole process; one run if it is long."""
    times = []
    while len(times) < 3 and sum(times) < 10:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        environment = os.environ | {"STATION_HOME": str(folder)}
        subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
        times.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
    return min(times)


def main():
    with tempfile.TemporaryDirectory() as folder:
        home, random = Home(Path(folder)), np.random.default_rng(0)
        fill_store(Store(home.profiles), random)
        fill_log(Log(home.database), random)
        print(f"The log takes {home.database.stat().st_size / 1e6:.0f} MB.")
        yardstick = cpu_seconds([sys.executable, "-c", "import colour"], folder)
        print(f"{'import colour':52}{yardstick:6.2f} s")
        for command in COMMANDS:
            station = Path(sys.executable).with_name("station")
            seconds = cpu_seconds([station, *command.split()], folder)
            print(f"station {command:44}{seconds:6.2f} s {seconds / yardstick:6.2f}×", flush=True)


if __name__ == "__main__":
    main()
