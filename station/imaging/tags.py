"""Which camera took a raw file, by its Exif tags."""

import io
import logging
import struct
from typing import Any

import exifread

logging.getLogger("exifread").setLevel(logging.CRITICAL)

_CR3_HEADER = 1 << 20  # bytes, within which its tags lie
_RAF_PREVIEW = slice(84, 92)  # holds the start and length of the JPEG


class CameraTags:
    def __init__(self, data: bytes) -> None:
        self._tags: dict[str, Any] = {}
        for part in _tagged_parts(data):
            self._tags |= exifread.process_file(io.BytesIO(part), extract_thumbnail=False)

    @property
    def model(self) -> str:
        """Canon's name their maker, and Fujifilm's are given theirs."""
        model = self._text("Image Model").removeprefix("NIKON ")
        return f"FUJIFILM {model}" if self._text("Image Make") == "FUJIFILM" else model or "unknown"

    @property
    def serial(self) -> str:
        return self._text(
            "MakerNote SerialNumber",
            "EXIF BodySerialNumber",
            "Image BodySerialNumber",
            "Image CameraSerialNumber",
        ).lstrip("0")

    @property
    def lens(self) -> str:
        return self._text("EXIF LensModel", "MakerNote LensMinMaxFocalMaxAperture")

    def _text(self, *names: str) -> str:
        return next((str(self._tags[name]).strip() for name in names if name in self._tags), "")


def _tagged_parts(data: bytes) -> list[bytes]:
    """Most raw files are TIFFs. A RAF has its tags in a JPEG, and a CR3 in two small TIFFs."""
    if data.startswith(b"FUJIFILM"):
        start, length = struct.unpack(">II", data[_RAF_PREVIEW])
        return [data[start : start + length]]
    if data[4:12] == b"ftypcrx ":
        # Each is a box: its size, its name, and then the TIFF.
        names = (data.find(name, 0, _CR3_HEADER) for name in (b"CMT1", b"CMT2"))
        return [data[at + 4 : at - 4 + int.from_bytes(data[at - 4 : at])] for at in names if at > 0]
    return [data]
