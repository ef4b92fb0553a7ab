"""Writing a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from station.errors import InputError, Option


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Yield a path to write, which replaces `target` only if the block succeeds."""
    # Beside the target, since a move across file systems is a copy.
    stage = target.with_name(f".{uuid4().hex[:8]}{target.suffix}")
    try:
        yield stage
        with stage.open("rb") as written:
            os.fsync(written.fileno())
        stage.replace(target)
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)  # or a power cut could undo the rename
        finally:
            os.close(folder)
    except OSError as error:
        if error.filename is None or str(error.filename) == str(stage):
            error.filename = str(target)
        raise
    finally:
        stage.unlink(missing_ok=True)


def require_new(target: Path, replace: bool) -> None:
    """For an export, whose name is easily that of a file that was imported."""
    if target.exists() and not replace:
        raise InputError(f"{target} exists: name another file, or ", Option("replace"), ".")


def write_whole(target: Path, content: str | bytes) -> None:
    with staged(target) as stage:
        stage.write_bytes(content.encode() if isinstance(content, str) else content)
