"""What changed between two versions of a profile, in an operator's words."""

from contextlib import suppress
from datetime import datetime

from station.calibration.changes import ProfileChanges
from station.times import local_time

_NAMES = {
    "captured": "Chart photographed",
    "flat": "Light evened by the",
    "tile": "White tile's place",
    "k": "Neighbours used",
    "reference.serial": "Chart's serial number",
    "reference.geometry": "Chart read as",
    "reference.condition": "Chart read with",
    "reference.instrument": "Chart read by",
    "reference.gloss_removed": "Chart's gloss taken off",
    "optics.focal_length": "Focal length, mm",
    "optics.aperture": "Aperture, f/",
    "optics.iso": "ISO",
    "optics.frame_size": "Frame, pixels",
}
_ERRORS = {"delta_e": "Mean ΔE", "delta_e_max": "Worst ΔE", "rmse_percent": "Curve error, %"}
_SAID_IN_SENTENCES = ("reference.fingerprint",)


def change_rows(found: ProfileChanges) -> list[tuple[str, str, str]]:
    """What changed, with its old and its new value."""
    return [
        (_name(each.field), _short(each.old), _short(each.new))
        for each in found.changes
        if each.field not in _SAID_IN_SENTENCES
    ]


def change_sentences(found: ProfileChanges) -> list[str]:
    fields = {each.field: each for each in found.changes}
    if not fields:
        return ["They have the same settings and figures. Lots settled since may have taught one."]
    said = [] if "captured" in fields else ["Both come from the same photographs of the chart."]
    # The first errors are those under all lamps.
    mean = next((each for name, each in fields.items() if name.endswith(".delta_e")), None)
    if mean and mean.old and mean.new:
        lamps = mean.field.removeprefix("validation.").removesuffix(".delta_e")
        said.append(f"Under {lamps}, the mean error goes from ΔE {mean.old:.2f} to {mean.new:.2f}.")
    if "reference.fingerprint" in fields:
        spread = found.reference_delta_e
        by = f": by ΔE {spread.mean:.2f}, at most {spread.max:.2f}" if spread else ""
        said.append(f"The chart's own spectra differ{by}.")
    for lamp, (red, green, blue) in found.response_percent.items():
        if max(abs(red), abs(green), abs(blue)) >= 0.05:
            moved = f"red {red:+z.1f} %, green {green:+z.1f} %, blue {blue:+z.1f} %"
            said.append(f"Under {lamp}, the camera reads {moved}.")
    return said


def _name(field: str) -> str:
    group, _, rest = field.partition(".")
    if group == "validation":
        lamps, _, figure = rest.rpartition(".")
        return f"{_ERRORS.get(figure, figure)} under {lamps}"
    if group == "shutters":
        return f"Exposure under {rest}, s"
    return _NAMES.get(field) or field.rpartition(".")[2].replace("_", " ").capitalize()


def _short(value: object) -> str:
    with suppress(ValueError):
        if isinstance(value, str) and ":" in value:
            return local_time(datetime.fromisoformat(value))
    if isinstance(value, list):
        return ", ".join(map(_short, value)) or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "none" if value is None else f"{value:.3g}" if isinstance(value, float) else str(value)
