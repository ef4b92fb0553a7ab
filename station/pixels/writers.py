"""Picture files, written from strips of rows as those come, and whole or not at all."""

import json
import os
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, Literal

import numpy as np
from numpy.typing import NDArray

from station.files import staged
from station.pixels import icc
from station.spectra.types import WAVELENGTHS

Strips = Iterator[NDArray[Any]]  # each (rows, width, values)
Facts = Mapping[str, object]
LabBits = Literal[8, 16, 32]  # 32 is floating point, which few programs open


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


def write_tiff(
    path: Path, shape: tuple[int, int], strips: Strips, facts: Facts, lab_bits: LabBits = 16
) -> None:
    """One value a pixel is written as it is. Three are RGB if whole numbers, and otherwise Lab."""
    import tifffile

    first = next(strips)
    rows, _, values = first.shape
    strips, dtype = chain([first], strips), first.dtype
    if values == 1:
        photometric, profile = "minisblack", None
    elif dtype == np.uint16:
        photometric, profile = "rgb", icc.profile()
    elif lab_bits == 32:
        photometric, profile = "cielab", None
    else:
        photometric, profile = "cielab", icc.lab_profile()
        strips, dtype = (_lab_codes(s, lab_bits) for s in strips), np.dtype(f"uint{lab_bits}")
    with staged(path) as stage:
        tifffile.imwrite(
            stage,
            (strip.tobytes() for strip in strips),
            shape=shape if values == 1 else (*shape, values),
            dtype=dtype,
            photometric=photometric,
            rowsperstrip=rows,
            iccprofile=profile,
            metadata=dict(facts),
            software="spectral-station",
        )


def _lab_codes(lab: NDArray[Any], bits: int) -> NDArray[Any]:
    """TIFF's CIELAB: L* from 0 to 100 fills the unsigned range, and a* and b* are signed.

    All three codes are zero in a masked pixel, and in no other.
    """
    top, half = 2**bits - 1, 2 ** (bits - 1)
    codes = np.rint(lab * np.array([top / 100, half / 128, half / 128], np.float32))
    codes[..., 0] = codes[..., 0].clip(1, top)
    codes[..., 1:] = codes[..., 1:].clip(-half, half - 1)
    codes[np.isnan(codes)] = 0
    return np.asarray(codes.astype(np.int32).astype(f"uint{bits}"))


def write_png(path: Path, shape: tuple[int, int], strips: Strips, facts: Facts) -> None:
    from PIL import Image, PngImagePlugin

    notes = PngImagePlugin.PngInfo()
    notes.add(b"sRGB", b"\x01")
    notes.add_text("Description", json.dumps(facts))
    picture = Image.fromarray(assembled(strips, shape[0]))
    with staged(path) as stage:
        picture.save(stage, "PNG", pnginfo=notes, compress_level=1)
