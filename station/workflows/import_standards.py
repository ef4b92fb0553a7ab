"""Bringing standards in from a file."""

from collections.abc import Sequence
from typing import Any

from station.errors import InputError, Option
from station.quality.tolerance import LabStandard, Tolerance
from station.records.reading import Reading
from station.records.standards import Standard
from station.spectra.formats import StatedColour, stated_tolerance
from station.spectra.spectrum import Spectrum
from station.text import folded
from station.workflows.standards import amended, material_for
from station.workflows.station import Station


def import_standards(
    station: Station,
    entries: Sequence[Spectrum | StatedColour],
    tolerance: Tolerance | None = None,
    *,
    material: str | None = None,
    replace: bool = False,
) -> list[Standard]:
    """A standard for each entry that is not a batch. Returns those that are new or changed.

    Each limit comes from `tolerance` if it is set there, else from the file, else from the
    standard that is replaced.
    """
    own = [each for each in entries if each.batch_of is None]
    if not own:
        raise InputError("The file holds batches only: export their standards with them.")
    known = {folded(each.name): each for each in station.standards.list()}
    usual, changed = material_for(station, material), []
    for entry in own:
        old = known.get(folded(entry.name))
        limits = (old.tolerance if old else Tolerance()).changed(**stated_tolerance(entry))
        stated = None if material else entry.file_fields.get("material") or (old and old.material)
        new = Standard(
            name=entry.name,
            **_colour(entry),
            tolerance=amended(limits, tolerance),
            material=stated or usual,
            operator=station.settings.person,
        )
        if old and (old.reading, old.stated) == (new.reading, new.stated):
            new = new.changed(camera=old.camera)  # it is still the cloth that the camera saw
            if (old.tolerance, old.material or usual) == (new.tolerance, new.material):
                continue
        if old and not replace:
            raise InputError(
                f"Standard '{old.name}' is here already, with another spectrum or tolerance: "
                "rename it in the file, or ",
                Option("replace"),
                ".",
            )
        changed.append(new)
    station.standards.add(changed, replace)
    return changed


def _colour(entry: Spectrum | StatedColour) -> dict[str, Any]:
    if isinstance(entry, Spectrum):
        reading = Reading.from_spectrum(entry)
        return {reading.source: reading}
    if not (entry.illuminant and entry.observer):
        raise InputError(
            f"'{entry.name}' is a colour with no spectrum, and does not say for which light: ",
            Option("illuminant", "D65"),
            " and ",
            Option("observer", "10"),
            ", say.",
        )
    light = {"illuminant": entry.illuminant, "observer": entry.observer}
    return {"stated": LabStandard.model_validate({"lab": entry.lab().tolist(), **light})}
