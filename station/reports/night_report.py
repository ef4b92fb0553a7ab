"""A nightly run as one HTML page, with the trends that led up to it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from station.records.runs import Run, Runs
from station.reports.pages import render_page

_NIGHTS = 90
_WIDTH, _HEIGHT = 600, 120


@dataclass(frozen=True)
class _Trend:
    title: str
    top: float
    lines: dict[str, list[tuple[float, float]]]  # in the plot's own units


def night_report(run: Run, runs: Runs) -> str:
    nights = list(islice(runs.newest_first(run.booth, "nightly"), _NIGHTS))[::-1]
    trends = [
        _trend(
            "Change of the chart since the last accepted calibration, ΔE",
            [{"mean": night.drift_mean, "worst patch": night.drift_max} for night in nights],
        ),
        _trend(
            "Error on left-out patches, ΔE",
            [{"candidate": n.candidate_delta_e, "active": n.active_delta_e} for n in nights],
        ),
        _trend("Lamp level since that calibration", [night.lamp_levels for night in nights]),
    ]
    return render_page(
        "reports/night_report.html",
        run=run,
        nights=nights,
        trends=trends,
        width=_WIDTH,
        height=_HEIGHT,
    )


def _trend(title: str, nights: Sequence[Mapping[str, float | None]]) -> _Trend:
    top = 1.1 * max((value or 0 for night in nights for value in night.values()), default=0) or 1
    lines: dict[str, list[tuple[float, float]]] = {}
    for index, night in enumerate(nights):
        for name, value in night.items():
            if value is not None:
                point = _WIDTH * (index + 0.5) / len(nights), _HEIGHT * (1 - value / top)
                lines.setdefault(name, []).append((round(point[0], 1), round(point[1], 1)))
    return _Trend(title, top, lines)
