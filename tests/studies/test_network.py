import numpy as np
import pytest

from station.errors import InputError
from station.studies import network
from station.studies.network import Network, train_network


def test_a_step_is_that_of_levenberg_marquardt_with_the_whole_jacobian():
    random = np.random.default_rng(0)
    x, y = random.normal(size=(20, 3)), random.normal(size=(20, 5))
    start = random.normal(size=4 * 2 + 3 * 5)

    def build(weights):
        return Network(weights[:8].reshape(4, 2), weights[8:].reshape(3, 5))

    def outputs(weights):
        return build(weights).predict(x).ravel()

    nudges = 1e-6 * np.eye(len(start))
    jacobian = np.column_stack([(outputs(start + d) - outputs(start - d)) / 2e-6 for d in nudges])
    residual = y.ravel() - outputs(start)
    decay = network._WEIGHT_PRECISION * np.mean(residual**2)
    normal = jacobian.T @ jacobian + (20 + decay) * np.eye(len(start))
    expected = build(start + np.linalg.solve(normal, jacobian.T @ residual - decay * start))

    stepped, _ = network._epoch(build(start), x, y, damping=20)
    assert stepped.hidden == pytest.approx(expected.hidden, abs=1e-6)
    assert stepped.output == pytest.approx(expected.output, abs=1e-6)


@pytest.mark.parametrize("unit", [1e-4, 1, 1e4])
def test_it_learns_a_curved_map_in_any_unit(unit):
    x = np.random.default_rng(1).uniform(0.1, 1, (200, 3))
    y = np.column_stack([x[:, 0] * x[:, 1], np.sqrt(x[:, 2])])
    fitted = train_network(unit * x[:150], y[:150] / unit)
    assert unit * fitted.predict(unit * x[150:]) == pytest.approx(y[150:], abs=0.015)


def test_it_stops_early_on_noise():
    x, y = np.random.default_rng(2).normal(size=(2, 80, 3))
    assert train_network(x, y, neurons=20).epochs < 20


def test_constant_data_give_the_constant():
    fitted = train_network(np.ones((10, 3)), np.full((10, 2), 0.4))
    assert fitted.predict(np.ones((1, 3))) == pytest.approx(0.4, abs=1e-3)


def test_too_few_samples_are_refused():
    with pytest.raises(InputError, match="at least 4 samples"):
        train_network(np.eye(3), np.eye(3))
