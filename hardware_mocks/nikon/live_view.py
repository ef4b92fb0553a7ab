"""Live view: a small JPEG, exposed, balanced and tone-mapped by the body, behind a header."""

import struct

import cv2
import numpy as np

from hardware_mocks.nikon.lens import Expose
from hardware_mocks.nikon.nef import WHITE

_WIDTH = 640
_HEADER_BYTES = 384
_HIGHLIGHT = 0.6 * WHITE  # where the metering puts the brightest part
_SLOWEST = 2.0  # seconds at f/8 that its gain can stand in for; darker scenes stay dark
_METERINGS = 4


class LiveViewFeed:
    def __init__(self, expose: Expose) -> None:
        self._expose = expose
        self._seconds = 1 / 8

    def picture(self) -> bytes:
        for _ in range(_METERINGS):
            mosaic = self._expose(self._seconds, 8.0, 100)
            peak = float(np.percentile(mosaic[::7, ::7], 99.8))
            gain = 0.3 if peak > 0.9 * WHITE else _HIGHLIGHT / max(peak, 1)
            if 0.7 < gain < 1.4 or (gain > 1 and self._seconds == _SLOWEST):
                break
            self._seconds = min(self._seconds * gain, _SLOWEST)
        height, width = mosaic.shape
        size = _WIDTH, round(_WIDTH * height / width)
        cells = np.dstack([mosaic[1::2, 1::2], mosaic[::2, 1::2], mosaic[::2, ::2]])  # B, G, R
        linear = cv2.resize(cells.astype(np.float32), size, interpolation=cv2.INTER_AREA)
        white = np.percentile(linear[::4, ::4], 99.8, axis=(0, 1)) + 1
        linear = linear * (white.max() / white / (1.1 * _HIGHLIGHT)).astype(np.float32)
        _, jpeg = cv2.imencode(".jpg", (255 * linear.clip(0, 1) ** (1 / 2.2)).astype(np.uint8))
        header = struct.pack(">4H", *size, width, height).ljust(_HEADER_BYTES, b"\0")
        return header + jpeg.tobytes()
