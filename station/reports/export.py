"""Logged measurements as a table for a spreadsheet, or in a spectral format."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from itertools import islice
from pathlib import Path

from station.errors import InputError
from station.files import staged
from station.records.measurement import Measurement, Region
from station.spectra.formats import csv_text, write_spectra
from station.spectra.spectrum import Spectrum
from station.spectra.types import WAVELENGTHS

_DIFFERENCES = ("delta_e", "margin", "dL", "dC", "dH", "da", "db")
_HEADER = [
    *("name", "id", "time", "operator", "lot", "sample", "region", "area_fraction"),
    *("standard", "tolerance", "outcome", "words", *_DIFFERENCES, "metamerism"),
    *("L_D65_10", "a_D65_10", "b_D65_10", "origin", "delta_e_90", "geometry", "lamps", "material"),
    *("flags", "grades", "notes", "override", "profile", "raw_sha256"),
    *(f"{wavelength:g}" for wavelength in WAVELENGTHS),
]
_ROWS_AT_ONCE = 500


def export(measurements: Iterable[Measurement], path: Path | str) -> int:
    """Write in the format that the suffix names, and return the number of regions written."""
    path = Path(path)
    regions = ((m, region) for m in measurements for region in m.regions)
    if path.suffix.lower() == ".csv":
        return _write_table(regions, path)
    return _write_spectra(regions, path)


def _write_table(regions: Iterator[tuple[Measurement, Region]], path: Path) -> int:
    count = 0
    # With a byte-order mark, without which Excel misreads UTF-8.
    with staged(path) as stage, stage.open("w", encoding="utf-8-sig", newline="") as file:
        file.write(csv_text([_HEADER]))
        while rows := [_row(*pair) for pair in islice(regions, _ROWS_AT_ONCE)]:
            file.write(csv_text(rows))
            count += len(rows)
    return count


def _row(m: Measurement, region: Region) -> list[str | float]:
    reading, verdict, standard = region.reading, region.verdict, region.standard
    judged: list[str | float] = [""] * (len(_DIFFERENCES) + 3)
    if verdict:
        differences = [round(getattr(verdict, name), 3) for name in _DIFFERENCES]
        judged = [verdict.outcome, verdict.words, *differences, str(verdict.metamerism or "")]
    return [
        *(_name(m, region), m.id or "", m.time.astimezone().isoformat(timespec="seconds")),
        *(m.operator, region.lot, m.sample, region.label, region.area_fraction or ""),
        *((standard.name, str(standard.tolerance)) if standard else ("", "")),
        *judged,
        *reading.lab().round(3).tolist(),
        *(reading.origin, round(reading.delta_e_90, 3), str(reading.geometry)),
        *(", ".join(reading.lamps), reading.material or "", ", ".join(reading.flags)),
        ", ".join(f"{kind} {grade.label}" for kind, grade in region.grades.items()),
        " ".join([*m.notes, *(verdict.notes if verdict else ())]),
        *(m.override or "", m.profile or "", " ".join(m.raw_hashes)),
        *reading.values.round(6).tolist(),
    ]


def _write_spectra(regions: Iterator[tuple[Measurement, Region]], path: Path) -> int:
    """Each batch follows the standard that it was judged against, as that was at the time."""
    groups: dict[tuple[str, datetime] | None, list[tuple[Measurement, Region]]] = {}
    for m, region in regions:
        version = (region.standard.name, region.standard.created) if region.standard else None
        groups.setdefault(version, []).append((m, region))
    if not groups:
        raise InputError("No measurement matches, so there is nothing to export.")
    spectra: list[Spectrum] = []
    taken: set[str | None] = set()
    for batches in groups.values():
        name = None
        if (standard := batches[0][1].standard) and standard.reading:
            name = standard.name
            if name in taken:
                name += f" (as of #{batches[0][0].id})"
            taken.add(name)
            spectrum = standard.reading.to_spectrum(name)
            spectra.append(replace(spectrum, time=spectrum.time or standard.created))
        spectra += [
            replace(region.reading.to_spectrum(_name(m, region)), batch_of=name, time=m.time)
            for m, region in batches
        ]
    write_spectra(path, spectra)
    return sum(map(len, groups.values()))


def _name(m: Measurement, region: Region) -> str:
    label = region.label if len(m.regions) > 1 else ""
    return " ".join(part for part in (region.lot or m.sample, label, f"#{m.id}") if part)
