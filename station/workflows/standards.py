"""Making standards, and changing their tolerances.

Of a `Tolerance` given here, only the fields that were set replace those of an earlier standard.
"""

from collections.abc import Sequence

from pydantic import ValidationError

from station.errors import InputError, Option
from station.quality.tolerance import Tolerance
from station.records.reading import Reading
from station.records.standards import Standard
from station.spectra.spectrum import Spectrum
from station.text import folded
from station.times import now
from station.workflows.job import Job
from station.workflows.measure import Photographs, photograph, record, work_out
from station.workflows.operator import Operator
from station.workflows.station import Station, operator_optional


@operator_optional
def add_standard(
    station: Station,
    operator: Operator,
    name: str,
    job: Job | None = None,
    tolerance: Tolerance | None = None,
    *,
    replace: bool = False,
) -> Standard:
    """Measure what lies in the cabinet, and keep it as a standard."""
    station.standards.require_free(name, replace)
    job = job or Job(sample=name)
    photographs = photograph(station, operator, job)
    return keep_as_standard(station, photographs, name, job, tolerance, replace=replace)


def keep_as_standard(
    station: Station,
    photographs: Photographs,
    name: str,
    job: Job,
    tolerance: Tolerance | None = None,
    *,
    replace: bool = False,
) -> Standard:
    """The same, from frames that were taken already."""
    measurement = work_out(station, photographs, job, as_standard=True)
    if len(measurement.regions) != 1:
        raise InputError("A standard is one colour: measure one region for it.")
    reading = record(station, photographs, measurement).regions[0].reading
    old = station.standards.get(name).tolerance if name in station.standards else Tolerance()
    standard = Standard(
        name=name,
        camera=reading,
        material=reading.material,
        tolerance=_amended(old, tolerance or Tolerance()),
        operator=station.settings.person,
    )
    station.standards.add([standard], replace)
    return standard


def import_standards(
    station: Station,
    spectra: Sequence[Spectrum],
    tolerance: Tolerance | None = None,
    *,
    replace: bool = False,
) -> list[Standard]:
    """A standard for each spectrum that is not a batch. Returns those that are new or changed."""
    tolerance = tolerance or Tolerance()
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
                "rename it in the file, or ",
                Option("replace"),
                ".",
            )
        changed.append(
            Standard(
                name=spectrum.name, **{reading.source: reading}, tolerance=limits, operator=person
            )
        )
    station.standards.add(changed, replace)
    return changed


def set_tolerance(station: Station, name: str, tolerance: Tolerance) -> Standard:
    """The reading is kept. The old tolerance stays on record, and with its measurements."""
    old, person = station.standards.get(name), station.settings.person
    limits = _amended(old.tolerance, tolerance)
    new = old.changed(tolerance=limits, operator=person, created=now())
    station.standards.add([new], replace=True)
    return new


def _amended(old: Tolerance, new: Tolerance) -> Tolerance:
    return old.model_copy(update=new.model_dump(exclude_unset=True))


def typed_tolerance(limit: str = "", ratio: str = "", **chosen: object) -> Tolerance:
    """From what a person typed, such as "0,8" and "2:1". Only what was given is set."""
    values = {name: value for name, value in chosen.items() if value}
    if ratio:
        values["l"], _, values["c"] = ratio.replace(",", ".").partition(":")
    values["limit"] = limit.replace(",", ".")
    try:
        return Tolerance.model_validate({k: v for k, v in values.items() if k != "limit" or v})
    except ValidationError as error:
        wanted = {
            "limit": "the tolerance as a number above 0",
            "observer": "the observer as 2 or 10",
        }
        field = str(error.errors()[0]["loc"][0])
        raise InputError(f"Give {wanted.get(field, 'l:c as two numbers above 0')}.") from None
