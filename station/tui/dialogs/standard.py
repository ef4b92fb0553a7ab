"""The forms that name a standard and give its tolerance."""

from dataclasses import dataclass

from pydantic import ValidationError

from station.errors import InputError
from station.quality.tolerance import Tolerance
from station.spectra.colorimetry import REPORTED_ILLUMINANTS
from station.tui.dialogs.form import Field, Form, Values
from station.workflows.station import Station

REPLACE_FIELD = Field("replace", "Replace", False, "a standard of the same name")


@dataclass(frozen=True)
class NewStandard:
    name: str
    tolerance: Tolerance
    replace: bool


def tolerance_fields(now: Tolerance) -> list[Field]:
    formulas = {"cmc": "CMC(l:c)", "de2000": "CIEDE2000", "deab": "ΔE*ab"}
    illuminants = {name: name for name in (*REPORTED_ILLUMINANTS, now.illuminant)}
    return [
        Field("limit", "Tolerance, ΔE", f"{now.limit:g}"),
        Field("formula", "Formula", now.formula, choices=formulas),
        Field("ratio", "CMC l:c", f"{now.l:g}:{now.c:g}"),
        Field("illuminant", "Illuminant", now.illuminant, choices=illuminants),
        Field("observer", "Observer", now.observer, choices={10: "10°", 2: "2°"}),
    ]


def tolerance_from(values: Values) -> Tolerance:
    lightness, _, chroma = values["ratio"].replace(",", ".").partition(":")
    typed = {"limit": values["limit"].replace(",", "."), "l": lightness, "c": chroma}
    chosen = {key: values[key] for key in ("formula", "illuminant", "observer")}
    try:
        return Tolerance.model_validate(typed | chosen)
    except ValidationError as error:
        if error.errors()[0]["loc"] == ("limit",):
            raise InputError("Give the tolerance as a number above 0, such as 1.0.") from None
        raise InputError("Give l:c as two numbers above 0, such as 2:1.") from None


def new_standard_form(station: Station, submit: str, intro: str) -> Form[NewStandard]:
    def accept(values: Values) -> NewStandard:
        if not (name := values["name"]):
            raise InputError("A standard needs a name.")
        if not values["replace"] and name in station.standards:
            raise InputError(f"There is a standard '{name}' already: rename, or tick “Replace”.")
        return NewStandard(name, tolerance_from(values), values["replace"])

    fields = [Field("name", "Name"), *tolerance_fields(Tolerance()), REPLACE_FIELD]
    return Form("New standard", fields, accept, submit, intro)
