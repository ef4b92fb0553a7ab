"""Finding the table in a sheet of cells: below a title, with samples in rows or in columns."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from statistics import median_high

from station.config.limits import FIXED
from station.errors import InputError
from station.spectra.formats.conditions import is_geometry
from station.spectra.formats.numbers import is_blank, number
from station.spectra.formats.quantities import quantity_labelled
from station.spectra.formats.source import LineError, check_count
from station.spectra.formats.table import UNITS, Table, key, wavelength_in

Row = tuple[int, list[str]]  # a line's number, and its cells
IsHeader = Callable[[list[str]], bool]

_FEWEST_BANDS = 3
_TITLE_ROWS = 10
_DEEPEST_HEADER = 300
_UNIT = re.compile(r"\W*(r|nm|percent|fraction|refl(?:ectance|ection)?|units?)?\W*", re.IGNORECASE)
_WAVELENGTH_TITLE = re.compile(r"wave|wellenl|longueur|lambda|λ|波长|波長|^\W*(nm|wl)\W*$", re.I)


def has_wavelengths(cells: list[str]) -> bool:
    # Beside other numbers, these are data or the samples' serial numbers.
    others = (cell for cell in cells if number(cell) >= 0 and not wavelength_in(cell))
    if len(list(islice(others, 2))) == 2:
        return False
    found = [nm for cell in cells if (nm := wavelength_in(cell))]
    return len(found) >= _FEWEST_BANDS and min(found) < 700


def find_table(sheet: Iterable[Row], is_header: IsHeader) -> Table | None:
    filled = (row for row in sheet if any(map(str.strip, row[1])))
    top = list(islice(filled, _DEEPEST_HEADER))
    header = next((n for n, (_, cells) in enumerate(top) if is_header(cells)), None)
    if corner := _wavelength_column(top, header):
        return _from_columns([*top, *islice(filled, FIXED.file_spectra)], *corner)
    if header is None:
        return None
    return _from_rows(top[:header], top[header], chain(top[header + 1 :], filled))


def _wavelength_column(top: list[Row], header: int | None) -> tuple[int, int] | None:
    """The row and column at which wavelengths start to run down the sheet."""
    titles = {
        n
        for _, row in top[:_TITLE_ROWS]
        for n, cell in enumerate(row[:1000])
        if _WAVELENGTH_TITLE.search(cell)
    }
    for column in [0, 1, 2, *sorted(titles - {0, 1, 2})[:1]]:
        cells = [row[column] if len(row) > max(column, 1) else "" for _, row in top]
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


def _width(cells: list[str]) -> int:
    """Without the empty cells at the end."""
    return next((n for n in range(len(cells), 0, -1) if cells[n - 1].strip()), 0)


def _text(rows: list[Row]) -> str:
    return "\n".join(" ".join(cells) for _, cells in rows)


def _instrument(notes: str) -> str:
    found = re.search(r"^\W*instrument(?: name)?\s*[:= ]\s*(.+)", notes, re.I | re.M)
    return found[1].strip() if found else ""


def _from_rows(title: list[Row], heading: Row, body: Iterator[Row]) -> Table:
    header_line, header = heading
    width = _width(header)
    bands = [n for n, cell in enumerate(header) if wavelength_in(cell)]
    needed = bands[-1] + 1 if bands else width
    found = list(islice(body, FIXED.file_spectra + 1))
    check_count(len(found))
    notes = _text(title)
    if found and bands and _is_units(found[0][1], bands):
        unit = found[0][1][bands[0]]
        notes += f"\n{unit}" if quantity_labelled(unit) else "\nin %" * ("%" in _text(found[:1]))
        header_line = found.pop(0)[0]
    elif (
        found
        and not bands
        and all(map(_UNIT.fullmatch, found[0][1][1:]))
        and is_blank(found[0][1][0])
    ):
        header_line = found.pop(0)[0]
    _drop_footnotes(found)
    if len(found) > 2 and _is_total([header, *(cells for _, cells in found)]):
        del found[-1]
    rows, lines = [], []
    for line, cells in found:
        if cells == header or (cells[0].startswith(("#", "```")) and _is_remark(cells)):
            continue
        if len(cells) < needed or any(map(str.strip, cells[len(header) :])):
            raise _ragged(line, len(cells), width)
        rows.append(cells + [""] * (width - len(cells)))
        lines.append(line)
    if not rows:
        raise LineError(header_line, "there are no samples below the headings.")
    return Table(header[:width], rows, lines, notes=notes, instrument=_instrument(notes))


def _ragged(line: int, count: int, expected: int) -> LineError:
    return LineError(
        line,
        f"it has {count} cells for {expected} columns; "
        "look for a missing value, a stray separator or an open quote.",
    )


def _is_remark(cells: list[str]) -> bool:
    return sum(number(cell) >= 0 for cell in cells[1:]) < 2


def _is_unit(cell: str) -> bool:
    return bool(_UNIT.fullmatch(cell) or quantity_labelled(cell))


def _is_units(cells: list[str], bands: list[int]) -> bool:
    units = cells[bands[0] : bands[-1] + 1]
    says_something = is_blank(cells[0]) or not all(map(is_blank, units))
    return bool(units) and says_something and all(map(_is_unit, units))


def _is_total(rows: list[list[str]]) -> bool:
    """Whether the last row is a spreadsheet's sum of the others, with or without the headings."""
    if key(rows[-1][0]) not in ("total", "totals", "sum"):
        return False
    for column in (n for n, cell in enumerate(rows[-1]) if number(cell) > 0):
        heading, *parts, total = (number("".join(cells[column : column + 1])) for cells in rows)
        return any(math.isclose(sum(parts), total - more, rel_tol=1e-3) for more in (0, heading))
    return False


def _drop_footnotes(rows: list[Row]) -> None:
    """Remarks below an empty line. Directly under the table, they are samples without values."""
    for n in range(len(rows) - 1, 0, -1):
        if not _is_remark(rows[n][1]):
            return
        if rows[n][0] > rows[n - 1][0] + 1:
            del rows[n:]


def _from_columns(sheet: list[Row], start: int, column: int) -> Table:
    """Each line becomes a column, headed by its cell in the wavelengths' column."""
    header = ["".join(cells[column : column + 1]) for _, cells in sheet]
    # Cells before the wavelengths are row numbers, unless the wavelengths stand last.
    body = [cells[column + 1 :] for _, cells in sheet]
    if not any(map(str.strip, body[start])):
        body = [cells[:column] for _, cells in sheet] if column else body
    widths = [_width(cells) for cells in body]
    bands = [n for n, heading in enumerate(header) if wavelength_in(heading)]
    usual = median_high(widths[n] for n in bands)
    captions = [n for n in range(start) if widths[n] >= usual]
    width = max([usual, *(widths[n] for n in captions[-1:])])
    check_count(width)
    for n in bands:
        if widths[n] > width or len(body[n]) < usual:
            raise _ragged(sheet[n][0], widths[n] + 1, width + 1)
    grid = [(cells + [""] * width)[:width] for cells in body]
    notes = _text([row for n, row in enumerate(sheet[:start]) if n not in captions])
    # Names stand beside "Wavelength", unless a line is headed as names or that line gives units.
    named = [n for n in captions if not all(map(_is_unit, grid[n]))]
    if captions != named or width == 1:
        notes += "\nin %" * any("%" in "".join(grid[n]) for n in captions)
    named = [n for n in named if not all(map(is_geometry, grid[n]))]
    if named and not any(key(header[n]).endswith("name") for n in named):
        titled = [n for n in named if _WAVELENGTH_TITLE.search(header[n])]
        header[(titled or named[-1:])[0]] = "sample"
    elif not named:
        for n in captions:
            header[n] = UNITS
    samples = [cells for cells in zip(*grid, strict=True) if _is_sample(cells, bands)]
    if not samples:
        raise InputError("there are no samples beside the wavelengths.")
    lines = [line for line, _ in sheet]
    return Table(header, samples, lines, True, notes, _instrument(notes))


def _is_sample(cells: Sequence[str], bands: list[int]) -> bool:
    """Not a spacer, and not a column of remarks."""
    values = (cells[n] for n in bands if not is_blank(cells[n]))
    if (first := next(values, None)) is None:
        return any(map(str.strip, cells))
    return any(re.search(r"[\d#]", value) for value in chain([first], values))
