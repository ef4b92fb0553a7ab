import io
import struct

import numpy as np
import pytest
import tifffile
from PIL import Image

from station.errors import FrameError
from station.imaging.raw import decode
from station.imaging.tags import CameraTags

MAKE, MODEL, EXIF, SERIAL = 271, 272, 0x8769, 0xA431


def exif(tags):
    made = Image.Exif()
    made.update(tags)
    return made


def box(name, tags):
    tiff = exif(tags).tobytes().removeprefix(b"Exif\0\0")
    return struct.pack(">I4s", 8 + len(tiff), name) + tiff


def test_a_cr3_names_its_camera():
    tags = CameraTags(
        b"\0\0\0\x18ftypcrx ".ljust(64, b"\0")
        + box(b"CMT1", {MAKE: "Canon", MODEL: "Canon EOS R5"})
        + box(b"CMT2", {SERIAL: "012345678901"})
    )
    assert (tags.model, tags.serial) == ("Canon EOS R5", "12345678901")


def test_a_raf_names_its_camera():
    stated, jpeg = {MAKE: "FUJIFILM", MODEL: "GFX100S", EXIF: {SERIAL: "1A000123"}}, io.BytesIO()
    Image.new("RGB", (8, 8)).save(jpeg, "JPEG", exif=exif(stated))
    head = b"FUJIFILMCCD-RAW ".ljust(84, b"\0") + struct.pack(">II", 148, jpeg.tell())
    tags = CameraTags(head.ljust(148, b"\0") + jpeg.getvalue())
    assert (tags.model, tags.serial) == ("FUJIFILM GFX100S", "1A000123")


def test_an_x_trans_file_is_told_that_it_needs_another_camera():
    pattern = [
        "RGB".index(site) for site in "GGRGGB GGBGGR BRGRBG GGBGGR GGRGGB RBGBRG" if site > " "
    ]
    tags = [(50706, "B", 4, (1, 4, 0, 0)), (33421, "H", 2, (6, 6)), (33422, "B", 36, pattern)]
    file = io.BytesIO()
    tifffile.imwrite(file, np.full((120, 180), 900, np.uint16), photometric="cfa", extratags=tags)
    with pytest.raises(FrameError, match="X-Trans"):
        decode(file.getvalue())
