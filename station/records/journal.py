"""The one way to store a record: an SQLite file of entries that are only ever added.

An entry is a kind, a key and a record. A key's last entry is in force, and one without a record
removes it. Each entry's hash covers the one before, so any later change shows.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from hashlib import sha256
from pathlib import Path

from pydantic import BaseModel

from station.errors import BusyError, InputError, StationError
from station.files import write_whole

FORMAT = 2
FILE_NAME = "records.sqlite"
_WAIT_SECONDS = 30
_PAGE = 200

_SCHEMA = """
CREATE TABLE IF NOT EXISTS entries (
    sequence INTEGER PRIMARY KEY, kind TEXT NOT NULL, key TEXT NOT NULL, record TEXT,
    hash TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS entries_by_key ON entries (kind, key, sequence);
CREATE INDEX IF NOT EXISTS entries_by_kind ON entries (kind, sequence);
-- What the log is searched by: a slim row for each measurement as it now stands.
CREATE TABLE IF NOT EXISTS measurements (
    id INTEGER PRIMARY KEY, entry INTEGER NOT NULL, time REAL NOT NULL, outcome TEXT,
    profile TEXT, standards TEXT NOT NULL, words TEXT NOT NULL, raw_files TEXT NOT NULL);
-- Unfinished work, which may be changed or dropped.
CREATE TABLE IF NOT EXISTS drafts (kind TEXT, key TEXT, record TEXT, PRIMARY KEY (kind, key));
""" + "".join(
    f"CREATE TRIGGER IF NOT EXISTS no_{name} BEFORE {event} "
    "BEGIN SELECT RAISE(ABORT, 'records are append-only'); END;"
    for name, event in {
        "update": "UPDATE ON entries",
        "delete": "DELETE ON entries",
        "replace": "INSERT ON entries WHEN NEW.sequence IN (SELECT sequence FROM entries)",
    }.items()
)


def chained(previous: str, kind: str, key: str, record: str | None) -> str:
    """An entry's hash."""
    return sha256("\0".join([previous, kind, key, record or ""]).encode()).hexdigest()


class Transaction:
    """The journal as it stood at one moment. What is added goes in whole or not at all."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.execute = connection.execute

    def head(self) -> tuple[int, str]:
        """The last entry's sequence number and hash."""
        query = "SELECT sequence, hash FROM entries ORDER BY sequence DESC LIMIT 1"
        return self.execute(query).fetchone() or (0, "")

    def append(self, kind: str, key: str, record: BaseModel | None) -> int:
        """Returns the new entry's sequence number."""
        last, previous = self.head()
        text = None if record is None else record.model_dump_json()
        entry = last + 1, kind, key, text, chained(previous, kind, key, text)
        self.execute("INSERT INTO entries VALUES (?, ?, ?, ?, ?)", entry)
        return last + 1

    def history(self, kind: str, key: str) -> list[str | None]:
        """Every record that this key has had, the oldest first."""
        query = "SELECT record FROM entries WHERE kind = ? AND key = ? ORDER BY sequence"
        return [record for (record,) in self.execute(query, (kind, key))]

    def latest(self, kind: str, key: str) -> str | None:
        return next(reversed(self.history(kind, key)), None)

    def in_force(self, kind: str) -> dict[str, str]:
        """The records by key, in the order of their keys."""
        query = "SELECT key, record, max(sequence) FROM entries WHERE kind = ? GROUP BY key"
        return {key: record for key, record, _ in self.execute(query, (kind,)) if record}


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path
        # Names the last entry, so that a journal that has lost its end cannot pass as whole.
        self.head_file = path.with_suffix(".head")

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[Transaction]:
        """On a connection of its own, so that any thread or process may call."""
        known = self.head_file.read_text(errors="replace") if self.head_file.exists() else ""
        if write:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        source = self.path if write or self.path.exists() else ":memory:"
        try:
            with closing(sqlite3.connect(source, _WAIT_SECONDS, isolation_level=None)) as database:
                database.execute("PRAGMA synchronous = EXTRA")
                self._prepare(database)
                database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                self._require_entry(entries := Transaction(database), known)
                yield entries
                sequence, hash = entries.head()
                database.execute("COMMIT")
        except sqlite3.DatabaseError as error:
            raise self._refusal(error) from error
        if write and (head := f"{sequence} {hash}") != known:
            with suppress(OSError):  # the entry is safe, and the next one will try again
                write_whole(self.head_file, head)

    def newest_first(self, query: str, *values: object) -> Iterator[tuple[int, str]]:
        """The rows of a query for a `number` and a record, read as they are asked for.

        Page by page, so that a long export never keeps a measurement waiting.
        """
        paged = f"SELECT * FROM ({query}) WHERE number < ? ORDER BY number DESC LIMIT {_PAGE}"
        before = 2**63 - 1
        while True:
            with self.transaction() as entries:
                rows = entries.execute(paged, [*values, before]).fetchall()
            yield from rows
            if len(rows) < _PAGE:
                return
            before = rows[-1][0]

    def drafts(self, kind: str) -> dict[str, str]:
        with self.transaction() as entries:
            return dict(entries.execute("SELECT key, record FROM drafts WHERE kind = ?", (kind,)))

    def set_draft(self, kind: str, key: str, record: BaseModel | None) -> None:
        with self.transaction(write=True) as entries:
            entries.execute("DELETE FROM drafts WHERE kind = ? AND key = ?", (kind, key))
            if record is not None:
                draft = kind, key, record.model_dump_json()
                entries.execute("INSERT INTO drafts VALUES (?, ?, ?)", draft)

    def _prepare(self, database: sqlite3.Connection) -> None:
        (found,) = database.execute("PRAGMA user_version").fetchone()
        if found > FORMAT:
            raise InputError(
                f"{self.path} has format {found}, which is newer than this release reads: "
                "upgrade spectral-station."
            )
        if not found:
            script = f"BEGIN IMMEDIATE; {_SCHEMA} PRAGMA user_version = {FORMAT}; COMMIT;"
            database.executescript(script)

    def _require_entry(self, entries: Transaction, known: str) -> None:
        sequence, _, hash = known.partition(" ")
        query = "SELECT 1 FROM entries WHERE sequence = ? AND hash = ?"
        if hash and not entries.execute(query, (sequence, hash)).fetchone():
            raise InputError(
                f"{self.path} has lost records, or has been replaced: restore it from a backup, "
                f"or delete {self.head_file} to go on with what is left."
            )

    def _refusal(self, error: sqlite3.DatabaseError) -> StationError:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_BUSY:
            return BusyError(f"Another program is holding {self.path}: close it and retry.")
        damaged = code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
        advice = "restore it from a backup" if damaged else "check its disk's space and permissions"
        return InputError(f"{self.path} cannot be used ({error}): {advice}.")
