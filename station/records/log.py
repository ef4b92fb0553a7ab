"""The log of every measurement."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from itertools import islice
from typing import TypedDict, Unpack

from station.errors import InputError, Step
from station.records.journal import Journal, Transaction
from station.records.measurement import Amendment, Measurement, Region
from station.text import folded

VOID = "void"
_KIND = "measurement"
_SELECT = "SELECT id AS number, record FROM measurements CROSS JOIN entries ON sequence = entry"


class LogFilter(TypedDict, total=False):
    """What a search asks for. A measurement must meet all that is given."""

    text: str | None  # words, each in a lot, sample, operator, standard, profile or override
    standard: str | None
    outcome: str | None  # of any of its lots, or "void"
    raw_file: str | None  # its SHA-256
    since: datetime | None
    until: datetime | None  # not included


class Log:
    def __init__(self, journal: Journal, simulated: bool = False) -> None:
        self._journal, self._simulated = journal, simulated

    def append(self, measurement: Measurement) -> Measurement:
        """The measurement with its id, once it is safely on disk."""
        return self.extend([measurement])[0]

    def extend(self, measurements: Iterable[Measurement]) -> list[Measurement]:
        """Append all of them or none."""
        with self._journal.transaction(write=True) as entries:
            (last,) = entries.execute("SELECT ifnull(max(id), 0) FROM measurements").fetchone()
            logged = [
                m.model_copy(update={"id": id, "simulated": self._simulated})
                for id, m in enumerate(measurements, last + 1)
            ]
            for measurement in logged:
                enter_measurement(entries, measurement)
        return logged

    def get(self, id: int) -> Measurement:
        with self._journal.transaction() as entries:
            if record := entries.latest(_KIND, str(id)):
                return Measurement.from_stored(record)
        raise InputError(f"There is no measurement {id}: ", Step.LIST_MEASUREMENTS, ".")

    def latest(self) -> Measurement:
        for measurement in self.matching():
            return measurement
        raise InputError("The log is empty: ", Step.MEASURE, " first.")

    def amend(
        self, id: int, amendment: Amendment, change: Callable[[Measurement], Measurement]
    ) -> Measurement:
        """Append the measurement as `change` leaves it. Lists then show that state."""
        self.get(id)  # for its refusal
        with self._journal.transaction(write=True) as entries:
            old = Measurement.from_stored(entries.latest(_KIND, str(id)) or "")
            new = change(old).changed(id=id, time=old.time, amendments=(*old.amendments, amendment))
            enter_measurement(entries, new)
        return new

    def history(self, id: int) -> list[Measurement]:
        """Each state that it has had, the first as it was logged."""
        with self._journal.transaction() as entries:
            return [Measurement.from_stored(each or "") for each in entries.history(_KIND, str(id))]

    def search(self, *, limit: int | None = None, **wanted: Unpack[LogFilter]) -> list[Measurement]:
        return list(islice(self.matching(**wanted), limit))

    def matching(self, **wanted: Unpack[LogFilter]) -> Iterator[Measurement]:
        """Newest first, read as they are asked for."""
        return map(Measurement.from_stored, self.stored(**wanted))

    def stored(self, **wanted: Unpack[LogFilter]) -> Iterator[str]:
        """As `matching`, but each as the JSON that it is stored in."""
        standard, since, until = wanted.get("standard"), wanted.get("since"), wanted.get("until")
        tests: list[tuple[str, object]] = [
            ("instr(standards, ?)", _lines([standard]) if standard else None),
            ("instr(outcome, ?)", wanted.get("outcome")),
            ("instr(raw_files, ?)", wanted.get("raw_file")),
            ("time >= ?", since and since.timestamp()),
            ("time < ?", until and until.timestamp()),
            *(("instr(words, ?)", word) for word in folded(wanted.get("text") or "").split()),
        ]
        tests = [(sql, value) for sql, value in tests if value is not None]
        query = f"{_SELECT} WHERE 1" + "".join(f" AND {sql}" for sql, _ in tests)
        for _, record in self._journal.newest_first(query, *(value for _, value in tests)):
            yield record

    def every_state(self) -> Iterator[Measurement]:
        """Each measurement in each state that it has had, newest first."""
        query = "SELECT sequence AS number, record FROM entries WHERE kind = ?"
        return (Measurement.from_stored(r) for _, r in self._journal.newest_first(query, _KIND))

    def count_by_standard(self) -> Counter[str]:
        """How many measurements each standard has, by its folded name. Void ones do not count."""
        query = "SELECT standards, count(*) FROM measurements WHERE outcome != ? GROUP BY standards"
        counts = Counter[str]()
        with self._journal.transaction() as entries:
            for names, count in entries.execute(query, (VOID,)):
                counts.update(dict.fromkeys(filter(None, names.split("\n")), count))
        return counts

    def profiles_used(self) -> set[str]:
        query = "SELECT DISTINCT profile FROM measurements WHERE profile NOT NULL"
        with self._journal.transaction() as entries:
            return {profile for (profile,) in entries.execute(query)}

    def raw_uses(self) -> list[tuple[float, list[str]]]:
        """Each Unix time at which raw files were used, and their hashes. The last logged first."""
        query = "SELECT time, raw_files FROM measurements WHERE raw_files != '' ORDER BY id DESC"
        with self._journal.transaction() as entries:
            return [(time, digests.split()) for time, digests in entries.execute(query)]

    def raw_last_used(self) -> dict[str, float]:
        """For each raw file's hash, the Unix time of the last measurement made from it."""
        return {digest: time for time, digests in sorted(self.raw_uses()) for digest in digests}


def by_lot(measurement: Measurement) -> list[Measurement]:
    """A tray's pieces apart, each with its own outcome. The colours of one print stay together."""
    if len(measurement.regions) == 1:
        return [measurement]
    parts = defaultdict[str, list[Region]](list)
    for region in measurement.regions:
        parts[folded(region.lot)].append(region)
    return [measurement.model_copy(update={"regions": tuple(each)}) for each in parts.values()]


def state_of(measurement: Measurement) -> str | None:
    """Its outcome, unless it is void."""
    return VOID if measurement.void else measurement.outcome


def enter_measurement(entries: Transaction, m: Measurement) -> None:
    """Store it under its own id, and index it."""
    standards = [standard.name for standard in m.standards]
    words = _lines([m.lot, m.sample, m.operator, *standards, m.profile, m.override])
    entry = entries.append(_KIND, str(m.id), m)
    outcomes = " ".join(dict.fromkeys(filter(None, map(state_of, by_lot(m))))) or None
    row = m.id, entry, m.time.timestamp(), outcomes, m.profile, _lines(standards), words
    query = "REPLACE INTO measurements VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
    entries.execute(query, (*row, " ".join(m.raw_hashes)))


def _lines(texts: Iterable[str | None]) -> str:
    """Each between two line ends, so that a search can ask for a whole one."""
    return "\n".join(["", *(folded(text) for text in texts if text), ""])
