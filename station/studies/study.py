"""The experiments of the ALWLR paper, on any pairs."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any, get_args

import numpy as np

from station.estimation.alwlr import K_VALUES, Alwlr, Space, choose_k
from station.spectra.samples import Pairs
from station.spectra.types import Indices
from station.studies.even_light import EvenlyLit
from station.studies.methods import METHODS, Fit
from station.studies.significance import Anova, anova
from station.studies.trials import CrossValidation, Progress, run_trial
from station.studies.tuning import Fitted

ORDERS = (1, 2, 3, 4)
FLAT = "alwlr-flat"
TESTED_METRICS = ("rmse_percent", "delta_e_ab")


@dataclass(frozen=True, eq=False)
class MethodComparison:
    title: str
    reference: str  # the trial that the others are set against
    trials: dict[str, CrossValidation]
    tests: dict[str, Anova]  # by metric

    def verdict(self, name: str, metric: str) -> str:
        """How one trial stands against the reference by Tukey's test."""
        if name == self.reference:
            return ""
        test = self.tests[metric]
        found = next(c for c in test.tukey if {c.first, c.second} == {name, self.reference})
        word = "better" if (found.difference < 0) == (found.first == name) else "worse"
        if found.significant:
            return word
        return f"({word})" if found.significant_paired else "unclear"


@dataclass(frozen=True, eq=False)
class Study:
    comparisons: dict[str, MethodComparison]  # "methods", "orders" and "weights"
    k_sweep: dict[str, list[dict[str, float]]]  # by the space of the weights

    def best_k(self, space: str) -> float:
        return min(self.k_sweep[space], key=lambda point: point["rmse_percent"])["k"]

    def k_note(self) -> str:
        best = " and ".join(f"{self.best_k(s):g} with {s} weights" for s in self.k_sweep)
        return f"The best fixed k is {best}. The tables choose k inside each training set."

    def as_json(self) -> dict[str, Any]:
        parts = self.comparisons.items()
        return {
            **{key: {n: t.summary() for n, t in part.trials.items()} for key, part in parts},
            "anova": {key: {m: asdict(t) for m, t in part.tests.items()} for key, part in parts},
            "k_sweep": self.k_sweep,
            "best_k": {space: self.best_k(space) for space in self.k_sweep},
        }


def run_study(pairs: Pairs, repeats: Sequence[Indices], progress: Progress) -> Study:
    methods = dict(METHODS)
    methods["default"](pairs)  # the strictest: let it refuse a table now, and not last
    if pairs.positions is not None:
        # The fair baseline for the default, which corrects uneven light by itself.
        methods |= {
            FLAT: partial(EvenlyLit.fit, METHODS["alwlr"]),
            "default": methods.pop("default"),
        }
    # Nine channels have 715 terms at order 4, so the orders are compared under one lamp.
    one_lamp = pairs.under(pairs.lamps[:1])
    orders = {f"order {order}": partial(_fit_variant, order=order) for order in ORDERS}
    spaces = {space: partial(_fit_variant, space=space) for space in get_args(Space)}
    plan: dict[str, tuple[str, str, Pairs, Mapping[str, Fit]]] = {
        "methods": ("Methods", "alwlr", pairs, methods),
        "orders": ("ALWLR by polynomial order, first lamp only", "order 1", one_lamp, orders),
        "weights": ("ALWLR with weights from CIELAB or RGB", "lab", pairs, spaces),
    }
    stages = [name for *_, fits in plan.values() for name in fits] + ["k sweep"]

    def tell(stage: str, done: int) -> None:
        progress(stage, stages.index(stage) * len(repeats) + done, len(stages) * len(repeats))

    comparisons = {}
    for key, (title, reference, table, fits) in plan.items():
        trials = {n: run_trial(table, fit, repeats, partial(tell, n)) for n, fit in fits.items()}
        tests = {metric: anova(trials, metric) for metric in TESTED_METRICS}
        comparisons[key] = MethodComparison(title, reference, trials, tests)
    tell("k sweep", 0)
    return Study(comparisons, {space: _sweep_k(pairs, repeats, space) for space in get_args(Space)})


def _fit_variant(pairs: Pairs, order: int = 1, space: Space = "lab") -> Fitted:
    k = choose_k(pairs, order=order, space=space)
    model = Alwlr(pairs.responses, pairs.reflectance, k, order, space)
    return Fitted(pairs.lamps, model.reflectance)


def _sweep_k(pairs: Pairs, repeats: Sequence[Indices], space: Space) -> list[dict[str, float]]:
    model = Alwlr(pairs.responses, pairs.reflectance, K_VALUES[0], space=space)
    estimates = np.moveaxis(model.left_out(np.array(repeats), K_VALUES), 2, 0)
    trials = (CrossValidation(each, pairs.reflectance, 0) for each in estimates)
    return [
        {"k": k} | {name: float(values.mean()) for name, values in trial.scores.items()}
        for k, trial in zip(K_VALUES, trials, strict=True)
    ]
