"""A tray's lots, and their standards, from a list as people save one."""

import csv
from pathlib import Path
from typing import NamedTuple

from station.errors import InputError
from station.masks.pieces import MOST_PIECES
from station.spectra.formats.source import decode, naming
from station.text import folded

_MOST_BYTES = 1_000_000
_LOT_HEADINGS = {"lot", "lots", "lot id", "lot no", "lot number", "batch", "batch id", "roll"}
_STANDARD_HEADINGS = {"standard", "standards", "std", "shade"}


class LotList(NamedTuple):
    lots: list[str]
    standards: list[str]  # empty, or one for each lot; "" stands for the job's


def read_lot_list(path: Path | str, encoding: str | None = None) -> LotList:
    """A line for each piece: its lot, and then perhaps its standard. Headings are optional."""
    with naming(path := Path(path)):
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
        if len(data) > _MOST_BYTES or data.startswith(b"PK\3\4"):
            raise InputError("it is no list of lots: save one as text or CSV, a lot to a line.")
        return parse_lot_list(decode(data, encoding).text)


def parse_lot_list(text: str) -> LotList:
    lines = [line for line in text.splitlines(True) if not line.lower().startswith(("sep=", "```"))]
    separator = max("\t;,", key=lambda each: sum(each in line for line in lines))
    try:
        read = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        rows = [[" ".join(cell.split()) for cell in row] for row in read if "".join(row).strip()]
    except csv.Error:
        raise InputError("a quote is never closed, or has text after it.") from None
    named = [[folded(cell.replace("_", " ")).rstrip(".:#") for cell in row] for row in rows]
    # A title may stand above the headings.
    top = next((index for index, row in enumerate(named) if _LOT_HEADINGS.intersection(row)), 0)
    headings = named[top] if named else []
    lot, standard = (
        next((index for index, each in enumerate(headings) if each in known), None)
        for known in (_LOT_HEADINGS, _STANDARD_HEADINGS)
    )
    if lot is not None:
        rows = rows[top + 1 :]
    elif any("".join(row[2:]) for row in rows):
        raise InputError("it has more than two columns: head them 'lot' and 'standard'.")
    else:
        lot, standard = 0, 1
    if not 0 < len(rows) <= MOST_PIECES:
        raise InputError(f"it lists {len(rows)} lots, and a tray holds 1 to {MOST_PIECES}.")
    lots, standards = (
        [row[column] if column is not None and column < len(row) else "" for row in rows]
        for column in (lot, standard)
    )
    return LotList(lots, standards if any(standards) else [])
