"""The log as a CSV table with a row for each region, written quickly enough for years of it."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import islice
from pathlib import Path

import numpy as np
from msgspec import json

from station.files import staged
from station.quality.metamerism import metamerism_text
from station.records.excerpts import MeasurementExcerpt, ReadingExcerpt, RegionExcerpt, excerpt
from station.records.log import VOID
from station.spectra.colorimetry import lab
from station.spectra.formats import csv_text
from station.spectra.types import WAVELENGTHS, Array
from station.times import local_time

_HEADER = [
    *("name", "id", "time", "operator", "lot", "sample", "region", "area_fraction"),
    *("standard", "tolerance", "outcome", "words"),
    *("delta_e", "margin", "dL", "dC", "dH", "da", "db", "metamerism"),
    *("L_D65_10", "a_D65_10", "b_D65_10", "origin", "delta_e_90", "geometry", "lamps", "material"),
    *("flags", "grades", "notes", "override", "profile", "raw_sha256"),
    *(f"{wavelength:g}" for wavelength in WAVELENGTHS),
    *("strength", "over_limit", "decision", "amendments", "simulated"),
]
_AT_ONCE = 50  # measurements: more would not fit the processor's cache
_GRID = json.encode(WAVELENGTHS.tolist())
_NEEDS_NO_CARE = re.compile(r"\w[\w #./-]*").fullmatch
_UNJUDGED = (0.0,) * 7


def write_table(records: Iterator[str], path: Path) -> int:
    """From measurements as they are stored. Returns the number of rows."""
    count = 0
    with staged(path) as stage, stage.open("wb") as file:
        file.write(csv_text([_HEADER]).encode("utf-8-sig"))  # or Excel would misread UTF-8
        while some := [*map(excerpt, islice(records, _AT_ONCE))]:
            rows = [(m, region) for m in some for region in m.regions]
            file.write(b"".join(_lines(rows)))
            count += len(rows)
    return count


def _lines(rows: Sequence[tuple[MeasurementExcerpt, RegionExcerpt]]) -> Iterator[bytes]:
    """In bytes, since one sign such as ≤ makes a whole line of text slow to join and to write."""
    readings, verdicts = [r.reading for _, r in rows], [r.verdict for _, r in rows]
    spectra = np.array([*map(_on_grid, readings)])
    figures = [
        (v.delta_e, v.margin, v.dL, v.dC, v.dH, v.da, v.db) if v else _UNJUDGED for v in verdicts
    ]
    numbers = _numbers(np.array(figures), 3), _numbers(lab(spectra), 3), _numbers(spectra, 6)
    for (m, region), reading, verdict, difference, colour, spectrum in zip(
        rows, readings, verdicts, *numbers, strict=True
    ):
        label = f"{region.label} " if len(m.regions) > 1 else ""
        name = _cell(f"{region.lot or m.sample} {label}#{m.id}".lstrip())
        minute, second = divmod(int(m.time.timestamp()), 60)
        time = _local_minute(minute) % second
        outcome = VOID if m.void else verdict.outcome if verdict else ""
        against = _usual(s.name, s.tolerance_text, outcome) if (s := region.standard) else None
        judged, found, notes = b",,,,,,,,", b",", m.failures + m.notes
        if verdict:
            index, dye, limits = verdict.metamerism, verdict.strength, verdict.comparison
            said = metamerism_text(index.reference, index.formula, index.indices) if index else ""
            judged = b'%b,%b,"%b"' % (_usual(verdict.words), difference, said.encode())
            strength = b"%.1f" % dye.percent.value if dye else b""
            found = b"%b,%b" % (strength, _usual(limits and limits.broken))
            notes += verdict.notes
        grades = [f"{kind} {each.label}" for kind, each in region.grades.items()]
        details = _usual(
            *(reading.geometry, ", ".join(reading.lamps), reading.material, reading.flags),
            *(", ".join(grades), " ".join(notes), m.override, m.profile),
        )
        hashes = " ".join([digest for each in m.captures for digest in each.values()])
        yield b",".join(
            (
                *(name, str(m.id or "").encode(), time, _usual(m.operator), _cell(region.lot)),
                *(_cell(m.sample), _usual(region.label), str(region.area_fraction or "").encode()),
                *(against or _usual("", "", outcome), judged, colour, _usual(reading.origin)),
                *(b"%.3f" % reading.delta_e_90, details, _cell(hashes), spectrum, found),
                *(_usual(region.decision), _history(m) if m.amendments else b""),
                b"yes\r\n" if m.simulated else b"\r\n",
            )
        )


@lru_cache(maxsize=64)
def _local_minute(minute: int) -> bytes:
    """A minute of Unix time as the station's clock had it, with a place for the seconds."""
    text = datetime.fromtimestamp(60 * minute).astimezone().isoformat()
    return f"{text[:17]}%02d{text[19:]}".encode()


def _on_grid(reading: ReadingExcerpt) -> Sequence[float] | Array:
    if (wavelengths := bytes(reading.wavelengths)) == _GRID:
        return reading.reflectance
    return np.interp(WAVELENGTHS, json.decode(wavelengths), reading.reflectance)


def _numbers(table: Array, decimals: int) -> list[bytes]:
    """Each row's cells as one text. JSON is the quickest writer of numbers that there is."""
    return json.encode(table.round(decimals).tolist())[2:-2].split(b"],[")


def _history(m: MeasurementExcerpt) -> bytes:
    said = (f"{a.what}, {local_time(a.time)}, by {a.by}: {a.reason}" for a in m.amendments)
    return _cell("; ".join(each.removesuffix(": ") for each in said))


def _cell(text: str | None) -> bytes:
    if not text:
        return b""
    return (text if _NEEDS_NO_CARE(text) else csv_text([[text]]).removesuffix("\r\n")).encode()


@lru_cache(maxsize=4096)
def _usual(*texts: str | None) -> bytes:
    """Cells that many rows share."""
    return b",".join(map(_cell, texts))
