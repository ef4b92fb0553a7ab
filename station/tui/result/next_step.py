"""The one thing to do after a result, with its key."""

from collections.abc import Mapping

from rich.text import Text

from station.quality.verdict import Advice
from station.records.measurement import Measurement, Region
from station.tui.look import MUTED, keyed
from station.tui.result.pieces import alone, has_pieces, is_patterned
from station.workflows.recipe import is_the_cameras_alone


def step_line(key: str, step: str, others: Mapping[str, str] | None = None) -> Text:
    line = Text.assemble(("Next ", MUTED), keyed(key, step, "bold" if key else ""))
    line.append("\n  or" * bool(others), MUTED)
    for other, name in (others or {}).items():
        line.append(" ").append(keyed(other, f"{name}  ", MUTED))
    return line


def advice_for(measurement: Measurement, chosen: Region) -> Advice | None:
    """A lot that has been decided on needs no step."""
    advice = None if chosen.decision else alone(measurement, chosen).advice
    # More frames would put the camera's new verdicts in the place of all else.
    return Advice(step="instrument") if advice and not is_the_cameras_alone(measurement) else advice


def next_step(
    measurement: Measurement, chosen: Region, has_instrument: bool, from_files: bool = False
) -> Text:
    own, others = alone(measurement, chosen), {}
    is_open = bool(own.worst and own.worst.is_open and not chosen.decision)
    waiting = [r for r in measurement.regions if r.verdict and r.verdict.is_open and not r.decision]
    if advice := advice_for(measurement, chosen):
        key, step = "^a", str(advice)
        if advice.lamp and from_files:
            key, step = "^f", f"Measure it again, with its file under lamp {advice.lamp} too."
        elif has_pieces(measurement) and advice.step == "placement":
            step = "Turn each piece where it lies, and measure once more."
        if has_instrument and advice.step != "instrument":
            others["^e"] = "read it with the instrument"
    elif not measurement.id and measurement.new:
        key, step = "^s", "Log this result."
    elif own.outcome not in (None, "pass") and not chosen.decision and measurement.id:
        key, step = "^d", "Decide: accept, reject or re-dye."
    elif measurement.fastness:
        key, step = "^k", "Write its report, or scan the next lot."
    elif not measurement.standards and not has_pieces(measurement) and is_patterned(chosen):
        key, step = "^k", "Keep it as a print, if it is an approved strike-off."
    elif has_pieces(measurement) and waiting:
        key, step = "↑↓", f"Go to piece {waiting[0].area_label}, which is still open."
    elif has_pieces(measurement):
        key, step = "", "Scan the next tray's lots, or lay the next tray and press Enter."
    else:
        key, step = "", "Scan the next lot, or lay the next sample and press Enter."
    if is_open and len(measurement.lamps) == 1 and not measurement.same_recipe:
        others["^y"] = "state that it has the same recipe"
    return step_line(key, step, others)
