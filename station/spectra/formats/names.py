"""Which columns of a table name its samples."""

import re
from typing import TYPE_CHECKING

from station.spectra.formats.conditions import is_geometry
from station.spectra.formats.file_fields import our_key
from station.spectra.formats.numbers import is_blank, number

if TYPE_CHECKING:
    from station.spectra.formats.table import Table

# Headings without case, spaces or punctuation, in order of preference.
_HEADINGS = (
    r"(sample|data|patch|(user)?colou?r|shade|object|batch|trial|specimen)?name"
    r"|(样品|试样|数据|颜色|樣品|試樣|數據|顏色)?(名称|名稱|名)|色名|名前|(データ|サンプル|試料)名"
    r"|이름|시료명|데이터명|nom|nombre|nome|naam|nazwa|ad[ıi]?|isim|название|наименование|имя",
    r"sampleloc",
    r"originalcolou?rname",
    r"sample|patch|label|specimen|swatch|shade|colou?r(way)?|probe|muster|bezeichnung|farbe"
    r"|échantillon|muestra|campione|numune|renk|образец|样品|试样|樣品",
    r"(sample|patch)?id",
)
_NOT_THE_SAMPLE = (
    "file|user|operator|illum|instrument|device|library|collection|customer|company|project|job"
    "|target|station"
)
_LAST_RESORTS = ("position|location", f"(?!{_NOT_THE_SAMPLE}).*name.*")
_NEVER = re.compile(
    rf"({_NOT_THE_SAMPLE}|date|time|model|note|comment|remark|geometry|observer|condition|uv"
    r"|origin|scale|batchof|tolerance|units).*|standard"
)
_CODES = re.compile(r"(lot|batch|shade|colou?r|sample|article|style)(no|nr|number|code)?|code")
_CHANNEL = re.compile(r"(.*[._ ])?[rgb]|[xy]", re.IGNORECASE)
_DATE = re.compile(r"\d{1,4}([-/.])\w{1,3}\1\d{2,4}([ T].*)?|\d\d?:\d\d(:\d\d)?( ?[AP]M)?")
_ROWS_LOOKED_AT = 200


def name_columns(table: "Table") -> list[int]:
    """In order of preference, since a row may leave one of them empty."""
    if named := [column for pattern in _HEADINGS for column in table.find(pattern)]:
        return list(dict.fromkeys(named))
    if named := [column for pattern in _LAST_RESORTS for column in table.find(pattern)]:
        return named[:1]
    others = [
        column
        for column in table.other_columns
        if not (_CHANNEL.fullmatch(table.header[column].strip()) or our_key(table.header[column]))
    ]
    likely = (column for column in others if _holds_names(table, column))
    if (column := next(likely, None)) is not None:
        return [column]
    # Dates or row numbers are better than nothing, but a result is no name.
    is_result = any(
        re.fullmatch(r"-?\d*[.,]\d+", row[0].strip()) for row in table.rows[:_ROWS_LOOKED_AT]
    )
    return [0] if others[:1] == [0] and not (table.transposed or is_result) else []


def _holds_names(table: "Table", column: int) -> bool:
    """Whether its cells tell the samples apart, and are not dates, row numbers or results."""
    cells = [row[column].strip() for row in table.rows[:_ROWS_LOOKED_AT]]
    filled = [cell for cell in cells if not is_blank(cell)]
    if not filled or _NEVER.fullmatch(table.keys[column]):
        return False
    if all(_DATE.fullmatch(cell) or is_geometry(cell) for cell in filled):
        return False
    distinct = list(dict.fromkeys(filled))
    if column and len(distinct) == 1 and len(cells) > 1 and not _read_in_pairs(table):
        return False
    if not all(number(cell) > -1e30 for cell in filled):
        return True
    counts_rows = distinct == [str(n + 1) for n in range(len(distinct))]
    return bool(_CODES.fullmatch(table.keys[column])) or (
        column == 0 and all(map(str.isdigit, filled)) and not counts_rows
    )


def _read_in_pairs(table: "Table") -> bool:
    return len(table.rows) == 2 and any(map(is_geometry, table.rows[0]))
