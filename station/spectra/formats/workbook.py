"""The sheets of an .xlsx workbook."""

import io
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from station.errors import InputError
from station.spectra.formats.layout import Row
from station.spectra.formats.source import check_size

SIGNATURE = b"PK\x03\x04"


@contextmanager
def _reading() -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which hold no values
            yield
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, SyntaxError, OSError):
        raise InputError("it is not a sound .xlsx workbook; save it again, or as CSV.") from None


def sheets(data: bytes) -> Iterator[Iterator[Row]]:
    import openpyxl  # it parses with defusedxml, so entities are refused

    with _reading():
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_size(sum(member.file_size for member in archive.infolist()))
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    return (_rows(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible")


def _rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs state a wrong size
    with _reading():
        rows = [
            (line, ["" if cell is None else str(cell) for cell in cells])
            for line, cells in enumerate(sheet.iter_rows(values_only=True), 1)
            if cells
        ]
    width = max((len(cells) for _, cells in rows), default=0)
    # The title may say what the sheet holds, such as SCI.
    rows.insert(0, (0, [sheet.title]))
    return ((line, cells + [""] * (width - len(cells))) for line, cells in rows)
