"""The one thing to do after a result, with its key."""

from rich.text import Text

from station.quality.verdict import Advice
from station.records.measurement import Measurement, Region
from station.tui.look import ACCENT, MUTED, plain
from station.tui.result.region_rows import has_several_lots
from station.workflows.recipe import is_the_cameras_alone


def advice_for(measurement: Measurement, chosen: Region) -> Advice | None:
    """A lot that has been decided on needs no step."""
    if chosen.decision:
        return None
    own = chosen.verdict and chosen.verdict.advice
    advice = own if has_several_lots(measurement) else measurement.advice
    # More frames would put the camera's new verdicts in the place of all else.
    return Advice(step="instrument") if advice and not is_the_cameras_alone(measurement) else advice


def next_step(measurement: Measurement, chosen: Region, has_instrument: bool) -> Text:
    verdict = chosen.verdict if has_several_lots(measurement) else measurement.worst
    is_open = bool(verdict and verdict.is_open and not chosen.decision)
    others = {}
    if advice := advice_for(measurement, chosen):
        key, step = "^a", str(advice)
        others = (
            {"^e": "read it with the instrument"}
            if has_instrument and advice.step != "instrument"
            else {}
        )
    elif not measurement.id:
        key, step = "^s", "Log this result."
    elif verdict and verdict.outcome != "pass" and not chosen.decision:
        key, step = "^d", "Decide: accept, reject or re-dye."
    else:
        key, step = "", "Scan the next lot, or lay the next sample and press Enter."
    if is_open and len(measurement.lamps) == 1 and not measurement.same_recipe:
        others["^y"] = "state that it has the same recipe"
    line = Text.assemble(("Next ", MUTED), (f"{key} " * bool(key), f"bold {ACCENT}"))
    line.append(plain(step, "bold" if key else ""))
    line.append("\n  or" * bool(others), MUTED)
    for other, name in others.items():
        line.append(f" {other} ", f"bold {ACCENT}").append(f"{name}  ", MUTED)
    return line
