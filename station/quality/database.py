"""The SQLite file that holds the standards and the measurement log."""

import sqlite3
import unicodedata
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from station.errors import BusyError, InputError
from station.quality.record import storable

SCHEMA_VERSION = 1
_WAIT_SECONDS = 30

# A measurement's bulk lies in `records`, so that a search scans only the slim `measurements`.
_TABLES = """
CREATE TABLE IF NOT EXISTS standards (
    id INTEGER PRIMARY KEY, key TEXT NOT NULL, record TEXT);
CREATE INDEX IF NOT EXISTS standards_by_key ON standards (key, id);
CREATE TABLE IF NOT EXISTS measurements (
    id INTEGER PRIMARY KEY, time REAL NOT NULL, standard TEXT, outcome TEXT, profile TEXT,
    words TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS records (
    id INTEGER PRIMARY KEY REFERENCES measurements, record TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS raw_files (
    id INTEGER PRIMARY KEY, measurement INTEGER NOT NULL REFERENCES measurements,
    sha256 TEXT NOT NULL);
"""
_GUARDS = "".join(
    f"CREATE TRIGGER IF NOT EXISTS {table}_no_{name} BEFORE {event} "
    "BEGIN SELECT RAISE(ABORT, 'records are append-only'); END;"
    for table in ("standards", "measurements", "records", "raw_files")
    for name, event in {
        "update": f"UPDATE ON {table}",
        "delete": f"DELETE ON {table}",
        "replace": f"INSERT ON {table} WHEN EXISTS (SELECT 1 FROM {table} WHERE id = NEW.id)",
    }.items()
)


def folded(text: str) -> str:
    """Text as it is matched: whatever its case, its spacing or the encoding of its accents."""
    return " ".join(unicodedata.normalize("NFC", storable(text).casefold()).split())


@contextmanager
def transaction(path: Path, *, write: bool = False) -> Iterator[sqlite3.Connection]:
    """One transaction on a connection of its own, so that any thread or process may call."""
    if write:
        path.parent.mkdir(parents=True, exist_ok=True)
    source = path if write or path.exists() else ":memory:"
    try:
        with closing(sqlite3.connect(source, _WAIT_SECONDS, isolation_level=None)) as database:
            database.execute("PRAGMA synchronous = EXTRA")
            _prepare(database, path)
            database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield database
            database.execute("COMMIT")
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_BUSY:
            raise BusyError(f"Another program is holding {path}: close it and retry.") from error
        damaged = code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
        advice = "restore it from a backup" if damaged else "check its disk's space and permissions"
        raise InputError(f"{path} cannot be used ({error}): {advice}.") from error


def _prepare(database: sqlite3.Connection, path: Path) -> None:
    (found,) = database.execute("PRAGMA user_version").fetchone()
    if found > SCHEMA_VERSION:
        raise InputError(
            f"{path} has format {found}, which is newer than this release reads: "
            "upgrade spectral-station."
        )
    if not found:
        database.executescript(
            f"BEGIN IMMEDIATE; {_TABLES} {_GUARDS} PRAGMA user_version = {SCHEMA_VERSION}; COMMIT;"
        )
