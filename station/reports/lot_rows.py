"""A standard's lots in plain names and values, for both faces and for the report."""

from station.quality.tolerance_text import trade_name
from station.quality.verdict import Verdict
from station.records.lots import Lot, Lots, ShadeSorting
from station.records.reading import Reading
from station.spectra.types import Geometry


def further_illuminants(lots: Lots) -> dict[str, str]:
    """Those that the lots are judged under besides the main one, each with a column's heading."""
    names = lots.standard.applied.illuminants[1:]
    return {name: f"ΔE {trade_name(name)}" for name in names}


def in_words(verdict: Verdict) -> str:
    """How it differs, and which limits it breaks where the main ΔE does not show that."""
    found = verdict.comparison
    if not found or found.passed or verdict.delta_e > (found.rows[0].limit or 0):
        return verdict.words
    limits = (
        {"delta_e": f"ΔE {trade_name(b.illuminant)}", "metamerism": "MI"}.get(b.kind, f"{b.kind}*")
        for b in found.breaches
    )
    return f"{', '.join(dict.fromkeys(limits))} over the limit; {verdict.words}"


def delta_e_under(lot: Lot, illuminant: str) -> float | None:
    rows = lot.verdict.comparison.rows if lot.verdict.comparison else ()
    return next((row.delta_e for row in rows if row.illuminant == illuminant), None)


def with_margin(verdict: Verdict) -> str:
    return f"{verdict.delta_e:.2f}" + f" ± {verdict.margin:.2f}" * (verdict.margin >= 0.005)


def strength_percent(verdict: Verdict) -> str:
    if not (dye := verdict.strength):
        return ""
    margin = round(dye.percent.margin or 0)
    return f"{dye.percent.value:.0f}" + f" ± {margin}" * bool(margin) + " %"


def sorting_summary(lots: Lots, sorting: ShadeSorting) -> str:
    tolerance = lots.standard.applied
    said = (
        f"Shade groups: {max(sorting.groups, default=0)}. Within each, any two lots are "
        f"{tolerance.formula_name} ≤ {sorting.limit:g}, under {tolerance.illuminant}."
    )
    if (margin := max((lot.verdict.margin for lot in lots.lots), default=0)) > sorting.limit / 2:
        said += f" The figures are uncertain by up to {margin:.1f}, and so are the groups."
    return said


def read_by(reading: Reading) -> str:
    """Which device read a figure, and how."""
    geometry = "" if reading.geometry == Geometry.UNKNOWN else str(reading.geometry)
    if reading.source == "camera":
        lamps = f"under {', '.join(reading.lamps)}" * bool(reading.lamps)
        details = [reading.device, lamps, geometry and f"as {geometry}"]
        return ", ".join(filter(None, ["Estimated by the camera", *details]))
    details = [reading.device, geometry, reading.uv, reading.aperture]
    return ", ".join(filter(None, ["Measured by an instrument", *details]))
