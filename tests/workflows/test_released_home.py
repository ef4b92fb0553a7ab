"""A whole home that a release wrote, which every later one must go on using.

Never write `format_1` again: migrate, and add a folder for the next format.
"""

import shutil
from pathlib import Path

from station.workflows.calibrate import Plan, propose
from station.workflows.simulation import simulate
from station.workflows.status import status


def test_it_measures_judges_and_recalibrates(home, operator, read):
    shutil.copytree(Path(__file__).with_name("format_1"), home)
    with simulate(scenario=home / "scenario.yaml") as sim:
        assert sim.station.store.verify() == []
        assert status(sim.station).last_check.outcome == "passed"
        measurement, error = read(sim, standard="navy")
        assert (measurement.id, measurement.outcome, measurement.operator) == (2, "pass", "tester")
        assert measurement.regions[0].reading.material == "cotton" and error < 1.5
        candidate = propose(sim.station, operator, Plan(chart="classic"))
        assert candidate.comparison and list(candidate.profile.materials) == ["cotton"]
