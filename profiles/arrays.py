"""Named arrays as one .npz file, without pickle."""

import io
import math
import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from profiles.errors import StoreError

MAX_BYTES = 256 * 2**20


def pack(arrays: Mapping[str, NDArray[Any]]) -> bytes:
    """As the bytes of an .npz file."""
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    if buffer.tell() > MAX_BYTES:
        raise StoreError(f"The profile is over {MAX_BYTES >> 20} MiB: use fewer samples.")
    return buffer.getvalue()


def unpack(data: bytes) -> Mapping[str, NDArray[Any]]:
    """Each array is read when it is asked for."""
    archive: Mapping[str, NDArray[Any]] = np.load(io.BytesIO(data), allow_pickle=False)
    return archive


def check_foreign(data: bytes) -> None:
    """Raise ValueError unless unpacking is safe: plain arrays, of the size that they claim."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        compressed = any(member.compress_type != zipfile.ZIP_STORED for member in members)
        if compressed or sum(member.file_size for member in members) > len(data):
            raise ValueError("its arrays unpack to more than they take up")
        for member in members:
            with archive.open(member) as file:
                npy.read_magic(file)
                shape, _, dtype = npy.read_array_header_1_0(file)
                size = file.tell() + math.prod(shape) * dtype.itemsize
            if dtype.kind not in "biufU" or size != member.file_size:
                raise ValueError(f"{member.filename} is not a plain array")
    dict(unpack(data))
