"""The spectra in a table, with what its other columns say of them."""

import re
from collections.abc import Sequence

import numpy as np

from station.spectra.colorimetry import weights
from station.spectra.formats import scale as scales
from station.spectra.formats.conditions import condition_in, geometry_in
from station.spectra.formats.grids import resample
from station.spectra.formats.numbers import number
from station.spectra.formats.scale import Scale
from station.spectra.formats.table import Table
from station.spectra.spectrum import Spectrum
from station.spectra.types import WAVELENGTHS, Array, Geometry

_SETTING_KEYS = r".*(geometry|specular|property|mode|condition|traits|viewing|sci|sce|filter).*"
_SETTING_IN_NAME = re.compile(r"[\s_(\[-](SC[IE])[)\]]?$", re.IGNORECASE)
_POSITION = re.compile(r"[A-Z]{1,2}\W?\d{1,3}", re.IGNORECASE)
_PERCENT = re.compile(r"% ?R\b|\b(R|refl\w*) ?(in )?[(\[]?(%|percent)", re.IGNORECASE)


def spectra_in(table: Table, scale: Scale | None) -> list[Spectrum]:
    columns, wavelengths = table.bands()
    # Programs leave blank the wavelengths that an instrument does not reach.
    values = table.numbers(
        columns, [not WAVELENGTHS[0] <= nm <= WAVELENGTHS[-1] for nm in wavelengths]
    )
    filled = ~np.isnan(values)
    for row in np.flatnonzero(filled.sum(axis=1) < 2).tolist():
        raise table.blame(columns)(row, int(filled[row].argmin()), "is missing; fill it in.")
    scale = scale or _scale(table, columns, wavelengths, values)
    values = scales.as_fractions(values, scale, table.blame(columns))
    whole = (filled.sum(axis=1) == len(columns)).tolist()

    def column(pattern: str) -> list[str]:
        return table.first_filled(table.find(pattern))

    geometries, conditions = _settings(table)
    own_conditions, origins = column("uvcondition"), column("origin")
    instruments, standards = column("instrument"), column("batchof")
    names, positions = _names(table, geometries), _positions(table)
    return [
        Spectrum(
            name,
            wavelengths if whole[n] else wavelengths[filled[n]],
            values[n] if whole[n] else values[n, filled[n]],
            geometry=geometries[n],
            condition=own_conditions[n] or conditions[n],
            origin="estimated" if origins[n].lower() == "estimated" else "measured",
            instrument=instruments[n] or table.instrument,
            batch_of=standards[n] or None,
            position="" if positions[n] == name else positions[n],
        )
        for n, name in enumerate(names)
    ]


def details(spectra: Sequence[Spectrum]) -> dict[str, list[str]]:
    """The columns, as `spectra_in` reads them, in which these spectra have something to say."""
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
    return {heading: cells for heading, cells in columns.items() if any(cells)}


def _names(table: Table, geometries: list[Geometry]) -> list[str]:
    """An SCE row may leave its name to the SCI row above it."""
    names = list(table.names)
    for n, typed in enumerate(table.first_filled(table.name_columns)):
        if not typed and n and (geometries[n - 1], geometries[n]) == (Geometry.SCI, Geometry.SCE):
            names[n] = names[n - 1]
    return names


def _positions(table: Table) -> list[str]:
    columns = table.find("sampleloc|position|location|patch|(sample|patch)?id")
    cells = ([row[n].strip() for n in columns] for row in table.rows)
    return [next(filter(_POSITION.fullmatch, row), "") for row in cells]


def _settings(table: Table) -> tuple[list[Geometry], list[str]]:
    """Each row's geometry and UV condition: from its cells, else its name, else the notes."""
    uv = [n for n in table.find("uv.*") if table.keys[n] != "uvcondition"]
    others = [n for n in table.find(_SETTING_KEYS) if not table.keys[n].startswith("uv")]
    geometries, conditions = [], []
    for row, name in zip(table.rows, table.names, strict=True):
        cells = [row[n] for n in others]
        suffix = _SETTING_IN_NAME.findall(name)
        found = map(geometry_in, [*cells, *suffix, table.notes])
        geometries.append(next((g for g in found if g is not Geometry.UNKNOWN), Geometry.UNKNOWN))
        texts = [*cells, *(f"UV {row[n]}" for n in uv), table.notes]
        conditions.append(next(filter(None, map(condition_in, texts)), ""))
    return geometries, conditions


def _scale(table: Table, columns: list[int], wavelengths: Array, values: Array) -> Scale | None:
    if set(table.first_filled(table.find("scale"))) == {"fraction"}:
        return "fraction"
    if all("%" in row[columns[len(columns) // 2]] for row in table.rows):
        return "percent"
    in_file = resample(wavelengths, np.nan_to_num(values), WAVELENGTHS) @ weights(observer=2)[:, 1]
    if (stated := _luminance(table)) is not None and (
        scale := scales.from_luminance(in_file, stated)
    ):
        return scale
    if table.scale:
        return table.scale
    headings = [table.header[n].strip() for n in columns]
    is_our_layout = "name" in table.keys and all(number(text) > 0 for text in headings)
    # A label outlives a conversion to fractions, so it only settles what the values leave open.
    labelled = "%" in headings[0] or _PERCENT.search(" ".join([table.notes, *table.header]))
    expected = table.fractions_expected or (is_our_layout and not labelled)
    by_values = scales.from_values(values, fractions_expected=expected)
    return by_values or ("percent" if labelled else None)


def _luminance(table: Table) -> Array | None:
    """Y from the table's own Lab or XYZ columns, with white at 1."""

    def leading(first: str, second: str) -> Array | None:
        for column in table.find(first):
            if column + 1 in table.find(second):
                return np.array([number(cell) for cell in table.texts(column)])
        return None

    under = r"(star)?(d\d\d.*|[acf]\d*)?"
    if (lightness := leading(f"(cie|lab)*l{under}", f"(cie|lab)*a{under}")) is not None:
        return np.where(lightness > 8, ((lightness + 16) / 116) ** 3, lightness / 903.3)
    y = leading(f"(xyz)?y{under}", f"(xyz)?z{under}")
    # Some programs put white at Y = 1, so a small Y beside small values settles nothing.
    return y / 100 if y is not None and (y > scales.HIGHEST).any() else None
