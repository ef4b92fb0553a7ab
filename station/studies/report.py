"""Each study as one HTML file that needs nothing else."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass, field
from io import BytesIO

from matplotlib.figure import Figure

from station.reports.pages import render_page
from station.spectra.samples import Pairs
from station.studies import figures
from station.studies.network_sweep import Sweep
from station.studies.study import Study
from station.studies.tables import ResultTable, comparison_table, sweep_table, trial_table
from station.studies.trials import CrossValidation

_WORST_SHOWN = 6
_BOXES = "Each sample's error: quartiles, median, mean (diamond) and outliers."


@dataclass(frozen=True)
class _Section:
    title: str
    plots: list[tuple[Figure, str]] = field(default_factory=list)  # each with its caption
    table: ResultTable | None = None
    small_plots: bool = False


def trial_report(subject: str, pairs: Pairs, name: str, trial: CrossValidation) -> str:
    trials = {name: trial}
    errors = _Section("Errors", [(figures.box_plots(trials), _BOXES)], trial_table(trials))
    return _page("Spectral estimation", subject, [errors, _worst(pairs, trials)])


def study_report(subject: str, pairs: Pairs, study: Study) -> str:
    methods, *variants = (
        _Section(part.title, [(figures.box_plots(part.trials), _BOXES)], comparison_table(part))
        for part in study.comparisons.values()
    )
    k_plot = (figures.k_curves(study.k_sweep), study.k_note())
    trials = study.comparisons["methods"].trials
    worst = [
        _worst(pairs, {name: trials[name] for name in names})
        for names in (("default", "alwlr"), ("alwlr", "default"))
    ]
    sections = [methods, _Section("ALWLR by k", [k_plot]), *variants, *worst]
    return _page("Spectral estimation: methods compared", subject, sections)


def sweep_report(subject: str, sweep: Sweep) -> str:
    errors = (figures.neuron_errors(sweep), "Test error over the repeats, for each input.")
    costs = (figures.neuron_costs(sweep), "Over all inputs and repeats.")
    sections = [
        _Section("Error by size and input", [errors], sweep_table(sweep)),
        _Section("Training", [costs]),
    ]
    return _page("Camera responses by a network", subject, sections)


def _worst(pairs: Pairs, trials: Mapping[str, CrossValidation]) -> _Section:
    """The samples on which the first of the trials does worst, each in its worst repeat."""
    name, scores = next((name, trial.scores) for name, trial in trials.items())
    errors = scores["rmse_percent"]
    plots = []
    for row in errors.max(axis=0).argsort()[::-1][:_WORST_SHOWN]:
        at = errors[:, row].argmax(), row
        estimates = {method: trial.estimates[at] for method, trial in trials.items()}
        caption = f"{pairs.names[row]}: RMSE {errors[at]:.2f} %, ΔE {scores['delta_e_ab'][at]:.2f}"
        plots.append((figures.spectrum(pairs.reflectance[row], estimates), caption))
    return _Section(f"Worst spectra of {name}", plots, small_plots=True)


def _data_url(figure: Figure) -> str:
    drawn = BytesIO()
    figure.savefig(drawn, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(drawn.getvalue()).decode()


def _page(title: str, subject: str, sections: list[_Section]) -> str:
    return render_page(
        "studies/report.html", title=title, subject=subject, sections=sections, data_url=_data_url
    )
