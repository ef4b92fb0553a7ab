"""The form that names a material and its library of spectra."""

from station.calibration.tuning import require_material_name
from station.spectra.types import Array
from station.tui.dialogs.files import READING_FIELDS, SOURCE_FIELD, source
from station.tui.dialogs.form import Field, Form, Values
from station.workflows.materials import read_library

_INTRO = (
    "A file of spectra of the material, such as past dyeings, makes its estimates closer. "
    "A profile's only material is used for every sample, unless you choose another in Options."
)


def material_form() -> Form[tuple[str, Array, list[str]]]:
    """Gives the name, the spectra, and notes on what was left out."""

    def accept(values: Values) -> tuple[str, Array, list[str]]:
        name, notes = require_material_name(values["name"]), list[str]()
        return name, read_library(**source(values, notes)), notes

    fields = [Field("name", "Material", hint="such as cotton"), SOURCE_FIELD, *READING_FIELDS]
    return Form("Add a material", fields, accept, "Add", _INTRO)
