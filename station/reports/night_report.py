"""A nightly run as one HTML page, with the trends that led up to it."""

from collections.abc import Mapping
from itertools import islice
from math import nan

from station.config.limits import Limits
from station.records.runs import Run, Runs
from station.reports.pages import render_page
from station.reports.plots import trend_plot

_NIGHTS = 90


def night_report(run: Run, runs: Runs, limits: Limits) -> str:
    nights = list(islice(runs.newest_first(run.booth, "nightly"), _NIGHTS))[::-1]

    def trend(
        label: str, figures: list[Mapping[str, float | None]], lines: dict[str, float]
    ) -> str | None:
        known = [{name: v for name, v in each.items() if v is not None} for each in figures]
        series = {
            name: [each.get(name, nan) for each in known] for night in known for name in night
        }
        return trend_plot([n.started for n in nights], series, label, lines) if series else None

    plots = {
        "Change of the chart since the last accepted calibration": trend(
            "ΔE",
            [{"mean": night.drift_mean, "worst patch": night.drift_max} for night in nights],
            {"limit on the mean": limits.drift_mean, "limit on a patch": limits.drift_max},
        ),
        "Error on left-out patches": trend(
            "ΔE",
            [{"candidate": n.candidate_delta_e, "active": n.active_delta_e} for n in nights],
            {},
        ),
        "Lamp level since that calibration": trend(
            "Share of the level then",
            [night.lamp_levels for night in nights],
            {"worn out": limits.faded_level},
        ),
    }
    return render_page("reports/night_report.html", run=run, nights=nights, plots=plots)
