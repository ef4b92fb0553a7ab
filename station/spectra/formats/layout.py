"""Finding the table in a sheet of cells: below a title, with samples in rows or in columns."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from station.errors import InputError
from station.spectra.formats.numbers import is_blank, number
from station.spectra.formats.source import MAX_SPECTRA, LineError, check_count
from station.spectra.formats.table import Table, key, wavelength_in

Row = tuple[int, list[str]]  # a line's number, and its cells
IsHeader = Callable[[list[str]], bool]

_FEWEST_BANDS = 3
_DEEPEST_HEADER = 300
_WAVELENGTH_TITLE = re.compile(r"wave|wellenl|longueur|lambda|λ|波长|波長|^\W*(nm|wl)\W*$", re.I)


def has_wavelengths(cells: list[str]) -> bool:
    found = [nm for cell in cells if (nm := wavelength_in(cell))]
    # Beside other numbers, these are data or the samples' serial numbers.
    others = sum(number(cell) >= 0 for cell in cells if not wavelength_in(cell))
    return len(found) >= _FEWEST_BANDS and others < 2 and min(found) < 700


def find_table(sheet: Iterable[Row], is_header: IsHeader) -> Table | None:
    filled = (row for row in sheet if any(map(str.strip, row[1])))
    top = list(islice(filled, _DEEPEST_HEADER))
    header = next((n for n, (_, cells) in enumerate(top) if is_header(cells)), None)
    if corner := _wavelength_column(top, header):
        return _from_columns([*top, *islice(filled, MAX_SPECTRA)], *corner)
    if header is None:
        return None
    return _from_rows(top[:header], top[header], chain(top[header + 1 :], filled))


def _wavelength_column(top: list[Row], header: int | None) -> tuple[int, int] | None:
    """The row and column at which wavelengths start to run down the sheet."""
    for column in range(3):
        cells = [row[column] if column < len(row) - 1 else "" for _, row in top]
        start = next((n for n, cell in enumerate(cells) if wavelength_in(cell)), None)
        if start is None or not all(map(wavelength_in, run := cells[start:][:_FEWEST_BANDS])):
            continue
        # Samples may be numbered like wavelengths too, and then only the title tells.
        titled = start > 0 and _WAVELENGTH_TITLE.search(cells[start - 1])
        rest = [nm for cell in cells[start:] if (nm := wavelength_in(cell))]
        in_order = rest in (sorted(rest), sorted(rest, reverse=True))
        counted = start > 0 and number(cells[start - 1]) >= 0
        if len(run) == _FEWEST_BANDS and (titled or (header is None and in_order and not counted)):
            return start, column
    return None


def _text(rows: list[Row]) -> str:
    return "\n".join(" ".join(cells) for _, cells in rows)


def _instrument(notes: str) -> str:
    found = re.search(r"^\W*instrument(?: name)?\s*[:= ]\s*(.+)", notes, re.I | re.M)
    return found[1].strip() if found else ""


def _from_rows(title: list[Row], heading: Row, body: Iterator[Row]) -> Table:
    header_line, header = heading
    width = 1 + max(n for n, cell in enumerate(header) if cell.strip())
    bands = [n for n, cell in enumerate(header) if wavelength_in(cell)]
    needed = bands[-1] + 1 if bands else width
    found = list(islice(body, MAX_SPECTRA + 1))
    check_count(len(found))
    notes = _text(title)
    if found and _is_units(found[0][1][1:]):
        notes += "\nR %" * ("%" in _text(found[:1]))
        header_line = found.pop(0)[0]
    _drop_footnotes(found)
    rows, lines = [], []
    for line, cells in found:
        if cells == header or (cells[0].startswith("#") and _is_remark(cells)):
            continue
        if len(cells) < needed or any(map(str.strip, cells[len(header) :])):
            raise LineError(
                line,
                f"there are {len(cells)} cells under {width} headings; "
                "look for a missing value, a stray separator or an open quote.",
            )
        rows.append(cells + [""] * (width - len(cells)))
        lines.append(line)
    if not rows:
        raise LineError(header_line, "there are no samples below the headings.")
    return Table(header[:width], rows, lines, notes=notes, instrument=_instrument(notes))


def _is_remark(cells: list[str]) -> bool:
    return sum(number(cell) >= 0 for cell in cells[1:]) < 2


def _is_units(cells: list[str]) -> bool:
    return not all(map(is_blank, cells)) and not re.search(r"\d", "".join(cells))


def _drop_footnotes(rows: list[Row]) -> None:
    """Remarks below an empty line. Directly under the table, they are samples without values."""
    for n in range(len(rows) - 1, 0, -1):
        if not _is_remark(rows[n][1]):
            return
        if rows[n][0] > rows[n - 1][0] + 1:
            del rows[n:]


def _from_columns(sheet: list[Row], start: int, column: int) -> Table:
    widths = [1 + max(n for n, cell in enumerate(cells) if cell.strip()) for _, cells in sheet]
    bands = [n for n, (_, cells) in enumerate(sheet) if wavelength_in("".join(cells[column:][:1]))]
    width = max(widths[n] for n in bands)
    check_count(width)
    usual = sorted(widths[n] for n in bands)[len(bands) // 2]
    if width > max(usual, widths[start - 1]):
        line = next(sheet[n][0] for n in bands if widths[n] == width)
        raise LineError(
            line, "there are more cells than on other lines; look for a stray separator."
        )
    width = max(
        width,
        widths[start - 1] if start and len(sheet[start - 1][1]) == len(sheet[start][1]) else 0,
    )
    grid = [(cells + [""] * width)[column:width] for _, cells in sheet]
    header = [cells[0] for cells in grid]
    notes = _text([row for n, row in enumerate(sheet[:start]) if widths[n] < width])
    captions = [n for n in range(start) if widths[n] == width]
    # Names stand beside "Wavelength", unless a row is headed as names or that row gives units.
    named = [n for n in captions if len(set(grid[n][1:])) > 1] or captions
    if named and not any(key(header[n]).endswith("name") for n in named):
        titled = [n for n in named if _WAVELENGTH_TITLE.search(header[n])]
        notes += "\n" + " ".join(header[n] for n in captions)
        header[(titled or named)[0]] = "sample"
    samples = [cells for cells in list(zip(*grid, strict=True))[1:] if any(map(str.strip, cells))]
    if not samples:
        raise InputError("there are no samples beside the wavelengths.")
    lines = [line for line, _ in sheet]
    return Table(header, samples, lines, True, notes, _instrument(notes))
