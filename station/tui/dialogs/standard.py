"""The forms that name a standard, give its tolerance, and import standards."""

from dataclasses import dataclass, replace
from typing import Literal

from station.quality.tolerance import COMPONENTS, Tolerance
from station.quality.tolerance_text import parse_lab_standard, parse_tolerance, tolerance_texts
from station.spectra.colorimetry import REPORTED_ILLUMINANTS, illuminant_label
from station.tui.dialogs.files import READING_FIELDS, SOURCE_FIELD, source
from station.tui.dialogs.form import Field, Form, Values
from station.workflows.import_standards import Imported, import_archive
from station.workflows.station import Station

_REPLACE = Field("replace", "Replace", False, "the old one, whose tolerance stays")
_MATERIAL = Field("material", "Material", hint="if the profile has several")
# In the form of a whole tolerance, a field that is emptied takes its limit away.
_NO_EXTRAS: Values = {"name": "", "further": (), **dict.fromkeys(("metamerism", *COMPONENTS))}
_MAIN = "limit", "formula", "ratio", "illuminant", "observer"


@dataclass(frozen=True)
class NewStandard:
    name: str
    tolerance: Tolerance
    replace: bool
    by: Literal["camera", "instrument", "both"] = "camera"
    lab: str = ""  # as typed, for one that is not to be measured
    material: str | None = None


def new_standard_form(
    station: Station, submit: str, intro: str, *, measured: bool = True
) -> Form[NewStandard]:
    """Unless it is `measured` already, it also asks how to get the colour."""

    def accept(values: Values) -> NewStandard:
        station.standards.require_free(values["name"], values["replace"])
        tolerance, lab = _given(values), values.get("lab", "")
        if lab:
            parse_lab_standard(lab, tolerance)  # for its refusal, while the form is still open
        how = values.get("by", "camera"), lab, values.get("material") or None
        return NewStandard(values["name"], tolerance, values["replace"], *how)

    devices = {"camera": "the camera", "instrument": "the instrument", "both": "both"}
    how = [
        *([Field("by", "Read by", choices=devices)] if station.settings.instrument else []),
        Field("lab", "Or its L* a* b*", hint="if that is all you have: 24.5 3.1 -20.2"),
        _MATERIAL,
    ]
    fields = [Field("name", "Name"), *_unset_fields(station), *([] if measured else how), _REPLACE]
    return Form("New standard", fields, accept, submit, intro)


def import_form(station: Station) -> Form[Imported]:
    def accept(values: Values) -> Imported:
        file = source(values, [])
        del file["notify"]  # what was left out comes back with the result
        return import_archive(
            station,
            tolerance=_given(values),
            batches=values["batches"],
            material=values["material"] or None,
            replace=values["replace"],
            **file,
        )

    batches = Field("batches", "Batches", False, "bring its history into the log too")
    fields = [SOURCE_FIELD, batches, *_unset_fields(station), _REPLACE, _MATERIAL, *READING_FIELDS]
    return Form("Import standards", fields, accept, "Import")


def tolerance_form(standard: str, now: Tolerance, listed: int) -> Form[tuple[Tolerance, bool]]:
    """Gives the whole tolerance, and whether it is for all the `listed` standards."""

    def accept(values: Values) -> tuple[Tolerance, bool]:
        typed = {key: values[key] for key in (*_MAIN, *_NO_EXTRAS)}
        return parse_tolerance(typed, now.changed(**_NO_EXTRAS)), bool(values.get("all"))

    texts = tolerance_texts(now)
    fields = [
        *_fields(now),
        Field("metamerism", "Metamerism index", texts["metamerism"], "no limit, or such as 0.5"),
        *(Field(k, f"{k}*", texts[k], "no limit, or such as -0.5..0.3") for k in COMPONENTS),
        Field("name", "Name", now.name, "a customer's, to serve other standards too"),
        *([Field("all", "For all", False, f"the {listed} standards listed")] if listed > 1 else []),
    ]
    return Form(f"Tolerance of {standard}", fields, accept, "Save")


def _fields(now: Tolerance) -> list[Field]:
    texts = tolerance_texts(now)
    formulas = {"cmc": "CMC(l:c)", "de2000": "CIEDE2000", "deab": "ΔE*ab"}
    names = *REPORTED_ILLUMINANTS, "F12", "LED-B3", now.illuminant
    illuminants = {name: illuminant_label(name) for name in names}
    return [
        Field("limit", "Tolerance, ΔE", texts["limit"]),
        Field("formula", "Formula", now.formula, choices=formulas),
        Field("ratio", "CMC l:c", texts["ratio"]),
        Field("illuminant", "Illuminant", now.illuminant, choices=illuminants),
        Field("observer", "Observer", now.observer, choices={10: "10°", 2: "2°"}),
        Field("further", "Further illuminants", texts["further"], "none, or such as A=1.2, TL84=1"),
    ]


def _unset_fields(station: Station) -> list[Field]:
    """They start empty, so that a standard that is replaced keeps its own limits."""
    named = {each.name: str(each) for each in station.records.tolerances.list()}
    choice = Field("named", "Named tolerance", choices={"": "none: as below", **named})
    return [*([choice] if named else []), *map(_unset, _fields(Tolerance()))]


def _unset(field: Field) -> Field:
    if not field.value:
        return field
    hint = f"{field.choices[field.value] if field.choices else field.value}, by default"
    choices = field.choices and {"": hint, **field.choices}
    return replace(field, value="", hint=hint, choices=choices)


def _given(values: Values) -> Tolerance:
    typed = {key: values[key] for key in (*_MAIN, "further")}
    return parse_tolerance(typed | {"name": values.get("named")})
