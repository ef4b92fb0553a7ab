"""Making standards, and changing their tolerances.

Of a `Tolerance` given here, only the fields that were set replace those of an earlier standard.
"""

from collections.abc import Sequence

from station.errors import InputError
from station.quality.database import folded
from station.quality.log import Measurement
from station.quality.reading import Reading
from station.quality.standards import Standard
from station.quality.tolerance import Tolerance
from station.spectra.spectrum import Spectrum
from station.workflows.job import Job
from station.workflows.measure import evaluate, photograph, record
from station.workflows.operator import Operator
from station.workflows.station import Station


def add_standard(
    station: Station,
    operator: Operator,
    name: str,
    job: Job,
    tolerance: Tolerance,
    *,
    replace: bool = False,
) -> Standard:
    """Measure what lies in the cabinet, and keep it as a standard."""
    if not replace and name in station.standards:
        raise InputError(
            f"There is a standard '{name}' already: choose another name, or give --replace."
        )
    captures = photograph(station, operator, job)
    measurement = evaluate(station, captures, job, binding=True)
    return keep_as_standard(
        station, record(station, captures, measurement), name, tolerance, replace=replace
    )


def keep_as_standard(
    station: Station,
    measurement: Measurement,
    name: str,
    tolerance: Tolerance,
    *,
    replace: bool = False,
) -> Standard:
    if len(measurement.regions) != 1:
        raise InputError("A standard is one colour: measure one region for it.")
    reading, person = measurement.regions[0].reading, station.settings.person
    if name in station.standards:
        tolerance = _amended(station.standards.get(name).tolerance, tolerance)
    standard = Standard(name=name, reading=reading, tolerance=tolerance, operator=person)
    station.standards.add([standard], replace)
    return standard


def import_standards(
    station: Station, spectra: Sequence[Spectrum], tolerance: Tolerance, *, replace: bool = False
) -> list[Standard]:
    """A standard for each spectrum that is not a batch. Returns those that are new or changed."""
    own = [each for each in spectra if each.batch_of is None]
    if not own:
        raise InputError("The file holds batches only: export their standards with them.")
    known = {folded(each.name): each for each in station.standards.list()}
    person, changed = station.settings.person, []
    for spectrum in own:
        reading, old = Reading.from_spectrum(spectrum), known.get(folded(spectrum.name))
        limits = _amended(old.tolerance, tolerance) if old else tolerance
        if old and (old.reading, old.tolerance) == (reading, limits):
            continue
        if old and not replace:
            raise InputError(
                f"Standard '{old.name}' is here already, with another spectrum or tolerance: "
                "rename it in the file, or give --replace."
            )
        changed.append(
            Standard(name=spectrum.name, reading=reading, tolerance=limits, operator=person)
        )
    station.standards.add(changed, replace)
    return changed


def set_tolerance(station: Station, name: str, tolerance: Tolerance) -> Standard:
    """The reading is kept. The old tolerance stays on record, and with its measurements."""
    old, person = station.standards.get(name), station.settings.person
    limits = _amended(old.tolerance, tolerance)
    new = Standard(name=old.name, reading=old.reading, tolerance=limits, operator=person)
    station.standards.add([new], replace=True)
    return new


def _amended(old: Tolerance, new: Tolerance) -> Tolerance:
    return old.model_copy(update=new.model_dump(exclude_unset=True))
