"""The studies' results as rows, the same on a terminal and in a report."""

from collections.abc import Mapping
from dataclasses import dataclass

from station.studies.network_sweep import INPUTS, Sweep
from station.studies.study import TESTED_METRICS, MethodComparison
from station.studies.trials import CrossValidation

_SHORT = {"rmse_percent": "RMSE", "delta_e_ab": "ΔE"}


@dataclass(frozen=True)
class ResultTable:
    header: list[str]
    rows: list[list[str | float]]
    note: str = ""


def trial_table(trials: Mapping[str, CrossValidation]) -> ResultTable:
    header = ["", "RMSE %", "max", "GFC %", "min", "ΔE*ab", "max", "CPU s"]
    rows: list[list[str | float]] = []
    for name, trial in trials.items():
        found = trial.summary()
        spectral = [found["rmse_percent"], found["rmse_percent_max"]]
        spectral += [100 * found["gfc"], 100 * found["gfc_min"]]
        rows.append([name, *spectral, found["delta_e_ab"], found["delta_e_ab_max"], trial.seconds])
    return ResultTable(header, rows)


def comparison_table(part: MethodComparison) -> ResultTable:
    plain = trial_table(part.trials)
    verdicts = [[part.verdict(name, metric) for metric in TESTED_METRICS] for name in part.trials]
    tests = " ".join(
        f"{_SHORT[metric]}: F = {test.f:.2f}, p = {test.p:.2g}; "
        f"means must differ by {test.least_difference:.2f} ({test.least_difference_paired:.2f})."
        for metric, test in part.tests.items()
    )
    return ResultTable(
        [*plain.header, *(f"By {_SHORT[metric]}" for metric in TESTED_METRICS)],
        [[*row, *words] for row, words in zip(plain.rows, verdicts, strict=True)],
        f"The last columns are Tukey's test against {part.reference}, at 5 %; "
        f"in brackets, only when paired by colour. {tests}",
    )


def sweep_table(sweep: Sweep) -> ResultTable:
    best = sweep.neurons.index(sweep.best_neurons)
    return ResultTable(
        ["Input", "Median error %", "Least error %", "Its own best size"],
        [
            [
                f"{space}, {illuminant}, {observer}°",
                float(sweep.medians[row, best]),
                float(sweep.test[row, best].min()),
                sweep.neurons[sweep.medians[row].argmin()],
            ]
            for row, (space, illuminant, observer) in enumerate(INPUTS)
        ],
        f"Errors are RMS in percent of white, on colours left out, over {sweep.test.shape[2]} "
        f"repeats, at the size that does best over all inputs: {sweep.best_neurons} neurons.",
    )
