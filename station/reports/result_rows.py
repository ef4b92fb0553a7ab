"""A verdict's figures and notes as both faces show them, in plain names and values."""

from typing import NamedTuple

from station.quality.comparison import IlluminantRow, LimitKind
from station.quality.verdict import Verdict
from station.records.measurement import Measurement, Region
from station.spectra.colorimetry import illuminant_label
from station.times import local_time

ILLUMINANT_HEADINGS = "Illuminant", "ΔE", "Limit", "dL*", "dC*", "dH*", "MI"

# How those notes start that describe the set-up, and so are the same for every batch.
_STANDING_NOTES = (
    "Without a white tile",
    "One lamp cannot show",
    "Teach the station this material",
    "Both show an optical brightener",
)


class FigureCell(NamedTuple):
    text: str
    over: bool = False  # it breaks a limit


def illuminant_rows(verdict: Verdict) -> list[list[FigureCell]]:
    """A row under `ILLUMINANT_HEADINGS` for each illuminant that the batch was judged under."""
    if verdict.comparison:
        return [_illuminant_row(row) for row in verdict.comparison.rows]
    # Release 0.1.0 kept the main illuminant's figures alone.
    differences = (f"{each:+z.2f}" for each in (verdict.dL, verdict.dC, verdict.dH))
    return [[FigureCell(text) for text in ("main", f"{verdict.delta_e:.2f}", "", *differences, "")]]


def _illuminant_row(row: IlluminantRow) -> list[FigureCell]:
    broken = {breach.kind for breach in row.breaches}

    def cell(kind: LimitKind, form: str) -> FigureCell:
        value = getattr(row, kind)
        return FigureCell("" if value is None else format(value, form), kind in broken)

    return [
        FigureCell(illuminant_label(row.illuminant)),
        cell("delta_e", ".2f"),
        FigureCell(f"{row.limit:g}" if row.limit else ""),
        cell("dL", "+z.2f"),
        cell("dC", "+z.2f"),
        cell("dH", "+z.2f"),
        cell("metamerism", ".2f"),
    ]


def probability(verdict: Verdict) -> str:
    """That the batch is within tolerance. No measurement makes it 0 or 100 %."""
    if (chance := verdict.pass_probability) is None or not verdict.margin:
        return ""
    if not 0.01 <= chance <= 0.99:
        return "over 99 %" if chance > 0.5 else "under 1 %"
    # Towards the doubt, or a marginal 94.6 % would read as the 95 % that passes.
    return f"{int(100 * chance) if chance > 0.5 else 100 - int(100 - 100 * chance)} %"


def breaches(verdict: Verdict, most: int | None = None) -> str:
    """The limits that it breaks."""
    broken = verdict.comparison.breaches if verdict.comparison else ()
    left_out = len(broken) - len(broken[:most])
    return "; ".join(map(str, broken[:most])) + f"; and {left_out} more" * bool(left_out)


def verdict_facts(verdict: Verdict) -> dict[str, str]:
    """What the rows of illuminants leave unsaid."""
    found, index = verdict.comparison, verdict.metamerism
    facts = {}
    if dye := verdict.strength:
        facts["Strength"] = f"{dye} ({dye.adjusted_words})"
    if index and not (found and len(found.rows) > 1):
        facts["Metamerism"] = ", ".join(f"{name} {mi:.2f}" for name, mi in index.indices.items())
    if found and found.unchecked:
        facts["Not checked"] = f"{', '.join(found.unchecked)}: the standard has no spectrum"
    return facts


def white_facts(region: Region) -> dict[str, str]:
    """A near-white's indices, each with its range of validity or the reason that it is outside."""
    if not (white := region.white):
        return {}
    indices = {
        "CIE whiteness": (white.whiteness, "valid 40 to 5Y − 280"),
        "Tint": (white.tint, "valid −4 to +2"),
        "Yellowness": (white.yellowness, "valid for a yellow cast"),
    }
    return {
        name: str(index) if index.invalid else f"{index} ({span})"
        for name, (index, span) in indices.items()
    }


def piece_facts(region: Region) -> dict[str, str]:
    """What the picture showed of it, besides its colour."""
    facts = {
        "Levelness": f"unlevel, {region.levelness}" if region.levelness else "",
        "Threads": f"{region.cover:.0%} of the area" if region.cover else "",
        "Left out": ", ".join(region.left_out),
    }
    return {name: value for name, value in facts.items() if value}


def amendment_lines(measurement: Measurement) -> list[str]:
    return [
        f"{each.what}, {local_time(each.time)}, by {each.by}"
        + f": {each.reason}" * bool(each.reason)
        for each in measurement.amendments
    ]


class ResultNotes(NamedTuple):
    unusual: list[str]  # of this sample, the weightiest first
    standing: list[str]  # of the set-up


def result_notes(measurement: Measurement) -> ResultNotes:
    regions = measurement.regions
    of_verdicts = [note for each in regions if each.verdict for note in each.verdict.notes]
    notes = list(dict.fromkeys([*of_verdicts, *measurement.all_notes]))
    flags = {flag for each in regions for flag in each.reading.flags}
    if "fluorescent" in flags and not any("brighten" in note for note in notes):
        notes.append("It shows an optical brightener, so its colour depends on the light's UV.")
    if "unfamiliar" in flags:
        notes.append("It is unlike the colours that the station knows, so it is less certain.")
    standing = [note for note in notes if note.startswith(_STANDING_NOTES)]
    return ResultNotes([note for note in notes if note not in standing], standing)
