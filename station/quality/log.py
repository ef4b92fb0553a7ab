"""The append-only log of every measurement."""

from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import TypedDict, Unpack, get_args

from pydantic import AwareDatetime, Field

from station.errors import InputError
from station.quality.database import folded, transaction
from station.quality.fastness import Grade
from station.quality.reading import Reading
from station.quality.record import Record, Typed
from station.quality.standards import Standard
from station.quality.times import now
from station.quality.verdict import Outcome, Verdict

_LAST_ID = 2**63 - 1
_PAGE = 200


class RegionResult(Record):
    label: Typed
    box: tuple[int, int, int, int] | None = None  # x, y, width, height
    area_fraction: float | None = None
    reading: Reading
    verdict: Verdict | None = None

    @property
    def title(self) -> str:
        share = f", {100 * self.area_fraction:.0f} % of the area" if self.area_fraction else ""
        return self.label + share


class Measurement(Record):
    id: int | None = None  # given by the log
    time: AwareDatetime = Field(default_factory=now)
    operator: Typed = ""
    lot: Typed = ""
    sample: Typed = ""
    standard: Standard | None = None  # as it was at the time
    profile: str | None = None
    raw_hashes: tuple[str, ...] = ()
    override: Typed | None = None  # the reason for judging on an expired or failed calibration
    regions: tuple[RegionResult, ...] = Field(min_length=1)
    notes: tuple[Typed, ...] = ()
    grades: dict[str, Grade] = Field(default_factory=dict)  # "change", "staining"

    @property
    def worst(self) -> Verdict | None:
        verdicts = [region.verdict for region in self.regions if region.verdict]
        rank = get_args(Outcome).index
        return max(verdicts, key=lambda v: (rank(v.outcome), v.delta_e), default=None)

    @property
    def outcome(self) -> Outcome | None:
        return worst.outcome if (worst := self.worst) else None

    @property
    def lamps(self) -> tuple[str, ...]:
        return self.regions[0].reading.lamps

    @property
    def observer(self) -> int:
        """The observer to show its colours for."""
        return self.standard.tolerance.observer if self.standard else 10

    @property
    def facts(self) -> dict[str, str]:
        """What heads a report, leaving out whatever is not known."""
        reading = self.regions[0].reading
        facts = {
            "Lot": self.lot,
            "Sample": self.sample,
            "Standard": self.standard.name if self.standard else "",
            "Tolerance": str(self.standard.tolerance) if self.standard else "",
            "Operator": self.operator,
            "Station": reading.station,
            "Profile": self.profile,
            "Lamps": ", ".join(self.lamps),
            "Geometry": reading.geometry,
            "Material": reading.material,
            "Override": self.override,
        }
        return {name: value for name, value in facts.items() if value}

    @property
    def all_notes(self) -> list[str]:
        """Its own notes and those of its verdicts, each once."""
        of_verdicts = [note for r in self.regions if r.verdict for note in r.verdict.notes]
        return list(dict.fromkeys([*self.notes, *of_verdicts]))


class Query(TypedDict, total=False):
    text: str | None  # words, each in the lot, sample, operator, standard, profile or override
    standard: str | None
    outcome: str | None
    since: datetime | None
    until: datetime | None  # not included


class Log:
    def __init__(self, database_path: Path) -> None:
        self.path = database_path

    def append(self, measurement: Measurement) -> Measurement:
        """The measurement with its id, once it is safely on disk."""
        return self.extend([measurement])[0]

    def extend(self, measurements: list[Measurement]) -> list[Measurement]:
        """Append all of them or none."""
        logged = []
        with transaction(self.path, write=True) as database:
            for m in measurements:
                standard = folded(m.standard.name) if m.standard else None
                texts = [m.lot, m.sample, m.operator, standard, m.profile, m.override]
                words = "\n".join(folded(text) for text in texts if text)
                id = database.execute(
                    "INSERT INTO measurements VALUES (NULL, ?, ?, ?, ?, ?)",
                    (m.time.timestamp(), standard, m.outcome, m.profile, words),
                ).lastrowid
                logged.append(m.model_copy(update={"id": id}))
                record = logged[-1].model_dump_json()
                database.execute("INSERT INTO records VALUES (?, ?)", (id, record))
                raws = [(id, sha256) for sha256 in m.raw_hashes]
                database.executemany("INSERT INTO raw_files VALUES (NULL, ?, ?)", raws)
        return logged

    def get(self, id: int) -> Measurement:
        with transaction(self.path) as database:
            # As text, since a typed number can be too large for SQLite.
            query = "SELECT record FROM records WHERE id = ?"
            row = database.execute(query, (str(id),)).fetchone()
        if not row:
            raise InputError(f"There is no measurement {id}: `station log list` shows the ids.")
        return Measurement.from_stored(row[0])

    def search(self, *, limit: int | None = None, **query: Unpack[Query]) -> list[Measurement]:
        return list(islice(self.matching(**query), limit))

    def matching(self, **query: Unpack[Query]) -> Iterator[Measurement]:
        """Newest first, read as they are asked for."""
        standard, since, until = query.get("standard"), query.get("since"), query.get("until")
        tests: list[tuple[str, object]] = [
            ("standard = ?", folded(standard) if standard else None),
            ("outcome = ?", query.get("outcome")),
            ("time >= ?", since and since.timestamp()),
            ("time < ?", until and until.timestamp()),
            *(("instr(words, ?)", word) for word in folded(query.get("text") or "").split()),
        ]
        tests = [(sql, value) for sql, value in tests if value is not None]
        select = (
            "SELECT id, record FROM measurements CROSS JOIN records USING (id) WHERE id < ?"
            + "".join(f" AND {sql}" for sql, _ in tests)
            + f" ORDER BY id DESC LIMIT {_PAGE}"
        )
        before = _LAST_ID
        # Page by page, so that a long export never keeps a measurement waiting.
        while True:
            with transaction(self.path) as database:
                rows = database.execute(select, [before, *(value for _, value in tests)]).fetchall()
            yield from (Measurement.from_stored(record) for _, record in rows)
            if len(rows) < _PAGE:
                return
            before = rows[-1][0]

    def profiles_used(self) -> set[str]:
        query = "SELECT DISTINCT profile FROM measurements WHERE profile NOT NULL"
        with transaction(self.path) as database:
            return {profile for (profile,) in database.execute(query)}

    def raw_last_used(self) -> dict[str, float]:
        """For each raw file's hash, the Unix time of the last measurement made from it."""
        query = (
            "SELECT sha256, max(time) FROM raw_files "
            "JOIN measurements ON measurements.id = measurement GROUP BY sha256"
        )
        with transaction(self.path) as database:
            return dict(database.execute(query))
