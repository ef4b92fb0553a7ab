"""A cache of the built-in spectra, since importing colour-science takes seconds."""

import zlib
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import BadZipFile

import numpy as np
from platformdirs import user_cache_path

from hardware_mocks.cabinet.bands import BANDS, Array
from hardware_mocks.scenario import BUILT_IN_LAMPS


@cache
def built_in() -> dict[str, Array]:
    path = _cache_file()
    # The archive's checksums catch a damaged file, which is then made again.
    with suppress(OSError, ValueError, EOFError, BadZipFile), path.open("rb") as file:
        return dict(np.load(file))

    from hardware_mocks.cabinet.published import derive

    arrays = derive()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent) as staging:
            staged = Path(staging, path.name)
            np.savez(staged, allow_pickle=False, **arrays)
            staged.replace(path)
    return arrays


def _cache_file() -> Path:
    recipe = Path(__file__).with_name("published.py").read_bytes()
    key = zlib.crc32(recipe + BANDS.tobytes() + repr(BUILT_IN_LAMPS).encode())
    name = f"cabinet-{version('colour-science')}-{key:08x}.npz"
    return user_cache_path("spectral-station") / name
