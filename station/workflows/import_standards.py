"""Bringing standards in from a file, with or without their history."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from station.errors import InputError, Option, Phrase
from station.quality.tolerance import LabStandard, Tolerance
from station.records.measurement import Measurement
from station.records.reading import Reading
from station.records.standards import Standard
from station.reports.exchange import STANDARD_FIELDS, Entry, sent_tolerance
from station.spectra.formats import (
    Notice,
    Notify,
    Scale,
    StatedColour,
    read_archive,
    stated_tolerance,
)
from station.spectra.formats.lineage import with_lineage
from station.spectra.formats.stated_colours import viewing_in
from station.spectra.spectrum import Spectrum
from station.text import first_few, folded
from station.workflows.import_batches import import_batches
from station.workflows.standard_records import first_material, material_for
from station.workflows.station import Station
from station.workflows.tolerances import amended, with_tolerance


@dataclass
class Imported:
    """What came of one file."""

    standards: list[Standard] = field(default_factory=list)  # those that are new or changed
    standards_known: int = 0
    batches: list[Measurement] = field(default_factory=list)  # as they were logged
    batches_known: int = 0
    batches_left: int = 0
    notices: list[Notice] = field(default_factory=list)  # among them, all that was left out

    def __str__(self) -> str:
        said = f"Standards imported: {len(self.standards)}. Here already: {self.standards_known}."
        if self.batches or self.batches_known:
            said += f" Batches logged: {len(self.batches)}."
        said += f" In the log already: {self.batches_known}." * bool(self.batches_known)
        return said + f" Batches left: {self.batches_left}." * bool(self.batches_left)


def import_archive(
    station: Station,
    path: Path | str,
    tolerance: Tolerance | None = None,
    *,
    batches: bool = False,
    material: str | None = None,
    replace: bool = False,
    scale: Scale | None = None,
    condition: str | None = None,
    extend: bool = False,
    encoding: str | None = None,
) -> Imported:
    """A file's standards and, with `batches`, each batch into the log with its name as the lot."""
    done, encoding = Imported(), encoding or station.settings.encoding
    notify = done.notices.append
    archive = read_archive(
        path, scale=scale, condition=condition, extend=extend, encoding=encoding, notify=notify
    )
    archive = with_lineage(archive, Path(path), encoding, notify, batches=batches)
    entries: list[Entry] = [*archive.spectra, *archive.colours]
    if not station.simulated and any(each.file_fields.get("simulated") for each in entries):
        raise InputError(f"{path} was made on the simulator, and has no place in real records.")
    entries = _usable(entries, tolerance, notify)
    own = [each for each in entries if each.batch_of is None]
    if own or not batches:
        done.standards = import_standards(
            station, own, tolerance, material=material, replace=replace
        )
        done.standards_known = len(own) - len(done.standards)
    was_exported = any("profile" in each.file_fields for each in own)
    if was_exported or any(each.material for each in done.standards):
        from station.workflows.import_materials import import_materials  # slow to import

        import_materials(station, Path(path), own, notify)
    if batches:
        theirs = [each for each in entries if each.batch_of is not None]
        done.batches, done.batches_known = import_batches(station, theirs, notify)
    done.batches_left = len(entries) - len(own) - len(done.batches) - done.batches_known
    return done


def import_standards(
    station: Station,
    entries: Sequence[Entry],
    tolerance: Tolerance | None = None,
    *,
    material: str | None = None,
    replace: bool = False,
) -> list[Standard]:
    """A standard for each entry that is not a batch. Returns those that are new or changed.

    Each limit comes from `tolerance` if it is set there, else from the file, else from the
    standard that is replaced. A named tolerance is not overruled by a file's CMC weights.
    """
    own = [each for each in entries if each.batch_of is None]
    if not own:
        problem = "The file holds batches only: export their standards with them, or "
        raise InputError(problem, Option("batches"), ".")
    known = {folded(each.name): each for each in station.standards.list()}
    usual, changed = material_for(station, material), dict[str, Standard]()
    named = {folded(each.name): each for each in station.records.tolerances.list()}
    sent, seen = dict[str, Tolerance](), set[str]()
    for entry in own:
        if (key := folded(entry.name)) in seen:
            raise InputError(f"Two standards are named '{entry.name}': rename one.")
        seen.add(key)
        old = known.get(key)
        limits = amended(station, _limits(entry, old), tolerance)
        if limits.name and limits != named.get(folded(limits.name)):
            sent[folded(limits.name)] = limits
        stated = None if material else entry.file_fields.get("material") or (old and old.material)
        new = Standard(
            name=entry.name,
            **_colour(entry, tolerance),
            tolerance=limits,
            material=stated or usual,
            operator=station.settings.person,
        )
        if old and _same_colour(old, new):
            if old.tolerance == new.tolerance and new.material in (
                (old.material,) if old.material else (usual, first_material(station))
            ):
                continue
            new = with_tolerance(station, old.changed(material=new.material), limits)
        if old and not replace:
            raise InputError(
                f"Standard '{old.name}' is here already, with another spectrum or tolerance: "
                "rename it in the file, or ",
                Option("replace"),
                ".",
            )
        changed[key] = new
    for key in sent.keys() & named.keys():
        if not replace:
            problem = f"Tolerance '{named[key].name}' is here already, with other limits: "
            raise InputError(problem, Option("replace"), " to change it for all its standards.")
        for each in station.standards.served_by(key):
            changed.setdefault(folded(each.name), with_tolerance(station, each, sent[key]))
    station.standards.add(changed.values(), replace, sent.values())
    return list(changed.values())


def _limits(entry: Entry, old: Standard | None) -> Tolerance:
    if sent := sent_tolerance(entry):
        return sent
    if old and old.tolerance.name:
        return old.tolerance
    return (old.tolerance if old else Tolerance()).changed(**stated_tolerance(entry))


def _same_colour(old: Standard, new: Standard) -> bool:
    """To within what a file's digits can hold."""
    if old.stated and new.stated:
        is_near = np.allclose(old.stated.lab, new.stated.lab, rtol=0, atol=1e-3)
        return is_near and old.stated.changed(lab=new.stated.lab) == new.stated
    before, after = old.reading, new.reading
    return bool(
        before
        and after
        and (before.source, before.geometry, before.uv) == (after.source, after.geometry, after.uv)
        and np.allclose(before.values, after.values, rtol=0, atol=1e-7)
    )


def _light(entry: StatedColour, given: Tolerance | None) -> dict[str, Any] | None:
    """The file's illuminant and observer, or else those that were given. None is assumed."""
    typed = given.model_dump(exclude_unset=True) if given else {}
    sent = zip(
        ("illuminant", "observer"), viewing_in(entry.file_fields.get("light", "")), strict=True
    )
    light = {key: getattr(entry, key) or ours or typed.get(key) for key, ours in sent}
    return light if all(light.values()) else None


def _usable(entries: list[Entry], given: Tolerance | None, notify: Notify) -> list[Entry]:
    """Without the standards that cannot be taken, and their batches. A mere repeat counts once."""
    first, faults = dict[str, tuple[Entry, Standard]](), dict[str, tuple[str, InputError]]()
    for entry in (each for each in entries if each.batch_of is None):
        try:
            new = Standard(name=entry.name, tolerance=_limits(entry, None), **_colour(entry, given))
            if not _same_colour(first.setdefault(folded(entry.name), (entry, new))[1], new):
                raise InputError(
                    "Two standards have this name, with different colours: rename one."
                )
        except InputError as fault:
            faults[folded(entry.name)] = entry.name, fault
    sound = {entry for key, (entry, _) in first.items() if key not in faults}
    alike = defaultdict[tuple[Phrase, ...], list[str]](list)
    for name, error in faults.values():
        alike[error.args].append(name)
    for problem, names in alike.items():
        if not sound:
            raise InputError(f"Cannot take {first_few(names)}. ", *problem)
        notify(Notice(f"Left out, with any batches: {first_few(names)}. ", *problem))
    return [
        each
        for each in entries
        if each in sound or (each.batch_of is not None and folded(each.batch_of) not in faults)
    ]


def _colour(entry: Entry, given: Tolerance | None) -> dict[str, Any]:
    fields = {key: text for key, text in entry.file_fields.items() if key not in STANDARD_FIELDS}
    if isinstance(entry, Spectrum):
        reading = Reading.from_spectrum(entry).changed(file_fields=fields)
        return {reading.source: reading}
    if not (light := _light(entry, given)):
        raise InputError(
            "A colour with no spectrum needs its light, which the file does not name: ",
            *(Option("illuminant", "D65"), " and ", Option("observer", "10"), ", say."),
        )
    lab = StatedColour(entry.name, entry.space, entry.values, **light).lab().tolist()
    return {"stated": LabStandard.model_validate({"lab": lab, **light}), "stated_fields": fields}
