"""The forms that name a standard and give its tolerance."""

from dataclasses import dataclass, replace

from station.quality.tolerance import Tolerance
from station.quality.tolerance_text import parse_tolerance
from station.spectra.colorimetry import REPORTED_ILLUMINANTS
from station.tui.dialogs.form import Field, Form, Values
from station.workflows.station import Station

REPLACE_FIELD = Field("replace", "Replace", False, "the old one, whose tolerance stays")


@dataclass(frozen=True)
class NewStandard:
    name: str
    tolerance: Tolerance
    replace: bool


def tolerance_fields(now: Tolerance | None = None) -> list[Field]:
    """Without `now` they start unset, so that a standard that is replaced keeps its own."""
    shown = now or Tolerance()
    formulas = {"cmc": "CMC(l:c)", "de2000": "CIEDE2000", "deab": "ΔE*ab"}
    illuminants = {name: name for name in (*REPORTED_ILLUMINANTS, shown.illuminant)}
    fields = [
        Field("limit", "Tolerance, ΔE", f"{shown.limit:g}"),
        Field("formula", "Formula", shown.formula, choices=formulas),
        Field("ratio", "CMC l:c", f"{shown.l:g}:{shown.c:g}"),
        Field("illuminant", "Illuminant", shown.illuminant, choices=illuminants),
        Field("observer", "Observer", shown.observer, choices={10: "10°", 2: "2°"}),
    ]
    return fields if now else list(map(_unset, fields))


def _unset(field: Field) -> Field:
    hint = f"{field.choices[field.value] if field.choices else field.value}, by default"
    return replace(
        field, value="", hint=hint, choices=field.choices and {"": hint, **field.choices}
    )


def tolerance_from(values: Values) -> Tolerance:
    keys = "limit", "ratio", "formula", "illuminant", "observer"
    return parse_tolerance({key: values[key] for key in keys})


def new_standard_form(station: Station, submit: str, intro: str) -> Form[NewStandard]:
    def accept(values: Values) -> NewStandard:
        station.standards.require_free(values["name"], values["replace"])
        return NewStandard(values["name"], tolerance_from(values), values["replace"])

    fields = [Field("name", "Name"), *tolerance_fields(), REPLACE_FIELD]
    return Form("New standard", fields, accept, submit, intro)
