"""A standard's lots in plain names and values, for both faces and for the report."""

from station.quality.tolerance_text import trade_name
from station.quality.verdict import Verdict
from station.records.lots import Lot, Lots, ShadeSorting
from station.records.reading import Reading
from station.reports.result_rows import result_notes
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


def remarks(lot: Lot) -> list[str]:
    """What its figures do not say. Advice on the station's set-up is left out."""
    measurement, region = lot.measurement, lot.region
    said = [*measurement.failures, *(f"the piece {doubt}" for doubt in region.doubts)]
    if notes := lot.verdict.notes:
        standing = result_notes(measurement.model_copy(update={"regions": (region,)})).standing
        said += [note.removesuffix(".") for note in notes if note not in standing]
    said += [f"unlevel: {region.levelness}"] if region.levelness else []
    said += [f"decision: {region.decision}"] if region.decision else []
    if measurement.override:
        said.append(f"calibration overridden: {measurement.override}")
    if lot.logged_otherwise:
        said.append(f"logged as {lot.logged_otherwise}, by an earlier standard or tolerance")
    return said


def changes_since(lots: Lots) -> list[str]:
    """What a change to the standard has done to the verdicts on record."""
    waiting = sum(lot.waiting for lot in lots.lots)
    changed = sum(bool(lot.logged_otherwise) and not lot.waiting for lot in lots.lots)
    said = {
        f"The standard has changed. Verdicts that now differ from the log: {changed}.": changed,
        f"Older lots withheld after the change: {waiting}. A report judges them anew.": waiting,
    }
    return [sentence for sentence, count in said.items() if count]


def delta_e_under(lot: Lot, illuminant: str) -> float | None:
    rows = lot.verdict.comparison.rows if lot.verdict.comparison else ()
    return next((row.delta_e for row in rows if row.illuminant == illuminant), None)


def with_margin(verdict: Verdict) -> str:
    """Its ΔE, as "0.42 ± 0.20"."""
    return f"{verdict.delta_e:.2f}" + f" ± {verdict.margin:.2f}" * (verdict.margin >= 0.005)


def strength_percent(verdict: Verdict) -> str:
    """As "104 ± 3 %", or empty where it has no strength."""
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
    if len({lot.region.reading.source for lot in lots.lots}) > 1:
        said += " The camera read some and the instrument others, which blurs the groups."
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
