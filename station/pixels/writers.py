"""Picture files, written from strips of rows as those come, and whole or not at all."""

import json
import os
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from station.files import staged
from station.pixels import icc
from station.spectra.types import WAVELENGTHS

Strips = Iterator[NDArray[Any]]  # each (rows, width, values)
Facts = Mapping[str, object]


def assembled(strips: Strips, height: int) -> NDArray[Any]:
    """Without holding the picture twice."""
    first, top = next(strips), 0
    whole = np.empty((height, *first.shape[1:]), first.dtype)
    for strip in chain([first], strips):
        whole[top : top + len(strip)] = strip
        top += len(strip)
    return whole


def send_to_disk(file: BinaryIO) -> None:
    """Left alone, gigabytes would crowd the system's cache and reach the disk only at the end."""
    if hasattr(os, "posix_fadvise"):  # macOS has none
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def cube_data(header: Path) -> Path:
    return header.with_suffix(".img")


def write_cube(path: Path, shape: tuple[int, int], strips: Strips, facts: Facts) -> None:
    # Braces would end the value.
    description = json.dumps(facts)[1:-1].replace("{", "(").replace("}", ")")
    fields = {
        "description": f"{{{description}}}",
        "samples": shape[1],
        "lines": shape[0],
        "bands": len(WAVELENGTHS),
        "header offset": 0,
        "file type": "ENVI Standard",
        "data type": 4,
        "interleave": "bip",
        "byte order": 0,
        "data ignore value": "nan",
        "wavelength units": "Nanometers",
        "wavelength": "{" + ", ".join(f"{each:g}" for each in WAVELENGTHS) + "}",
    }
    with staged(path) as header, staged(cube_data(path)) as data, data.open("wb") as file:
        header.write_text("ENVI\n" + "".join(f"{key} = {value}\n" for key, value in fields.items()))
        for strip in strips:
            file.write(strip.astype("<f4", copy=False).data)
            send_to_disk(file)


def write_tiff(path: Path, shape: tuple[int, int], strips: Strips, facts: Facts) -> None:
    import tifffile

    first = next(strips)
    rows, _, values = first.shape
    is_rgb = first.dtype == np.uint16
    with staged(path) as stage:
        tifffile.imwrite(
            stage,
            (strip.tobytes() for strip in chain([first], strips)),
            shape=shape if values == 1 else (*shape, values),
            dtype=first.dtype,
            photometric="minisblack" if values == 1 else "rgb" if is_rgb else "cielab",
            rowsperstrip=rows,
            iccprofile=icc.profile() if is_rgb else None,
            metadata=dict(facts),
            software="spectral-station",
        )


def write_png(path: Path, shape: tuple[int, int], strips: Strips, facts: Facts) -> None:
    from PIL import Image, PngImagePlugin

    notes = PngImagePlugin.PngInfo()
    notes.add(b"sRGB", b"\x01")
    notes.add_text("Description", json.dumps(facts))
    picture = Image.fromarray(assembled(strips, shape[0]))
    with staged(path) as stage:
        picture.save(stage, "PNG", pnginfo=notes, compress_level=1)
