"""How much room the home has, and how long it will last."""

import shutil
from contextlib import suppress
from dataclasses import dataclass

from station.config.limits import FIXED
from station.errors import InputError
from station.records.journal import Journal
from station.records.raw_files import DAY, RawArchive, ages_in_use
from station.times import now

_RECENT_DAYS, _RECENT_MEASUREMENTS = 28, 500


@dataclass(frozen=True)
class DiskSpace:
    free_bytes: int
    total_bytes: int
    days_left: int | None  # at the recent rate; None where the home is not growing to fill it

    @property
    def low(self) -> bool:
        soon = self.days_left is not None and self.days_left < FIXED.low_disk_days
        return soon or self.free_bytes < FIXED.low_disk_bytes

    def __str__(self) -> str:
        free = f"{size_text(self.free_bytes)} free"
        if (days := self.days_left) is None:
            return free
        if days < 2 or days > 1000:
            return f"{free}, enough for {'years' if days > 1000 else 'a day at most'}"
        return f"{free}, enough for about {days} days"

    @property
    def warning(self) -> str | None:
        advice = "make room, or set keep_raw_days in the settings"
        return f"The disk is filling up, with {self}: {advice}." if self.low else None


def size_text(size: int) -> str:
    """A number of bytes, in MB or GB."""
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


def disk_space(journal: Journal, archive: RawArchive, keep_days: float | None) -> DiskSpace:
    """Raw files are all that counts, since one outweighs a thousand records."""
    usage = shutil.disk_usage(next(each for each in archive.folder.parents if each.exists()))
    room, days = max(usage.free - FIXED.disk_reserve, 0), None
    with suppress(InputError):  # damaged records give no rate
        rate, age, in_use = _growth(journal, archive)
        # With `keep_days`, the files stop growing once the oldest are let go.
        if rate and (keep_days is None or rate * (keep_days / in_use - age) > room):
            days = int(room / rate)
    return DiskSpace(usage.free, usage.total, days)


def _growth(journal: Journal, archive: RawArchive) -> tuple[float, float, float]:
    """Bytes a day of late, the days since the first measurement, and the share of days in use."""
    today = now().timestamp()
    with journal.transaction() as entries:
        first = entries.execute("SELECT time FROM measurements ORDER BY id LIMIT 1").fetchone()
        query = "SELECT time, raw_files FROM measurements WHERE raw_files != '' ORDER BY id DESC"
        rows = entries.execute(f"{query} LIMIT {_RECENT_MEASUREMENTS}").fetchall()
    rows = [row for row in rows if row[0] > today - _RECENT_DAYS * DAY]
    if not rows:
        return 0, 0, 1
    age = (today - first[0]) / DAY
    days = (today - min(time for time, _ in rows)) / DAY
    if len(rows) < _RECENT_MEASUREMENTS:
        days = min(age, _RECENT_DAYS)
    sizes, digests = [], {digest for _, each in rows for digest in each.split()}
    for digest in digests:
        with suppress(OSError):
            sizes.append(archive.path(digest).stat().st_size)
    # Those that have been let go were as large as the rest.
    added = sum(sizes) / len(sizes) * len(digests) if sizes else 0
    *_, in_use = ages_in_use((time for time, _ in rows), today)
    return added / max(days, 1), age, max(in_use, 1) / max(days, 1)
