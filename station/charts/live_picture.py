"""What a live view shows of aim and focus: how sharp it is, and where chart and tile lie."""

from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import NDArray

from station.charts.finder.search import find_chart
from station.charts.layout import Chart
from station.charts.patches import patch_means
from station.config.limits import FIXED
from station.errors import FrameError
from station.imaging.box import Box
from station.imaging.raw import Frame
from station.imaging.tile import find_tile
from station.spectra.types import Array

_WIDTH = 640  # as most live views; every picture is judged at this width
_FINE, _COARSE = 0.6, 3.0  # smoothings, in pixels of that width
_EDGES = 0.02  # the share of pixels that count as on an edge
_FAINTEST_EDGE = 0.008  # of full scale for each pixel; below it there is only noise and weave


@dataclass(frozen=True, eq=False)
class LivePicture:
    """One picture. Places are in its own pixels."""

    pixels: NDArray[np.uint8] = field(repr=False)
    sharpness: float
    chart: Array | None = None  # the four corners of its outline
    tile: Box | None = None

    @property
    def ready(self) -> bool:
        """Whether the chart is in view, and sharp enough to read."""
        return self.chart is not None and self.sharpness >= FIXED.least_sharpness


def decode_view(jpeg: bytes) -> NDArray[np.uint8]:
    pixels = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR) if jpeg else None
    if pixels is None:
        raise FrameError("The camera's live view cannot be read: switch the camera off and on.")
    return np.ascontiguousarray(pixels[..., ::-1], np.uint8)


def sharpness(pixels: NDArray[np.uint8]) -> float:
    """Of the strongest edges, from 0 for none to 100. A blur of about one pixel gives 50.

    Smoothing flattens a sharp edge more than a soft one, whatever its contrast.
    """
    size = _WIDTH, round(_WIDTH * pixels.shape[0] / pixels.shape[1])
    light = cv2.resize(
        (pixels[..., 1] / np.float32(255)) ** 2.2, size, interpolation=cv2.INTER_AREA
    )

    def slopes(sigma: float) -> Array:
        smooth = cv2.GaussianBlur(light, (0, 0), sigma)
        return np.asarray(np.hypot(*np.gradient(smooth)))

    # A fine slope is a thin ridge, so each place takes the steepest beside it.
    fine, coarse = cv2.dilate(slopes(_FINE), np.ones((3, 3), np.uint8)), slopes(_COARSE)
    edges = coarse >= np.quantile(coarse, 1 - _EDGES)
    if coarse[edges].mean() < _FAINTEST_EDGE:
        return 0.0
    ratio = max(float(fine[edges].mean() / coarse[edges].mean()) ** 2, 1.01)
    blur = np.sqrt(max((_COARSE**2 - ratio * _FINE**2) / (ratio - 1), 0))
    return float(100 / (1 + blur))


def sight(pixels: NDArray[np.uint8], chart: Chart) -> LivePicture:
    """Look for the chart and then the tile, by the code that a calibration will use."""
    sharp = sharpness(pixels)
    try:
        corners = find_chart(pixels, chart)
        frame = _as_frame(pixels)
        patches = patch_means(frame, chart, 2 * corners + 0.5).rgb
    except FrameError:
        return LivePicture(pixels, sharp)
    outline = outline_of(chart, corners)
    found = find_tile(frame, patches[patches.sum(axis=1).argmax()], 2 * outline)
    tile = found and Box(*(side // 2 for side in found))
    return LivePicture(pixels, sharp, outline, tile)


def outline_of(chart: Chart, corners: Array) -> Array:
    """The four outer corners of the chart's patches."""
    quads = chart.quads(corners, 1.0)[chart.corner_patches]
    outermost = np.linalg.norm(quads - corners.mean(axis=0), axis=2).argmax(axis=1)
    return np.asarray(quads[np.arange(4), outermost])


def _as_frame(pixels: NDArray[np.uint8]) -> Frame:
    """Roughly linear again, with each pixel as one Bayer cell."""
    pattern, full = np.array([[0, 1], [1, 2]]), 16383
    linear = (full * (pixels / np.float32(255)) ** 2.2).astype(np.uint16)
    mosaic = linear[..., pattern].transpose(0, 2, 1, 3).reshape(2 * len(pixels), -1)
    return Frame(b"", mosaic, pattern, np.zeros((2, 2), np.float32), full, "", "", "", 0, 0, 0, 0)
