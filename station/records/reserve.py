"""A file that holds a little room, so that records are still written on a disk that is full."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from station.config.limits import FIXED

NAME = ".reserve"
_BYTES = 2_000_000  # about a hundred measurements


def room_to_write(folder: Path) -> None:
    """Give the room up when it is needed, and take it again once the disk has plenty."""
    path, free = folder / NAME, shutil.disk_usage(folder).free
    with suppress(OSError):  # the write that follows says what is wrong
        if free < _BYTES:
            path.unlink(missing_ok=True)
        elif free > FIXED.disk_reserve and not path.exists():
            path.write_bytes(os.urandom(_BYTES))  # a compressing disk gives zeros no room
