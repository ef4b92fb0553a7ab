"""What a table's other columns say of its samples, and the columns in which we say it."""

import re
from collections.abc import Sequence
from typing import Any

from station.spectra.formats import file_fields
from station.spectra.formats.conditions import condition_in, geometry_in, is_geometry
from station.spectra.formats.table import Table
from station.spectra.spectrum import Spectrum
from station.spectra.types import Geometry

# Under these headings, a bare "I" or "Exc" is about the specular component.
_SPECULAR_KEYS = r".*(specular|geometry).*|(sci|sce)+.*(?<!nce)|spec|gloss"
_SETTING_KEYS = r"(?!uv|station).*(property|mode(?!l)|condition|traits|viewing|filter).*"
_SETTING_IN_NAME = re.compile(r"(?:^|[\s_(\[-])(SC[IE]|sc[ie])(?=[)\]]?$)|^(SC[IE])[\s_:-]")
_POSITION = re.compile(r"[A-Z]{1,2}\W?\d{1,3}", re.IGNORECASE)
# In a title, these are a science and a step in making yarn.
_PROSE = re.compile(r"\b(?:Sci|[Ss]pin)\b")
_LABEL = re.compile(r"reflect\w+\W*", re.IGNORECASE)
_DETAILS = "geometry|uvcondition|instrument|batchof|position|origin|scale"


def details(spectra: Sequence[Spectrum]) -> dict[str, list[str]]:
    """The columns, as `details_in` reads them, in which these spectra have something to say."""
    columns = {
        "geometry": [
            s.geometry.value if s.geometry is not Geometry.UNKNOWN else "" for s in spectra
        ],
        "uv_condition": [s.condition for s in spectra],
        "instrument": [s.instrument for s in spectra],
        "batch_of": [s.batch_of or "" for s in spectra],
        "position": [s.position for s in spectra],
    }
    if any(s.origin == "estimated" for s in spectra):
        columns["origin"] = [s.origin for s in spectra]
    ours = [file_fields.ours(s.file_fields) for s in spectra]
    for heading in dict.fromkeys(heading for fields in ours for heading in fields):
        columns[heading] = [fields.get(heading, "") for fields in ours]
    return {heading: cells for heading, cells in columns.items() if any(cells)}


def details_in(table: Table) -> list[dict[str, Any]]:
    """For each row, the fields of a Spectrum but for its values. A name may be empty."""
    geometries, conditions = _settings(table)
    own_conditions, origins = table.column("uvcondition"), table.column("origin")
    instruments, standards = table.column("instrument"), table.column("batchof")
    positions, fields = _positions(table), _file_fields(table)
    return [
        {
            "name": name,
            "geometry": geometries[n],
            "condition": own_conditions[n] or conditions[n],
            "origin": "estimated" if origins[n].lower() == "estimated" else "measured",
            "instrument": instruments[n] or table.instrument,
            "batch_of": standards[n] or None,
            "position": "" if positions[n] == name else positions[n],
            "file_fields": fields[n],
        }
        for n, name in enumerate(_names(table, geometries))
    ]


def _names(table: Table, geometries: list[Geometry]) -> list[str]:
    """An SCE row may leave its name to the SCI row above it."""
    names = list(table.typed_names)
    is_label = table.transposed and _LABEL.fullmatch(names[0])
    if len(names) == 1 and (is_label or not names[0]):
        title = re.fullmatch(r"(.+?)(?:\.spc)? - RawData", table.notes.split("\n")[0].strip())
        return [title[1] if title else ""]  # Shimadzu's programs put the name there
    for n, typed in enumerate(names):
        paired = n and (geometries[n - 1], geometries[n]) == (Geometry.SCI, Geometry.SCE)
        names[n] = typed or (names[n - 1] if paired else str(n + 1))
    return names


def _positions(table: Table) -> list[str]:
    columns = table.find("sampleloc|position|location|patch|(sample|patch)?id")
    cells = ([row[n].strip() for n in columns] for row in table.rows)
    return [next(filter(_POSITION.fullmatch, row), "") for row in cells]


def _settings(table: Table) -> tuple[list[Geometry], list[str]]:
    """Each row's geometry and UV condition: from its cells, else its name, else the notes."""
    uv = [n for n in table.find("uv.*") if table.keys[n] != "uvcondition"]
    specular, settings = table.find(_SPECULAR_KEYS), table.find(_SETTING_KEYS)
    filters = table.find(".*filter.*")
    # Konica Minolta's export has SCI and SCE under the heading "Target Name".
    loose = [
        n
        for n in table.other_columns
        if not re.fullmatch(f"{_DETAILS}|station.*", table.keys[n])
        and n not in table.name_columns
        and any(map(is_geometry, {row[n] for row in table.rows}))
    ]
    notes = _PROSE.sub("", table.notes)
    geometries, conditions = [], []
    for row, name in zip(table.rows, table.names, strict=True):
        texts = [
            *(row[n] for n in loose if is_geometry(row[n])),
            *(text for n in specular for text in (row[n], _as_specular(row[n]))),
            *(row[n] for n in settings if n not in filters),
            *map("".join, _SETTING_IN_NAME.findall(name)),
            notes,
        ]
        found = map(geometry_in, texts)
        geometries.append(next((g for g in found if g is not Geometry.UNKNOWN), Geometry.UNKNOWN))
        texts = [*(row[n] for n in specular + settings), *(f"UV {row[n]}" for n in uv), notes]
        conditions.append(next(filter(None, map(condition_in, texts)), ""))
    return geometries, conditions


def _as_specular(cell: str) -> str:
    return f"specular {cell}" if cell.strip().rstrip(".").isalpha() else ""


def _file_fields(table: Table) -> list[dict[str, str]]:
    keys: dict[int, str] = {}
    for n in table.other_columns:
        heading, key = table.header[n], table.keys[n]
        if ours := file_fields.our_key(heading) or (key in ("tolerance", "simulated") and key):
            keys[n] = ours
        elif table.dialect and not re.fullmatch(f"{_DETAILS}|spectralnm", key):
            keys[n] = f"{table.dialect}:{heading}"
    shared = {f"{table.dialect}-keyword:{word}": text for word, text in table.keywords.items()}
    return [
        shared | {key: row[n].strip() for n, key in keys.items() if row[n].strip() or ":" in key}
        for row in table.rows
    ]
