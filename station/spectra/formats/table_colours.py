"""The Lab or XYZ columns of a table."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from station.config.limits import FIXED
from station.errors import InputError
from station.spectra.formats.contents import Contents
from station.spectra.formats.numbers import as_numbers, is_blank
from station.spectra.formats.scale import SAY_WHICH, Scale
from station.spectra.formats.source import LineError
from station.spectra.formats.stated_colours import (
    ColourSpace,
    StatedColour,
    colour_values,
    viewing_in,
)
from station.spectra.formats.table import Table
from station.spectra.formats.table_details import details_in

_UNDER = r"(?:star)?((?:d\d\d|fl?\d|tl8|cwf).*|[ac](?:2|10)?(?:deg)?|2|10|)"
_HEADINGS: dict[ColourSpace, list[re.Pattern[str]]] = {
    "Lab": [re.compile(rf"(?:cie|lab)*{letter}{_UNDER}") for letter in "lab"],
    "XYZ": [re.compile(rf"(?:cie|xyz)*{letter}{_UNDER}") for letter in "xyz"],
}


class ColourColumns(NamedTuple):
    space: ColourSpace
    columns: list[int]


def has_colours(cells: list[str]) -> bool:
    return len(cells) < 1000 and colour_columns(Table(cells, [], [])) is not None


def colour_columns(table: Table) -> ColourColumns | None:
    """The first whole set, and Lab before XYZ."""
    return next(_sets(table), None)


def _sets(table: Table) -> Iterator[ColourColumns]:
    for space, patterns in _HEADINGS.items():
        # For each coordinate, its columns by the light in their headings.
        found: list[dict[str, list[int]]] = [{}, {}, {}]
        for n in table.other_columns:
            for pattern, columns in zip(patterns, found, strict=True):
                if heading := pattern.fullmatch(table.keys[n]):
                    columns.setdefault(heading[1], []).append(n)
        for light, (first, *_) in found[0].items():
            if all(light in columns for columns in found):
                # The b of Lab is the one beside a, and not a camera's blue.
                second = min(found[1][light], key=lambda n: abs(n - first - 1))
                third = min(found[2][light], key=lambda n: abs(n - second - 1))
                yield ColourColumns(space, [first, second, third])


def colours_in(table: Table, scale: Scale | None, rows: list[int] | None = None) -> Contents:
    """The colours in these rows, or in all."""
    contents, described = Contents(), details_in(table)
    rows = list(range(len(table.rows))) if rows is None else rows
    if (found := colour_columns(table)) is None:
        contents.faults += [_no_values(table, row) for row in rows]
        return contents
    space, columns = found
    lights = table.column("(?:.*illum|light).*|condition|viewing")
    observers = table.column("obs(?:erver)?(?:angle)?")
    heading = re.sub(r"^[^(\[]*?[LX]\*?", "", table.header[columns[0]].strip(), count=1)
    factor = _xyz_factor(table, columns, scale) if space == "XYZ" else 1
    for row in rows:
        cells = [table.rows[row][n] for n in columns]
        if all(map(is_blank, cells)):
            contents.faults.append(_no_values(table, row))
            continue
        with contents.entry():
            x, y, z = colour_values(space, cells, table.names[row], table.line(row, columns[0]))
            texts = heading, f"observer {observers[row]}", lights[row], table.viewing, table.notes
            kept: dict[str, Any] = {
                key: described[row][key] for key in ("geometry", "batch_of", "file_fields")
            }
            values = factor * x, factor * y, factor * z
            contents.colours.append(
                StatedColour(described[row]["name"], space, values, *viewing_in(*texts), **kept)
            )
    return contents


def _no_values(table: Table, row: int) -> InputError:
    problem = f"'{table.names[row]}' has no values; fill them in, or remove the sample."
    return LineError(table.line(row, 0), problem)


def _xyz_factor(table: Table, columns: list[int], scale: Scale | None) -> int:
    values = as_numbers([[row[n] for n in columns] for row in table.rows])
    if (
        (np.nan_to_num(values) > FIXED.highest_reflectance).any()
        or table.dialect
        or scale == "percent"
    ):
        return 1
    if scale is None:
        raise InputError("its XYZ values could have white at Y = 100 or at Y = 1; ", *SAY_WHICH)
    return 100
