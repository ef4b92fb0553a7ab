"""Checks that a file is a whole raw frame of the exposure that was asked for."""

import io
import math
from typing import Any

import exifread

from drivers.camera.messages import POWER_CYCLE, STALE
from drivers.camera.types import ISO, Exposure, PassingError
from drivers.errors import DeviceError

_JPEG_START = b"\xff\xd8"
_JPEG_XS_START = b"\xff\x10\xff\x50"
_COLOUR_FILTER_ARRAY = 32803
# Above the rounding of EXIF values, below the gap between neighbouring settings.
_TOLERANCE = 0.04
_CHOOSE_NEF = "set its image quality to NEF (RAW) alone, at full size, with lossless compression."
_DAMAGED = f"The camera sent a damaged file: {POWER_CYCLE}"


def verify(data: bytes, asked: Exposure) -> None:
    if data.startswith(_JPEG_START):
        raise PassingError(f"The camera sent a JPEG, not a raw frame: {_CHOOSE_NEF}")
    try:
        parsed = exifread.process_file(io.BytesIO(data), extract_thumbnail=False)
        tags = {name: tag.values for name, tag in parsed.items()}
        _check_content(data, tags)
        _check_exposure(tags, asked)
    except (LookupError, ValueError, TypeError, ZeroDivisionError) as error:
        raise PassingError(_DAMAGED) from error


def _check_content(data: bytes, tags: dict[str, Any]) -> None:
    images = {
        name.removesuffix("PhotometricInterpretation"): values[0]
        for name, values in tags.items()
        if name.endswith("PhotometricInterpretation")
    }
    if not images:
        raise PassingError(_DAMAGED)
    raw = next((name for name, kind in images.items() if kind == _COLOUR_FILTER_ARRAY), None)
    if raw is None:
        raise DeviceError(f"The camera's file holds no Bayer data: {_CHOOSE_NEF}")
    starts, lengths = tags[f"{raw}StripOffsets"], tags[f"{raw}StripByteCounts"]
    if starts[-1] + lengths[-1] > len(data):
        raise PassingError(_DAMAGED)
    if data.startswith(_JPEG_XS_START, starts[0]):
        raise DeviceError(
            f"The camera sent a High Efficiency NEF, which cannot be decoded: {_CHOOSE_NEF}"
        )


def _check_exposure(tags: dict[str, Any], asked: Exposure) -> None:
    if asked.stamp and asked.stamp.encode() not in bytes(tags.get("EXIF UserComment", [])):
        raise PassingError(STALE)
    for tag, wanted, label in (
        ("EXIF ExposureTime", asked.shutter, "{:.4g} s"),
        ("EXIF FNumber", asked.aperture, "f/{:g}"),
        ("EXIF ISOSpeedRatings", ISO, "ISO {:g}"),
    ):
        found = float(tags[tag][0])
        if not math.isclose(found, wanted, rel_tol=_TOLERANCE):
            raise PassingError(
                f"The frame was taken at {label.format(found)}, not {label.format(wanted)}: "
                "leave the camera's controls alone, and turn off bracketing and auto ISO."
            )
