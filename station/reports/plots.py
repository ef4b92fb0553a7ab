"""The plots of certificates and reports, each as SVG text that can stand inside a page.

Text is left as text, which a browser sets in any script. PDF libraries misplace Thai and Indic
letters inside an SVG: for them give `fonts`, and text is drawn as outlines from those files, each
letter from the first that has it.

Lines differ in dashes and marks in shape as well as in colour, for the sake of a grey printer.
"""

import io
import re
import threading
import unicodedata
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from station.quality.ellipse import lightness_range, outline
from station.quality.run_chart import RunChart
from station.quality.tolerance import Tolerance
from station.spectra.kubelka_munk import k_over_s
from station.spectra.types import WAVELENGTHS, Array, Mask

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Size = tuple[float, float]  # width and height on the page, in mm
WIDE: Size = (180, 55)

_INK, _MUTED, _GRID = "#111111", "#555555", "#e5e5e5"
_PASS, _PASS_FILL, _FAIL, _WARN = "#15803d", "#e8f5ec", "#b91c1c", "#d97706"
_COLOURS = ("#0b5cad", "#c2410c", "#15803d", "#86198f", "#a16207", "#0e7490", "#be123c", "#4338ca")
_DASHES = ("-", (0, (5, 1.5)), (0, (1.5, 1.2)), (0, (5, 1.2, 1.2, 1.2)))
_STYLE: dict[str, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "station",  # the same plot gives the same text
    "text.parse_math": False,
    "font.size": 7.5,
    "font.sans-serif": ["Noto Sans", "DejaVu Sans"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": _MUTED,
    "axes.linewidth": 0.6,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": _GRID,
    "grid.linewidth": 0.5,
    "xtick.color": _MUTED,
    "ytick.color": _MUTED,
    "lines.linewidth": 1.2,
    "legend.frameon": False,
}
_KEY_MM = 44  # the room for the key, right of the plot
_NAME_CELLS = 22  # what fits there; a Chinese character takes two
_MOST_NUMBERED = 20  # more numbers than this would cover each other
_MOST_LIMITS = 4  # a lot further out than this many limits is drawn at the edge
_NOT_IN_XML = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_ONE_AT_A_TIME = threading.Lock()  # matplotlib's settings are shared by all threads


@dataclass(frozen=True, eq=False)
class NamedCurve:
    """A reflectance on the 31 bands. `sigma` is an estimate's uncertainty, drawn as a band."""

    name: str
    reflectance: Array
    sigma: Array | None = None

    @property
    def bounds(self) -> tuple[Array, Array] | None:
        if self.sigma is None:
            return None
        return np.maximum(self.reflectance - self.sigma, 0), self.reflectance + self.sigma


def spectra_plot(
    standard: NamedCurve | None,
    lots: Sequence[NamedCurve],
    size: Size = WIDE,
    fonts: Sequence[Path] = (),
) -> str:
    with _figure(size, fonts) as figure:
        axes = _spectral_axes(figure, standard, lots, "Reflectance, %", lambda r: 100 * r)
        axes.set_ylim(bottom=0)
        return _svg(figure)


def difference_plot(
    standard: NamedCurve, lots: Sequence[NamedCurve], size: Size = WIDE, fonts: Sequence[Path] = ()
) -> str:
    """Each lot's reflectance less the standard's, which shows what overlapping curves hide."""
    with _figure(size, fonts) as figure:
        label = "Lot − standard, %"
        axes = _spectral_axes(
            figure, standard, lots, label, lambda r: 100 * (r - standard.reflectance)
        )
        low, high = axes.get_ylim()
        axes.set_ylim(min(low, -0.1), max(high, 0.1))
        return _svg(figure)


def k_over_s_plot(
    standard: NamedCurve | None,
    lots: Sequence[NamedCurve],
    size: Size = WIDE,
    fonts: Sequence[Path] = (),
) -> str:
    with _figure(size, fonts) as figure:
        axes = _spectral_axes(figure, standard, lots, "K/S", k_over_s)
        # A band that nears zero reflectance has no upper end in K/S, so the curves set the scale.
        curves = [standard, *lots] if standard else lots
        peak = max((k_over_s(curve.reflectance).max() for curve in curves), default=1)
        axes.set_ylim(0, min(axes.get_ylim()[1], 1.5 * peak + 0.01))
        return _svg(figure)


def ellipse_plot(
    tolerance: Tolerance,
    standard: Array,
    lots: Array,
    passed: Sequence[bool | None] | Mask | None = None,
    size: Size = (125, 75),
    fonts: Sequence[Path] = (),
) -> str:
    """Lots on the tolerance's ellipse and its dL* bar, from Lab, numbered from 1 in their order.

    `passed` gives each lot's verdict, None for one that is open. Without it the lots are judged
    here, under the main illuminant alone.
    """
    verdicts = list(tolerance.accepts_lab(standard, lots) if passed is None else passed)
    edge, (darkest, lightest) = outline(tolerance, standard), lightness_range(tolerance, standard)
    d_l, d_ab = lots[:, 0] - standard[0], lots[:, 1:] - standard[1:]
    reach, reach_l = axis_reach(np.abs(edge).max(), d_ab), axis_reach(max(-darkest, lightest), d_l)
    # Far lots keep their direction.
    beyond = np.maximum(np.abs(d_ab).max(axis=1) / reach, 1)
    places = d_ab / beyond[:, None]
    bar_places = np.column_stack(
        [np.linspace(-0.7, 0.7, len(lots) + 2)[1:-1], d_l.clip(-reach_l, reach_l)]
    )

    with _figure(size, fonts) as figure:
        side = size[1] - 19
        plane = _axes_at(figure, 14, 12, side, side)
        plane.fill(*edge.T, facecolor=_PASS_FILL, edgecolor=_PASS, linewidth=0.9)
        plane.axhline(0, color=_MUTED, linewidth=0.4)
        plane.axvline(0, color=_MUTED, linewidth=0.4)
        plane.set(xlabel="da*  (− greener, + redder)", ylabel="db*  (− bluer, + yellower)")
        plane.set(xlim=(-1.1 * reach, 1.1 * reach), ylim=(-1.1 * reach, 1.1 * reach))
        plane.locator_params(nbins=6, steps=[1, 2, 5, 10])
        key = _mark_lots(plane, places, verdicts, beyond > 1)

        bar = _axes_at(figure, side + 31, 12, size[0] - side - 33, side)
        bar.axhspan(darkest, lightest, facecolor=_PASS_FILL, edgecolor=_PASS, linewidth=0.9)
        bar.axhline(0, color=_MUTED, linewidth=0.4)
        bar.set(xlim=(-0.8, 0.8), ylim=(-1.1 * reach_l, 1.1 * reach_l), xticks=[])
        bar.set(xlabel="Lots in order", ylabel="dL*  (− darker, + lighter)")
        bar.locator_params(axis="y", nbins=6, steps=[1, 2, 5, 10])
        key |= _mark_lots(bar, bar_places, verdicts, np.abs(d_l) > reach_l)

        for axes, points in ((plane, places), (bar, bar_places)):
            _number(axes, points if len(lots) <= _MOST_NUMBERED else points[:0])
        _key_above(plane, {"limit at dL* 0": plane.patches[0], **key})
        return _svg(figure)


def run_chart_plot(
    chart: RunChart,
    names: Sequence[str] = (),
    size: Size = (180, 85),
    fonts: Sequence[Path] = (),
    passed: Sequence[bool | None] | None = None,
) -> str:
    """ΔE lot by lot above, and its three components below. `passed` is as for `ellipse_plot`."""
    verdicts = list(chart.passed if passed is None else passed)
    numbers = np.arange(1, len(chart.delta_e) + 1)
    with _figure(size, fonts) as figure:
        bottom = 20 if names else 12
        height = (size[1] - bottom - 7) / 2
        upper = _axes_at(figure, 14, bottom + height + 5, size[0] - 14 - _KEY_MM, height)
        lower = _axes_at(figure, 14, bottom, size[0] - 14 - _KEY_MM, height)

        top = axis_reach(chart.limit, chart.delta_e)
        shown = chart.delta_e.clip(max=top)
        key: dict[str, Artist] = {
            f"limit {chart.limit:g}": upper.axhline(
                chart.limit, color=_FAIL, linewidth=0.8, linestyle="--"
            )
        }
        upper.plot(numbers, shown, color="#aaaaaa", linewidth=0.6)
        key |= _mark_lots(upper, np.column_stack([numbers, shown]), verdicts, chart.delta_e > top)
        for first, last in np.flatnonzero(
            np.diff(chart.drifting, prepend=False, append=False)
        ).reshape(-1, 2):
            key["drifting"] = upper.axvspan(
                first + 0.5, last + 0.5, color=_WARN, alpha=0.22, linewidth=0
            )
        upper.set(ylabel="ΔE", ylim=(0, 1.1 * top))
        _key_beside(upper, list(key.items()))

        values = np.array(list(chart.components.values()))
        reach = max(np.abs(values[:, chart.delta_e <= top]).max(initial=0), chart.limit)
        lower.axhline(0, color=_MUTED, linewidth=0.5)
        lines = _lines(lower, numbers, list(chart.components.items()))
        lower.set(ylabel="Lot − standard", ylim=(-1.1 * reach, 1.1 * reach))
        _key_beside(lower, lines)

        ticks = numbers[:: -max(1, -(-len(numbers) // 20))][::-1]  # the latest lot always has one
        for axes in (upper, lower):
            axes.set(xlim=(0.5, max(len(numbers), 1) + 0.5), xticks=ticks)
            axes.grid(visible=False, axis="x")
        upper.tick_params(labelbottom=False)
        if names:
            labels = [_fitted(names[tick - 1], 14) for tick in ticks]
            lower.set_xticks(ticks, labels, rotation=45, ha="right", rotation_mode="anchor")
        else:
            lower.set_xlabel("Lot, oldest first")
        return _svg(figure)


def trend_plot(
    times: Sequence[datetime] | Sequence[float],
    series: Mapping[str, Sequence[float] | Array],
    label: str,
    limits: Mapping[str, float] | None = None,
    size: Size = WIDE,
    fonts: Sequence[Path] = (),
) -> str:
    """Any named figures over time, with named limits as level lines. NaN leaves a gap."""
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

    with _figure(size, fonts) as figure:
        axes = _axes_at(figure, 14, 12, size[0] - 14 - _KEY_MM, size[1] - 14)
        # Times are shown as the station's clock has them.
        along = [
            t.astimezone().replace(tzinfo=None) if isinstance(t, datetime) else t for t in times
        ]
        key = _lines(
            axes, np.array(along), list(series.items()), marker="o" if len(times) <= 60 else ""
        )
        for (name, limit), dashes in zip((limits or {}).items(), cycle(_DASHES[1:])):
            key.append((name, axes.axhline(limit, color=_FAIL, linewidth=0.8, linestyle=dashes)))
        if along and isinstance(first := along[0], datetime):
            if len(set(along)) == 1:  # matplotlib would spread four years around it
                axes.set_xlim(*(np.datetime64(first) + np.array([-1, 1], "timedelta64[D]")))
            locator = AutoDateLocator(minticks=3, maxticks=8)  # type: ignore[no-untyped-call]
            axes.xaxis.set_major_locator(locator)
            axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
        axes.set_ylabel(_fitted(label, 36))
        _key_beside(axes, key)
        return _svg(figure)


@contextmanager
def _figure(size: Size, fonts: Sequence[Path]) -> Iterator["Figure"]:
    from matplotlib import style
    from matplotlib.figure import Figure

    families = [*map(_family, fonts), "DejaVu Sans"]
    outlines = {"svg.fonttype": "path", "font.family": families} if fonts else {}
    # From the defaults, so that a matplotlibrc on the machine does not change a report.
    with _ONE_AT_A_TIME, style.context(["default", _STYLE, outlines]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        yield Figure(figsize=(size[0] / 25.4, size[1] / 25.4))


@cache
def _family(font: Path) -> str:
    """Make a font file known to matplotlib, and return its name there."""
    from matplotlib import font_manager

    font_manager.fontManager.addfont(font)
    return font_manager.get_font(font).family_name


def _svg(figure: "Figure") -> str:
    text = io.StringIO()
    figure.savefig(
        text, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"])
    )
    svg = text.getvalue()
    return svg[svg.index("<svg") :]


def _axes_at(figure: "Figure", left: float, bottom: float, width: float, height: float) -> "Axes":
    """Placed in mm, so that plots on one page line up whatever their labels."""
    across, up = figure.get_size_inches() * 25.4
    return figure.add_axes((left / across, bottom / up, width / across, height / up))


def _spectral_axes(
    figure: "Figure",
    standard: NamedCurve | None,
    lots: Sequence[NamedCurve],
    label: str,
    convert: Callable[[Array], Array],
) -> "Axes":
    width, height = figure.get_size_inches() * 25.4
    axes = _axes_at(figure, 14, 12, width - 14 - _KEY_MM, height - 14)
    key = _lines(axes, WAVELENGTHS, [(lot.name, convert(lot.reflectance)) for lot in lots])
    banded = list(zip(lots, _COLOURS, strict=False)) if len(lots) <= len(_COLOURS) else []
    if standard:
        (line,) = axes.plot(
            WAVELENGTHS, convert(standard.reflectance), color=_INK, linewidth=1.7, zorder=1.9
        )
        key.insert(0, (standard.name, line))
        banded.append((standard, _INK))
    for curve, colour in banded:
        if curve.bounds:
            low, high = map(convert, curve.bounds)
            axes.fill_between(WAVELENGTHS, low, high, color=colour, alpha=0.13, linewidth=0)
    if axes.collections:
        key.append(("uncertainty, ±1σ", axes.fill([], [], color=_MUTED, alpha=0.2, linewidth=0)[0]))
    axes.set(xlim=(WAVELENGTHS[0], WAVELENGTHS[-1]), xlabel="Wavelength, nm", ylabel=label)
    _key_beside(axes, key)
    return axes


def _lines(
    axes: "Axes",
    along: Any,
    series: Sequence[tuple[str, Sequence[float] | Array]],
    marker: str = "",
) -> list[tuple[str, "Artist"]]:
    """Draw them, and return their key. More than can be told apart are drawn alike."""
    if len(series) > len(_COLOURS):
        table = np.array([values for _, values in series]).T
        lines = axes.plot(along, table, color=_COLOURS[0], linewidth=0.5, alpha=0.45)
        return [(f"all {len(series)}", lines[0])]
    return [
        (
            name,
            axes.plot(along, values, color=colour, linestyle=dashes, marker=marker, markersize=2.5)[
                0
            ],
        )
        for (name, values), colour, dashes in zip(series, _COLOURS, cycle(_DASHES), strict=False)
    ]


def _mark_lots(
    axes: "Axes", places: Array, verdicts: Sequence[bool | None], beyond: Mask
) -> dict[str, "Artist"]:
    """Draw a mark for each lot, and return the key to those that were used."""
    kinds = np.array(
        ["open" if v is None else "pass" if v else "fail" for v in verdicts], dtype=str
    )
    marks: dict[str, tuple[Mask, dict[str, Any]]] = {
        "pass": (kinds == "pass", {"marker": "o", "color": _PASS, "markeredgewidth": 0}),
        "no verdict": (kinds == "open", {"marker": "D", "color": _WARN, "markerfacecolor": "none"}),
        "fail": (kinds == "fail", {"marker": "x", "color": _FAIL}),
    }
    size = 4.2 if len(places) <= 60 else 2.2
    key: dict[str, Artist] = {
        name: axes.plot(*places[chosen].T, linestyle="", markersize=size, **look)[0]
        for name, (chosen, look) in marks.items()
        if chosen.any()
    }
    if beyond.any():
        ring: dict[str, Any] = {"color": _MUTED, "markerfacecolor": "none", "markeredgewidth": 0.6}
        key["off the scale"] = axes.plot(*places[beyond].T, "s", markersize=size + 3, **ring)[0]
    return key


def _number(axes: "Axes", places: Array) -> None:
    """Number each mark, on the side where there is most room."""
    to_points = 72 / axes.figure.dpi
    marks = axes.transData.transform(places) * to_points
    sides = 8 * np.array([(np.cos(a), np.sin(a)) for a in np.radians(np.arange(45, 405, 45))])
    taken = marks
    for index, mark in enumerate(marks):
        others = np.delete(taken, index, axis=0)
        room = np.linalg.norm((mark + sides)[:, None] - others, axis=-1).min(axis=1, initial=12)
        side = sides[room.argmax()]
        taken = np.vstack([taken, mark + side])
        axes.annotate(
            str(index + 1),
            places[index],
            side,
            textcoords="offset points",
            ha="center",
            va="center",
            fontsize=6.5,
        )


def axis_reach(limit: float, values: Array, room: float = 1.25) -> float:
    """Half an axis: room for the limit, and for every value but those far beyond it."""
    sizes = np.abs(values)
    return float(max(room * limit, sizes[sizes <= _MOST_LIMITS * limit].max(initial=0)))


def _key_beside(axes: "Axes", key: Sequence[tuple[str, "Artist"]]) -> None:
    if key:
        names = [_fitted(name, _NAME_CELLS) for name, _ in key]
        artists = [artist for _, artist in key]
        axes.legend(
            artists,
            names,
            loc="upper left",
            bbox_to_anchor=(1.02, 1),
            borderaxespad=0,
            labelspacing=0.4,
        )


def _key_above(axes: "Axes", key: Mapping[str, "Artist"]) -> None:
    axes.legend(
        key.values(),
        key,
        loc="lower left",
        bbox_to_anchor=(0, 1.02),
        ncols=len(key),
        borderaxespad=0,
        handlelength=1.2,
        handletextpad=0.4,
        columnspacing=1.2,
    )


def _fitted(text: str, cells: int) -> str:
    """On one line, and shortened in the middle, since lot numbers differ at their ends."""
    text = _NOT_IN_XML.sub(" ", text)
    widths = np.array([1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text])
    if widths.sum() <= cells:
        return text
    head, tail = (int(np.sum(each.cumsum() <= (cells - 1) // 2)) for each in (widths, widths[::-1]))
    return f"{text[:head].rstrip()}…{text[-tail:].lstrip()}"
