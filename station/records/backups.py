"""A whole home as one zip file, with a list of every member's SHA-256."""

import json
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import IO

from profiles.store import Store
from station.config.home import HEAD, REPLACED, Home
from station.config.limits import FIXED
from station.errors import InputError, Step
from station.files import require_room, scratch_beside, staged
from station.records.journal import FILE_NAME, Journal
from station.times import now

FORMAT = 1
_CONTENTS = "backup.json"
_CONTENTS_BYTES = 1 << 29  # enough to list millions of raw files
_CHUNK = 1 << 20
_LEFT_OUT = "cache", "station.lock", "damage.json", _CONTENTS
_JOURNAL = FILE_NAME, f"{FILE_NAME}-journal", HEAD
OnProgress = Callable[[str, int, int], None]  # the stage, the bytes done, and the bytes in all


def write_backup(home: Home, target: Path, progress: OnProgress) -> int:
    """Returns the number of files. Others may go on measuring meanwhile.

    The records go first. Whatever they name was stored before them, and so is there to follow.
    """
    total = sum(path.stat().st_size for path in _files(home.root) if path.exists())
    require_room(target, total + FIXED.disk_reserve)
    hashes, done = dict[str, str](), 0

    def add(path: Path, source: Path | None = None) -> None:
        nonlocal done
        if (name := path.relative_to(home.root).as_posix()) in hashes:
            return
        member = zipfile.ZipInfo.from_file(source or path, name, strict_timestamps=False)
        if path.suffix not in (".raw", ".npz"):  # those hardly shrink
            member.compress_type = zipfile.ZIP_DEFLATED
        with (source or path).open("rb") as file, archive.open(member, "w") as packed:
            hashes[name] = _copy(file, packed)
        progress("Backing up", done := done + member.file_size, max(total, done))

    with staged(target) as stage, zipfile.ZipFile(stage, "w") as archive:
        for journal in (Journal(home.records(each) / FILE_NAME) for each in (False, True)):
            if journal.head_file.exists():
                add(journal.head_file)
            if journal.path.exists():
                try:
                    with _copy_of(journal, target) as copy:
                        add(journal.path, copy)
                except InputError as error:
                    if Step.RESTORE not in error.remedies:
                        raise
                    # It no longer opens. Its bytes may yet be mended, so they go as they are.
                    for path in journal.path.parent.glob(f"{FILE_NAME}*"):
                        add(path)
        if home.profiles.exists():
            with Store(home.profiles).locked():
                for path in _files(home.root, home.profiles):
                    add(path)
        for path in _files(home.root):
            is_journal = path.name in _JOURNAL and path.parent in map(home.records, (False, True))
            if not (path.is_relative_to(home.profiles) or is_journal):
                with suppress(FileNotFoundError):  # pruned just now
                    add(path)
        contents = {"format": FORMAT, "made": now().isoformat(), "files": hashes}
        archive.writestr(_CONTENTS, json.dumps(contents), zipfile.ZIP_DEFLATED)
    return len(hashes)


def unpack_backup(source: Path, folder: Path, progress: OnProgress) -> int:
    """Into a new folder, checking every byte. Returns the number of files."""
    if not zipfile.is_zipfile(source):
        source.open("rb").close()  # for its refusal
        raise InputError(f"{source} is not a backup of a station, or was cut short.")
    try:
        with zipfile.ZipFile(source) as archive:
            hashes = _contents(archive, source)
            total, done = sum(archive.getinfo(name).file_size for name in hashes), 0
            require_room(folder, total + FIXED.disk_reserve)
            folder.mkdir()
            for name, digest in hashes.items():
                (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
                with archive.open(name) as packed, path.open("xb") as file:
                    if _copy(packed, file) != digest:
                        raise ValueError(f"{name} has changed")
                    file.flush()
                    os.fsync(file.fileno())
                progress("Checking the backup", done := done + path.stat().st_size, total)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError) as error:
        raise InputError(f"{source} is damaged ({error}): use another backup.") from error
    return len(hashes)


def _contents(archive: zipfile.ZipFile, source: Path) -> Mapping[str, str]:
    if _CONTENTS not in archive.namelist():
        raise InputError(f"{source} is not a backup of a station.")
    with archive.open(_CONTENTS) as file:
        contents = json.loads(file.read(_CONTENTS_BYTES))
    match contents:
        case {"format": int(found)} if found > FORMAT:
            raise InputError(f"{source} is of a newer release: upgrade spectral-station.")
        case {"files": dict(hashes)}:
            for path in map(PurePosixPath, hashes):
                if path.is_absolute() or not path.parts or any(map(_is_hidden, path.parts)):
                    raise ValueError(f"it names {path}, which has no place in a home")
                if path.parts[0] in _LEFT_OUT:
                    raise ValueError(f"it names {path}, which no backup holds")
            return hashes
    raise ValueError("it has no list of its files")


def _files(root: Path, folder: Path | None = None) -> Iterator[Path]:
    """By what is left out, so that whatever a later release adds to a home is backed up too."""
    for path in sorted((folder or root).glob("[!.]*")):
        if path.parent == root and (path.name in _LEFT_OUT or path.name.startswith(REPLACED)):
            continue
        if path.is_dir():
            if not root.resolve().is_relative_to(path.resolve()):  # a link back would never end
                yield from _files(root, path)
        elif path.is_file() and not _is_backup(path):
            yield path


def _is_hidden(name: str) -> bool:
    return name.startswith(".")


def _is_backup(path: Path) -> bool:
    if path.suffix in (".raw", ".npz", ".pruned") or path.name in _JOURNAL:
        return False
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return _CONTENTS in archive.namelist()
    return False


@contextmanager
def _copy_of(journal: Journal, beside: Path) -> Iterator[Path]:
    copy = scratch_beside(beside)
    try:
        journal.copy_to(copy)
        yield copy
    finally:
        copy.unlink(missing_ok=True)


def _copy(source: IO[bytes], target: IO[bytes]) -> str:
    digest = sha256()
    while chunk := source.read(_CHUNK):
        digest.update(chunk)
        target.write(chunk)
    return digest.hexdigest()
