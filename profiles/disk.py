"""Files that reach the disk whole or not at all, and that show any later change."""

import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any

SCRATCH = ".partial-"
_BLANK = "0" * 64


def digest(data: bytes) -> str:
    return sha256(data).hexdigest()


def sealed(content: Mapping[str, Any], dump: Callable[[dict[str, Any]], str]) -> bytes:
    """A document ending in `seal`: the hash of its own bytes, taken with zeros in that place."""
    blank = dump({**content, "seal": _BLANK}).encode()
    return digest(blank).encode().join(blank.rsplit(_BLANK.encode(), 1))


def unsealed(data: bytes, load: Callable[[bytes], Any]) -> dict[str, Any]:
    """The content of a sealed document. Raises ValueError if any byte has changed."""
    content = load(data)
    if not isinstance(content, dict) or not isinstance(seal := content.pop("seal", None), str):
        raise ValueError("it has no seal")
    if not seal or digest(_BLANK.encode().join(data.rsplit(seal.encode(), 1))) != seal:
        raise ValueError("it has been changed")
    return content


def write_file(target: Path, data: bytes) -> None:
    with _staged(target) as stage:
        _write_synced(stage, data)


def write_folder(target: Path, files: Mapping[str, bytes]) -> None:
    """Make the folder appear with all its files at once, in place of any that is there."""
    with _staged(target) as stage:
        stage.mkdir()
        for name, data in files.items():
            _write_synced(stage / name, data)
        _sync_folder(stage)
        if target.exists():
            remove_folder(target)


def make_folder(folder: Path) -> None:
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        _sync_folder(folder.parent)


def remove_folder(folder: Path) -> None:
    """Rename first, so that a kill cannot leave half a folder under its own name."""
    discard(folder.rename(_scratch_beside(folder)))


def discard(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def _staged(target: Path) -> Iterator[Path]:
    stage = _scratch_beside(target)
    try:
        yield stage
        stage.replace(target)
        _sync_folder(target.parent)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(target)) from error
    finally:
        discard(stage)


def _scratch_beside(path: Path) -> Path:
    return path.parent / (SCRATCH + os.urandom(6).hex())


def _write_synced(path: Path, data: bytes) -> None:
    with path.open("xb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
