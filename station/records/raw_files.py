"""The raw files behind logged measurements, each kept once under its SHA-256."""

import re
import shutil
from collections.abc import Mapping, Sequence
from datetime import datetime
from hashlib import sha256
from pathlib import Path

from station.config.limits import FIXED
from station.errors import DISK_FULL, InputError
from station.files import write_whole

_HASH = re.compile("[0-9a-f]{64}")
# Ends the empty file that stands for one let go on purpose. It needs no room on a full disk.
_LET_GO = ".pruned"


class RawArchive:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def keep(self, data: bytes) -> str:
        digest = sha256(data).hexdigest()
        path = self.path(digest)
        if not path.exists() or path.read_bytes() != data:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, data)
        path.with_suffix(_LET_GO).unlink(missing_ok=True)
        return digest

    def keep_if_room(self, files: Sequence[bytes]) -> bool:
        """Whether they were kept. They are not if that would leave too little for the records."""
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        if shutil.disk_usage(self.folder.parent).free < sum(map(len, files)) + FIXED.disk_reserve:
            return False
        try:
            for data in files:
                self.keep(data)
        except OSError as error:
            if error.errno not in DISK_FULL:
                raise
            return False
        return True

    def path(self, digest: str) -> Path:
        """Where the file lies, unless it has been pruned."""
        if not _HASH.fullmatch(digest):
            raise InputError(f"'{digest}' is not the SHA-256 of a raw file.")
        return self.folder / digest[:2] / f"{digest}.raw"

    def holds_any(self) -> bool:
        return any(self.folder.glob("[0-9a-f][0-9a-f]/[0-9a-f]*"))

    def was_let_go(self, digest: str) -> bool:
        return self.path(digest).with_suffix(_LET_GO).exists()

    def let_go(self, path: Path) -> None:
        """Remove a file so that it does not count as lost."""
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_suffix(_LET_GO).touch()
        path.unlink(missing_ok=True)

    def older(self, before: datetime, last_used: Mapping[str, float]) -> dict[Path, int]:
        """The files last used before then, with their sizes.

        The log's times count, since copying a folder changes its files' dates. Those count only
        for a file that no measurement names, as when a run was cut short.
        """
        files = {path: path.stat() for path in self.folder.glob("[0-9a-f][0-9a-f]/[0-9a-f]*.raw")}
        return {
            path: status.st_size
            for path, status in files.items()
            if last_used.get(path.stem, status.st_mtime) < before.timestamp()
        }

    def prune(self, before: datetime, last_used: Mapping[str, float]) -> dict[Path, int]:
        """Remove what `older` lists. Only ever called at the user's request."""
        files = self.older(before, last_used)
        for path in files:
            self.let_go(path)
        return files
