"""A raw file, TIFF, PNG or JPEG, loaded for finding a chart in it and for nothing else."""

import io
import math
import struct
import warnings
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from station.errors import InputError
from station.imaging.finder.pyramid import Pixels, enlarge
from station.spectra.types import Array

MAX_BYTES = 1 << 30
MAX_PIXELS = 160_000_000
SIGNATURES = (b"\xff\xd8\xff", b"\x89PNG")
# Most raw files are TIFFs too, with a thumbnail in front, so only the name tells them apart.
TIFF_SUFFIXES = (".tif", ".tiff")


@dataclass(frozen=True)
class Picture:
    pixels: Pixels  # RGB, as the finder takes it
    reduction: int = 1

    def to_file(self, points: Array) -> Array:
        """Points of `pixels`, in the pixels of the file or of its sensor's visible area."""
        return enlarge(points, self.reduction)


def load_picture(path: Path) -> Picture:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES >> 30} GiB: save a smaller copy.")
    data = path.read_bytes()
    if data.startswith(SIGNATURES) or path.suffix.lower() in TIFF_SUFFIXES:
        return Picture(_decode(data, path))

    from station.imaging import raw

    if not raw.is_raw(data):
        raise _unreadable(path)
    return Picture(raw.decode(data, str(path)).binned(2), reduction=2)


def _decode(data: bytes, path: Path) -> Pixels:
    if _pixel_count(data, path) > MAX_PIXELS:
        raise InputError(
            f"{path} has more than {MAX_PIXELS // 10**6} megapixels: save a smaller copy."
        )
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    # Grey becomes colour, alpha is dropped, and the EXIF orientation is applied.
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH)
    if pixels is None:
        raise _unreadable(path)
    return (
        cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB)
        if pixels.dtype == np.uint8
        else pixels[..., ::-1].astype(np.float32)
    )


def _pixel_count(data: bytes, path: Path) -> float:
    """From the header alone: a small file can unpack to more than memory holds."""
    import tifffile
    from PIL import Image

    try:
        if not data.startswith(SIGNATURES):
            page = tifffile.TiffFile(io.BytesIO(data)).pages.first
            return page.imagewidth * page.imagelength
        with warnings.catch_warnings(action="ignore"):
            return math.prod(Image.open(io.BytesIO(data)).size)
    except Image.DecompressionBombError:
        return math.inf
    except (OSError, ValueError, IndexError, struct.error) as error:
        raise _unreadable(path) from error


def _unreadable(path: Path) -> InputError:
    return InputError(
        f"{path} is damaged, or is no raw file, TIFF, PNG or JPEG: save it again as one of those."
    )
