"""The network paper's experiment: how many neurons, and which input, best predict the camera."""

import time
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from station.estimation.validation import colour_groups
from station.spectra.colorimetry import lab, xyz
from station.spectra.samples import Pairs
from station.spectra.types import Array
from station.studies.forward import brightest, even_split
from station.studies.network import train_network
from station.studies.trials import Progress, require_variety
from station.studies.workers import each_timed

_SPACES = {"XYZ": xyz, "Lab": lab}
INPUTS = tuple(product(_SPACES, ("A", "D50", "D65"), (2, 10)))


@dataclass(frozen=True, eq=False)
class Sweep:
    """Each array is (inputs, neurons, repeats). Errors are RMS, in percent of white."""

    test: Array
    training: Array
    epochs: Array
    seconds: Array

    @property
    def neurons(self) -> range:
        return range(1, self.test.shape[1] + 1)

    @property
    def medians(self) -> Array:
        medians: Array = np.median(self.test, axis=2)
        return medians

    @property
    def best_neurons(self) -> int:
        return self.neurons[int(self.medians.mean(axis=0).argmin())]

    def as_json(self) -> dict[str, Any]:
        return {
            "repeats": self.test.shape[2],
            "neurons": list(self.neurons),
            "best_neurons": self.best_neurons,
            "inputs": [
                {
                    "space": space,
                    "illuminant": illuminant,
                    "observer": observer,
                    "median_error_percent": self.medians[row],
                    "mean_error_percent": self.test[row].mean(axis=1),
                    "least_error_percent": self.test[row].min(axis=1),
                    "training_error_percent": np.median(self.training[row], axis=1),
                    "epochs": self.epochs[row].mean(axis=1),
                    "seconds": self.seconds[row].mean(axis=1),
                }
                for row, (space, illuminant, observer) in enumerate(INPUTS)
            ],
        }


def paper_split(pairs: Pairs, seed: int) -> tuple[Pairs, Pairs]:
    """Training and test pairs, with 15 % of the colours to test, under even light."""
    colours = colour_groups(pairs.reflectance)
    count = colours.max() + 1
    tested = np.random.default_rng(seed).permutation(count)[colours] < round(0.15 * count)
    return even_split(pairs, np.flatnonzero(~tested), np.flatnonzero(tested))


def run_sweep(pairs: Pairs, most_neurons: int, repeats: int, progress: Progress) -> Sweep:
    require_variety(pairs)
    results = []
    progress("networks", 0, repeats)
    for result, _ in each_timed(partial(_repeat, pairs, most_neurons), range(repeats)):
        results.append(result)
        progress(f"repeat {len(results)} done", len(results), repeats)
    return Sweep(*np.stack(results, axis=-1))


def _repeat(pairs: Pairs, most_neurons: int, seed: int) -> Array:
    """Every network meets the same split, so that only its size and input differ."""
    results = np.empty((4, len(INPUTS), most_neurons))
    sides = paper_split(pairs, seed)
    targets, truth = (side.responses / brightest(sides[0]) for side in sides)
    for row, (space, illuminant, observer) in enumerate(INPUTS):
        inputs, asked = (_SPACES[space](side.reflectance, illuminant, observer) for side in sides)
        for column in range(most_neurons):
            started = time.process_time()
            network = train_network(inputs, targets, column + 1, seed)
            seconds = time.process_time() - started
            results[:, row, column] = (
                rms_percent(network.predict(asked) - truth),
                rms_percent(network.predict(inputs) - targets),
                network.epochs,
                seconds,
            )
    return results


def rms_percent(errors: Array) -> float:
    return float(100 * np.sqrt(np.mean(errors**2)))
