"""No command writes over a file unasked, or over the home's own files at all."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from station.cli.main import app
from station.errors import InputError, Option
from station.files import require_target, staged, write_whole

# Each with its target as {}. Their inputs do not exist: the refusal must come before the work.
WRITERS = {
    "convert in.qtx {}": "out.csv",
    "estimate --train a.csv --input b.csv --out {}": "out.csv",
    "predict-rgb --train a.csv --input b.csv --out {}": "out.csv",
    "predict-rgb --train a.csv --sweep --report {}": "out.html",
    "evaluate a.csv --report {}": "out.html",
    "find-chart a.jpg --overlay {}": "out.png",
    "image --raw a.nef --out {}": "out.tif",
    "log certificate --out {}": "out.html",
    "log export {}": "out.csv",
    "profiles export --out {}": "out.profile",
    "backup {}": "out.zip",
}


def run(command, *more):
    return app([*command.split(), *more], standalone_mode=False)


@pytest.mark.parametrize("command", WRITERS)
def test_a_file_that_exists_needs_replace(lab, command, tmp_path):
    (target := tmp_path / WRITERS[command]).write_text("mine")
    with pytest.raises(InputError) as refusal:
        run(command.format(target))
    assert refusal.value.remedies == [Option("replace")] and target.read_text() == "mine"


@pytest.mark.parametrize("command", WRITERS)
def test_not_even_replace_writes_over_the_records(lab, home, command, tmp_path):
    (link := tmp_path / WRITERS[command]).symlink_to(home / "records.sqlite")
    with pytest.raises(InputError, match="own files"):
        run(command.format(link), "--replace")


def test_systemd_writes_both_units_or_neither(lab, home, tmp_path):
    (timer := tmp_path / "station-nightly.timer").write_text("mine")
    for folder in tmp_path, home / "profiles" / "units":
        with pytest.raises(InputError):
            run(f"systemd --out {folder}")
    assert not [*tmp_path.rglob("*.service"), *home.rglob("units")]
    run(f"systemd --out {tmp_path} --replace")
    assert "[Timer]" in timer.read_text()


def test_another_homes_files_are_safe_too_but_a_users_file_in_it_is_theirs(lab, home, monkeypatch):
    monkeypatch.setenv("STATION_HOME", str(home.with_name("other")))
    for name in "records.sqlite", "settings.yaml", "raw/new.csv":
        with pytest.raises(InputError):
            require_target(home / name, replace=True)
    require_target(home / "lots.csv")


@pytest.mark.parametrize("name", ["in.csv", "no/a.csv", "a.txt", "."])
def test_an_input_a_missing_folder_and_a_wrong_ending_are_refused(name, tmp_path):
    (source := tmp_path / "in.csv").touch()
    with pytest.raises(InputError):
        require_target(tmp_path / name, (".csv",), source, replace=True)


def test_the_next_write_clears_away_a_killed_ones_file_but_not_a_running_ones(tmp_path):
    script = """import os, sys, pathlib, station.files
with station.files.staged(pathlib.Path(sys.argv[1])) as stage:
    stage.write_text("half")
    os.kill(os.getpid(), 9)"""
    subprocess.run([sys.executable, "-c", script, tmp_path / "cube.img"])
    assert len([*tmp_path.iterdir()]) == 1
    with staged(tmp_path / "a.tif") as running:
        running.write_text("whole")
        write_whole(tmp_path / "b.tif", "whole")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.tif", "b.tif"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_full_standard_output_gets_one_sentence(unbuffered):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(
            [sys.executable, "-m", "station", "profiles", "list", "--json"],
            stdout=full,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
        )
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
