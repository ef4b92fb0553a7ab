"""A whole home that a release wrote, which every later one must go on using.

Never write `format_1` again: migrate, and add a folder for the next format.
"""

import json
import shutil
import sqlite3
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

import pytest

from station.workflows.calibrate import Plan, propose
from station.workflows.simulation import simulate
from station.workflows.station import Station
from station.workflows.status import status


@pytest.mark.slow
def test_it_measures_judges_and_recalibrates(home, operator, read):
    shutil.copytree(Path(__file__).with_name("format_1"), home)
    with (home / "scenario.yaml").open("a") as scenario:
        scenario.write("ideal: true\n")  # the cloth that its standard was measured on
    with simulate(scenario=home / "scenario.yaml") as sim:
        assert sim.station.store.verify() == []
        assert status(sim.station).last_check.outcome == "passed"
        measurement, error = read(sim, standard="navy")
        assert (measurement.id, measurement.outcome, measurement.operator) == (2, "pass", "tester")
        assert measurement.regions[0].reading.material == "cotton" and error < 1.5
        candidate = propose(sim.station, operator, Plan(chart="classic"))
        assert candidate.comparison and list(candidate.profile.materials) == ["cotton"]


def contents(home):
    real, simulated = Station(home), Station(home, simulated=True)
    return [
        (
            each.standards.list(),
            each.log.search(),
            each.references.all(),
            [*each.runs.newest_first(each.settings.booth)],
        )
        for each in (real, simulated)
    ]


def test_every_record_arrives_as_it_was_and_on_the_simulated_side(home):
    shutil.copytree(Path(__file__).with_name("format_1"), home)
    with closing(sqlite3.connect(home / "records.sqlite")) as database:
        (old,) = (json.loads(row) for (row,) in database.execute("SELECT record FROM records"))
    real, (standards, (logged,), references, runs) = contents(home)
    assert not any(real) and len(standards) == len(references) == len(runs) == 1
    assert (logged.id, logged.raw_hashes) == (old["id"], old["raw_hashes"])
    assert (
        list(logged.regions[0].reading.reflectance) == old["regions"][0]["reading"]["reflectance"]
    )
    assert standards[0].camera.identity == Station(home).store.versions()[0].identity


def test_a_migration_cut_short_at_any_rename_is_done_again(tmp_path, monkeypatch):
    source, rename = Path(__file__).with_name("format_1"), Path.replace
    expected = contents(shutil.copytree(source, tmp_path / "whole"))
    for last in count():
        home, done = shutil.copytree(source, tmp_path / str(last)), count()

        def dying(path, target, last=last, done=done):
            if next(done) >= last:
                raise SystemExit
            return rename(path, target)

        with monkeypatch.context() as patch, suppress(SystemExit):
            patch.setattr(Path, "replace", dying)
            Station(home).log.search()
            break
        assert contents(home) == expected
    assert last > 5
