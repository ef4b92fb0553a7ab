"""The ways in which the names in a reference may be meant as a chart's patches."""

import re
from collections.abc import Sequence

from station.charts.layout import Chart
from station.spectra.spectrum import Spectrum

# For each spectrum, the index of its patch, if it has one.
Assignment = list[int | None]

_GRID = re.compile(r"([a-z])0*(\d{1,3})|0*(\d{1,3})([a-z])")
_REMARK = re.compile(r"\s*\(.*\)$|[\s_-]+(sc[ie]|inc|exc|m[0-3])$")


def _plain(name: str) -> str:
    """A:01 (SCI) is a1, and Neutral_6.5 is neutral65."""
    return re.sub(r"[\W_]", "", _REMARK.sub("", name.lower())).replace("gray", "grey")


def grid_place(name: str) -> tuple[int, int] | None:
    """The letter and the number of a name such as B7, counted from 0."""
    found = _GRID.fullmatch(_plain(name))
    if not found:
        return None
    return ord(found[1] or found[4]) - ord("a"), int(found[2] or found[3]) - 1


def by_name(spectra: Sequence[Spectrum], chart: Chart) -> list[Assignment]:
    """By name, then by stated position; with the letter as the column, then as the row."""
    aliases = {
        _plain(alias): chart.patches.index(patch)
        for patch, names in chart.aliases.items()
        for alias in names
    }

    def index(name: str, letter_is_row: bool) -> int | None:
        if (place := grid_place(name)) is None:
            return aliases.get(_plain(name), aliases.get(_plain(name).lstrip("0123456789")))
        row, column = place if letter_is_row else place[::-1]
        inside = 0 <= row < chart.rows and 0 <= column < chart.columns
        return row * chart.columns + column if inside else None

    return [
        [index(name, letter_is_row) for name in names]
        for names in ([s.name for s in spectra], [s.position for s in spectra])
        for letter_is_row in (False, True)
    ]


def serial_ranks(spectra: Sequence[Spectrum]) -> list[int] | None:
    """Where the names are one run of numbers, as in "Sample 1", each one's place in the run."""
    parts = [re.fullmatch(r"(.*?)(\d{1,9})(\D*)", s.name) for s in spectra]
    if len({(part[1], part[3]) if part else None for part in parts}) != 1 or not parts[0]:
        return None
    numbers = [int(part[2]) for part in parts if part]
    first = min(numbers)
    return [number - first for number in numbers]


def in_order(ranks: Sequence[int], chart: Chart) -> list[Assignment]:
    """Row by row, then column by column."""
    count, rows, columns = len(chart.patches), chart.rows, chart.columns
    return [
        [rank if rank < count else None for rank in ranks],
        [rank % rows * columns + rank // rows if rank < count else None for rank in ranks],
    ]
