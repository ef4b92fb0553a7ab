from contextlib import ExitStack

import numpy as np
import pytest
import yaml

from station.spectra.metrics import delta_e
from station.workflows.job import Job
from station.workflows.measure import measure
from station.workflows.simulation import SimulatedOperator, simulate


class Recorder(SimulatedOperator):
    def __init__(self):
        super().__init__()
        self.events, self.requests = [], []

    def report(self, event):
        self.events.append(event)

    def ask(self, request):
        self.requests.append(request)


@pytest.fixture
def operator():
    return Recorder()


@pytest.fixture
def start(tmp_path):
    """Start a simulated cabinet, with these scenario keys."""
    with ExitStack() as stack:

        def started(**scenario):
            path = tmp_path / "scenario.yaml"
            path.write_text(yaml.safe_dump({"seed": 1} | scenario))
            return stack.enter_context(simulate(scenario=path))

        yield started


@pytest.fixture
def sim(calibrated, start):
    return start()


@pytest.fixture
def read(operator):
    """Measure a sample; gives the measurement and its ΔE from the simulator's truth."""

    def measured(sim, sample="navy", **job):
        sim.sample = sample
        measurement = measure(sim.station, operator, Job(**job))
        truth = np.array(sim.rig.truth(sample))
        return measurement, delta_e(measurement.regions[0].reading.values, truth)

    return measured
