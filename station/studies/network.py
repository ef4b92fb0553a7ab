"""The network of Lazar et al. (2013): one sigmoid layer, trained by Levenberg-Marquardt."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from station.errors import InputError
from station.spectra.types import Array

FEWEST_SAMPLES = 4
# Of the paper's 70/15/15 split, the last part is the caller's test set.
_VALIDATION_SHARE = 15 / 85
_PATIENCE = 6
_MOST_EPOCHS = 40
_DAMPING_RANGE = (1e-9, 1e6)
_WEIGHT_PRECISION = 0.3
_FINAL_EPOCHS = 3


@dataclass(frozen=True, eq=False)
class Network:
    hidden: Array  # (inputs + 1, neurons), bias last
    output: Array  # (neurons + 1, outputs), bias last
    epochs: int = 0

    def predict(self, inputs: Array) -> Array:
        activity = np.tanh(inputs @ self.hidden[:-1] + self.hidden[-1])
        predicted: Array = activity @ self.output[:-1] + self.output[-1]
        return predicted


def train_network(inputs: Array, targets: Array, neurons: int = 7, seed: int = 0) -> Network:
    """Train until a share of the samples, held back at random, stops improving."""
    count = len(inputs)
    if count < FEWEST_SAMPLES:
        raise InputError(f"The network needs at least {FEWEST_SAMPLES} samples, not {count}.")
    random = np.random.default_rng(seed)
    held, trained = np.split(random.permutation(count), [round(_VALIDATION_SHARE * count)])
    (x, x_mean, x_scale), (y, y_mean, y_scale) = _standardise(inputs), _standardise(targets)

    # Small weights start each sigmoid near its straight part, as a camera is nearly linear.
    hidden = random.normal(0, 0.3 / np.sqrt(x.shape[1]), (x.shape[1] + 1, neurons))
    hidden[-1] = random.normal(0, 0.5, neurons)
    current = best = Network(hidden, random.normal(0, 0.1, (neurons + 1, y.shape[1])))
    training, x_held, y_held = (x[trained], y[trained]), x[held], y[held]
    best_loss, best_damping, damping = np.inf, 1.0, 1.0
    while current.epochs < min(best.epochs + _PATIENCE, _MOST_EPOCHS):
        improved, damping = _epoch(current, *training, damping)
        if improved is None:
            break
        current = improved
        if (loss := _loss(current, current.predict(x_held) - y_held)) < best_loss:
            best, best_loss, best_damping = current, loss, damping
    # A chart has too few patches to waste any, so the last steps take in those held back.
    for _ in range(_FINAL_EPOCHS):
        improved, best_damping = _epoch(best, x, y, best_damping)
        best = improved or best

    hidden, output = best.hidden.copy(), best.output * y_scale
    hidden[:-1] /= x_scale
    hidden[-1] -= x_mean @ hidden[:-1]
    output[-1] += y_mean
    return Network(hidden, output, current.epochs)


def train_committee(inputs: Array, targets: Array, neurons: int = 7) -> Callable[[Array], Array]:
    """The mean of five networks, since one depends much on its random start and split."""
    networks = [train_network(inputs, targets, neurons, seed) for seed in range(5)]
    return lambda rows: np.mean([network.predict(rows) for network in networks], axis=0)


def _standardise(values: Array) -> tuple[Array, Array, float]:
    """One scale for all columns, so that errors keep their relative weight."""
    mean = values.mean(axis=0)
    scale = float((values - mean).std()) or 1.0
    return (values - mean) / scale, mean, scale


def _loss(network: Network, residual: Array, decay: float = 0.0) -> float:
    size = np.vdot(network.hidden, network.hidden) + np.vdot(network.output, network.output)
    return float(np.vdot(residual, residual) + decay * size)


def _epoch(network: Network, x: Array, y: Array, damping: float) -> tuple[Network | None, float]:
    """The first damped Gauss-Newton step that lowers the loss, and the next damping.

    The Jacobian is never formed. All outputs share one block of the normal equations, which is
    eliminated, so a step costs about as much for 31 outputs as for three.
    """
    ones = np.ones((len(x), 1))
    x1 = np.concatenate([x, ones], axis=1)
    activity = np.tanh(x1 @ network.hidden)
    h1 = np.concatenate([activity, ones], axis=1)
    residual = y - h1 @ network.output
    # A Gaussian prior on the weights, which counts for less as the fit gets closer.
    decay = _WEIGHT_PRECISION * float(np.vdot(residual, residual)) / residual.size
    loss = _loss(network, residual, decay)

    # A column for each hidden weight: its pull on its own neuron, and that neuron's on each output.
    slopes = np.einsum("ni,nh->nih", x1, 1 - activity**2).reshape(len(x), -1)
    onward = np.concatenate([network.output[:-1]] * x1.shape[1])
    coupling = onward @ onward.T
    slope_slope, slope_h, h_h = slopes.T @ slopes, slopes.T @ h1, h1.T @ h1
    slope_residual, h_residual = slopes.T @ residual, h1.T @ residual - decay * network.output

    while damping < _DAMPING_RANGE[1]:
        ridge = damping + decay
        inverse = np.linalg.inv(h_h + ridge * np.eye(len(h_h)))
        through = slope_h @ inverse
        schur = coupling * (slope_slope - through @ slope_h.T) + ridge * np.eye(len(coupling))
        gradient = np.sum((slope_residual - through @ h_residual) * onward, axis=1)
        hidden_step = np.linalg.solve(schur, gradient - decay * network.hidden.ravel())
        output_step = inverse @ h_residual - through.T @ (hidden_step[:, None] * onward)
        trial = Network(
            network.hidden + hidden_step.reshape(network.hidden.shape),
            network.output + output_step,
            network.epochs + 1,
        )
        if _loss(trial, trial.predict(x) - y, decay) < loss:
            return trial, max(damping / 3, _DAMPING_RANGE[0])
        damping *= 4
    return None, damping
