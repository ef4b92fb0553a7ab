"""Putting a restored home in place of the present one, so that a kill loses neither.

The new files wait in a hidden folder of the home, whose name tells how far the work has come:
`unchecked` may be thrown away, `checked` waits for the old files to be moved aside, and `placing`
is being moved in. Whoever opens the home next finishes the work.
"""

import shutil
from itertools import count
from pathlib import Path

from station.config.home import FAILED_CHECK, KEPT, REPLACED, Home
from station.files import sync_folder
from station.times import now


def unchecked_folder(home: Home) -> Path:
    """Where to unpack. It is not there yet."""
    discard_unchecked(home)
    home.restoring.mkdir()
    return home.restoring / "unchecked"


def discard_unchecked(home: Home) -> None:
    if home.restoring.exists() and not _is_decided(home):
        shutil.rmtree(home.restoring)


def in_the_way(home: Home, new: Path | None = None) -> list[Path]:
    """The station's own files, and any of the user's that the new home has too."""
    names = {*KEPT, *(path.name for path in (new.iterdir() if new else ()))}
    names |= {path.name for path in home.root.glob(f"{FAILED_CHECK}*")}
    return [home.root / name for name in sorted(names) if (home.root / name).exists()]


def swap(home: Home) -> Path | None:
    """Returns where the old files now are, if there were any."""
    (home.restoring / "old").mkdir()
    (home.restoring / "unchecked").rename(home.restoring / "checked")
    sync_folder(home.restoring)
    return finish_swap(home)


def finish_swap(home: Home) -> Path | None:
    """Do what is left of a swap that was decided. Returns where the old files are."""
    from filelock import FileLock

    checked, placing, old = (home.restoring / name for name in ("checked", "placing", "old"))
    with FileLock(home.root / ".restoring.lock"):
        if not _is_decided(home):
            return None
        if checked.exists():
            for path in in_the_way(home, checked):
                path.rename(old / path.name)
            sync_folder(home.root)
            checked.rename(placing)
        for path in list(placing.iterdir()):
            path.rename(home.root / path.name)
        aside = None
        if old.exists() and any(old.iterdir()):
            names = (home.root / f"{REPLACED}{now().astimezone():%Y%m%d}-{n}" for n in count(1))
            aside = old.rename(next(name for name in names if not name.exists()))
        sync_folder(home.root)
        shutil.rmtree(home.restoring)
        return aside


def _is_decided(home: Home) -> bool:
    return any((home.restoring / name).exists() for name in ("checked", "placing"))
