"""CSV, with any usual separator."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from station.errors import InputError
from station.spectra.formats.layout import Row
from station.spectra.formats.scale import from_values, on_other_scale, visible
from station.spectra.formats.source import LineError
from station.spectra.formats.table_details import details
from station.spectra.spectrum import Spectrum
from station.spectra.types import Array

# What a spreadsheet would run, behind any apostrophes. A lone sign or a plain number is harmless.
_FORMULA = re.compile(r"'*\s*(?:[=@]|[+-](?![\d.]*\Z))")


def sheets(text: str) -> Iterator[Iterator[Row]]:
    """The cells under each possible separator. The comma comes late: it may be a decimal mark."""
    return (_rows(text, separator) for separator in "\t;,| " if separator in text)


def _rows(text: str, separator: str) -> Iterator[Row]:
    lines = (line[0] for line in re.finditer(r".*\n|.+", text))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if "'" in "".join(cells):
                cells = [c[1:] if c[:1] == "'" and _FORMULA.match(c) else c for c in cells]
            yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        if line > 1:  # a first line that is one huge cell has another separator
            raise LineError(line, "a cell never ends; look for an open quote.") from None


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """CSV in which text stays text: an apostrophe goes before what a spreadsheet would run."""
    out = io.StringIO()
    csv.writer(out).writerows(
        [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
        for row in rows
    )
    return out.getvalue()


def write(spectra: Sequence[Spectrum]) -> str:
    wavelengths, values = _on_one_grid(spectra)
    extra = details(spectra)
    seen = values[:, visible(wavelengths)]
    plain = from_values(seen, fractions_expected=True) == "fraction"
    if not plain or on_other_scale(seen, "fraction").any():
        extra["scale"] = ["fraction"] * len(spectra)
    cells = values.round(8).astype(object)
    cells[np.isnan(values)] = None
    rows = zip(spectra, cells.tolist(), *extra.values(), strict=True)
    header = ["name", *(f"{nm:g}" for nm in wavelengths), *extra]
    return csv_text([header, *([s.name, *row, *more] for s, row, *more in rows)])


def _on_one_grid(spectra: Sequence[Spectrum]) -> tuple[Array, Array]:
    """Every wavelength that any spectrum has, with NaN beyond a spectrum's own range."""
    union = np.unique(np.concatenate([s.wavelengths for s in spectra]))
    values = np.array([np.interp(union, s.wavelengths, s.values, np.nan, np.nan) for s in spectra])
    for short in np.flatnonzero(np.isnan(values[:, visible(union)]).any(axis=1)).tolist():
        raise InputError(
            f"'{spectra[short].name}' covers less of 400 to 700 nm than the others, "
            "which would leave holes in a table; write .cxf, .qtx or .txt instead."
        )
    return union, values
