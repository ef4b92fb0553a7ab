import os

# Tests run side by side, and their matrices are too small to gain from threads.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    """The folder of real measurements, which is not part of the project."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{folder} is missing")
    return folder


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test gets an empty STATION_HOME."""
    monkeypatch.setenv("STATION_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def station():
    """Run the real command with standard input closed; `.json` holds the output of --json."""

    def run(*args, code=0, **options):
        command = [str(Path(sys.executable).with_name("station")), *map(str, args)]
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, **options
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == code, done.stdout + done.stderr
        done.json = json.loads(done.stdout) if "--json" in args else None
        return done

    return run


@pytest.fixture(scope="session")
def calibrated_template(tmp_path_factory):
    """A home with the simulated cabinet calibrated, made once for all workers."""
    shared = tmp_path_factory.getbasetemp()
    shared = shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared
    from station.config.home import Home
    from station.workflows.simulation import simulate

    with FileLock(shared / "calibrated.lock"):
        if not (shared / "calibrated").exists():
            (scenario := shared / "seeded.yaml").write_text("seed: 2")
            with simulate(Home(shared / "calibrating"), scenario=scenario) as simulation:
                simulation.calibrate_once()
            (shared / "calibrating").rename(shared / "calibrated")
    return shared / "calibrated"


@pytest.fixture
def calibrated(calibrated_template, home):
    """This test's own copy of that home."""
    shutil.copytree(calibrated_template, home)
    return home
