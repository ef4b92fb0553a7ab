"""Compiled lattices on disk. Any of them may be deleted at any time."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from station.files import staged
from station.pixels.lattice import Grid, Lattice

_MOST_KEPT = 8  # of up to about 15 MB each


def cached(folder: Path, key: str, build: Callable[[], Lattice]) -> Lattice:
    """The lattice kept under this key, built and kept if there is none."""
    path = folder / f"{key}.npz"
    with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile):
        return _load(path)
    lattice = build()
    with suppress(OSError):  # a full or read-only home only costs time
        _save(lattice, path)
    return lattice


def _load(path: Path) -> Lattice:
    with path.open("rb") as file, np.load(file) as stored:
        arrays = dict(stored)
    with suppress(OSError):
        path.touch()
    grid = Grid(arrays.pop("low"), arrays.pop("high"), int(arrays.pop("side")))
    return Lattice(grid=grid, **arrays)


def _save(lattice: Lattice, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    arrays = vars(lattice) | vars(lattice.grid)
    del arrays["grid"]
    with staged(path) as stage:
        np.savez(stage, **arrays)
    by_use = sorted(path.parent.glob("*.npz"), key=lambda each: each.stat().st_mtime)
    for stale in by_use[:-_MOST_KEPT]:
        stale.unlink()
