"""A table's column of dates, as spreadsheets in any country save it."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from station.errors import InputError
from station.times import start_of

_CLOCKS = "", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"
_PLAIN = "%Y/%m/%d", "%d.%m.%Y", "%d.%m.%y", "%d-%b-%Y", "%d-%b-%y", "%d %b %Y", "%d %B %Y"
_NAMED_FIRST = "%b %d, %Y", "%B %d, %Y"
_DAY_FIRST = "%d/%m/%Y", "%d/%m/%y", "%d-%m-%Y"
_MONTH_FIRST = "%m/%d/%Y", "%m/%d/%y", "%m-%d-%Y"
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_SERIALS = 29_000, 73_000  # the years 1980 to 2099, in days from that


def dates_in(cells: Sequence[str]) -> dict[str, datetime]:
    """Those that can be read, by their text. The whole column says if the day or month is first."""
    found = {cell: time for cell in set(cells) if cell and (time := _unambiguous(cell))}
    rest = set(cells) - found.keys() - {""}
    by_day, by_month = (
        {cell: time for cell in rest if (time := _parsed(cell, forms))}
        for forms in (_DAY_FIRST, _MONTH_FIRST)
    )
    if by_day == by_month or by_month.keys() < by_day.keys():
        return found | by_day
    if by_day.keys() < by_month.keys():
        return found | by_month
    example = next(cell for cell in cells if by_day.get(cell) != by_month.get(cell))
    raise InputError(
        f"dates such as '{example}' may have the day or the month first; write them as 2026-03-31."
    )


def _unambiguous(cell: str) -> datetime | None:
    with suppress(ValueError):
        if _SERIALS[0] < (days := float(cell.replace(",", "."))) < _SERIALS[1]:
            return (_SPREADSHEET_EPOCH + timedelta(seconds=round(days * 86_400))).astimezone()
    with suppress(InputError):
        return start_of(cell)
    return _parsed(cell, (*_PLAIN, *_NAMED_FIRST))


def _parsed(cell: str, forms: Sequence[str]) -> datetime | None:
    # Python keeps only five forms compiled, so trying all of them on every cell would be slow.
    clocks = [each for each in _CLOCKS if each.count(":") == cell.count(":")]
    for form in (each for each in forms if set(each) & set("/.-,") <= set(cell)):
        for clock in clocks:
            with suppress(ValueError, OverflowError):
                return datetime.strptime(cell, form + clock).astimezone()
    return None
