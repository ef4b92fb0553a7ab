"""A commissioning as one page, and as the rows that both faces show."""

import numpy as np

from station.records.commissioning import Commissioning, Trial
from station.reports.pages import render_page
from station.reports.plots import trend_plot

_PLOT = 120, 40  # mm
_WORST_FIRST = "fault", "note", "not tried", "ok"


def trial_rows(run: Commissioning) -> list[tuple[str, str, str, str]]:
    """A trial's name, state, figures and limit. Its lamps share a row, and the worst state."""
    named: dict[str, list[Trial]] = {}
    for trial in run.trials:
        named.setdefault(trial.name, []).append(trial)
    return [
        (
            name,
            min((each.state for each in trials), key=_WORST_FIRST.index),
            ", ".join(
                f"{each.lamp or ''} {each.shown(each.value)}".strip()
                for each in trials
                if each.value is not None
            ),
            next((each.shown(each.limit) for each in trials if each.limit), ""),
        )
        for name, trials in named.items()
    ]


def remarks(run: Commissioning) -> list[str]:
    """What is worth knowing of a trial that is no fault."""
    said = (each for each in run.trials if each.state in ("note", "not tried"))
    return list(dict.fromkeys(f"{each.name}: {each.advice}" for each in said))


def commissioning_report(run: Commissioning, lab: str = "") -> str:
    return render_page(
        "reports/commissioning_report.html",
        run=run,
        lab=lab,
        rows=trial_rows(run),
        remarks=remarks(run),
        plot=_warm_up_plot(run) if run.warm_ups else "",
    )


def _warm_up_plot(run: Commissioning) -> str:
    times = sorted({time for curve in run.warm_ups.values() for time in curve.seconds})
    series = {
        lamp: 100 * np.interp(times, curve.seconds, curve.level, np.nan, np.nan)
        for lamp, curve in run.warm_ups.items()
    }
    return trend_plot(times, series, "Level, % off warm", size=_PLOT)
