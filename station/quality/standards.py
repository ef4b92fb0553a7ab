"""The colours that batches are judged against."""

import sqlite3
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, AwareDatetime, Field

from station.errors import InputError
from station.quality.database import folded, transaction
from station.quality.reading import Reading
from station.quality.record import Record, Typed
from station.quality.times import now
from station.quality.tolerance import Tolerance

# Rows are only ever added: a name's last row is in force, and an empty one removes it.
_IN_FORCE = (
    "FROM standards WHERE id IN (SELECT max(id) FROM standards GROUP BY key) AND record NOT NULL"
)
_INSERT = "INSERT INTO standards (key, record) VALUES (?, ?)"


def _named(name: str) -> str:
    if not name.strip():
        raise InputError("A standard needs a name.")
    return name.strip()


class Standard(Record):
    name: Annotated[Typed, AfterValidator(_named)]
    reading: Reading
    tolerance: Tolerance = Tolerance()
    created: AwareDatetime = Field(default_factory=now)
    operator: Typed = ""


class Standards:
    """Names match whatever their case. Replaced and removed standards stay on record."""

    def __init__(self, database_path: Path) -> None:
        self.path = database_path

    def add(self, standards: Iterable[Standard], replace: bool = False) -> None:
        """Add all of them or none."""
        added = set()
        with transaction(self.path, write=True) as database:
            for standard in standards:
                key = folded(standard.name)
                if key in added:
                    raise InputError(f"Two standards are named '{standard.name}': rename one.")
                if not replace and _record(database, key):
                    raise InputError(
                        f"There is a standard '{standard.name}' already: "
                        "choose another name, or replace it with --replace."
                    )
                added.add(key)
                database.execute(_INSERT, (key, standard.model_dump_json()))

    def __contains__(self, name: str) -> bool:
        with transaction(self.path) as database:
            return _record(database, folded(name)) is not None

    def get(self, name: str) -> Standard:
        with transaction(self.path) as database:
            return _get(database, name)

    def remove(self, name: str) -> None:
        with transaction(self.path, write=True) as database:
            database.execute(_INSERT, (folded(_get(database, name).name), None))

    def list(self) -> list[Standard]:
        with transaction(self.path) as database:
            rows = database.execute(f"SELECT record {_IN_FORCE} ORDER BY key").fetchall()
        return [Standard.from_stored(record) for (record,) in rows]


def _record(database: sqlite3.Connection, key: str) -> str | None:
    query = "SELECT record FROM standards WHERE key = ? ORDER BY id DESC LIMIT 1"
    row = database.execute(query, (key,)).fetchone()
    return row[0] if row else None


def _get(database: sqlite3.Connection, name: str) -> Standard:
    if record := _record(database, folded(name)):
        return Standard.from_stored(record)
    keys = [key for (key,) in database.execute(f"SELECT key {_IN_FORCE}")]
    advice = "`station standards list` shows the names."
    if near := get_close_matches(folded(name), keys, n=1):
        advice = f"did you mean '{_get(database, near[0]).name}'?"
    raise InputError(f"There is no standard '{name}': {advice}")
