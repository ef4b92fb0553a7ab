"""Finding the white tile that normalises every frame."""

import cv2
import numpy as np

from station.config.limits import FIXED
from station.errors import FrameError
from station.imaging.box import Box
from station.imaging.means import region_means
from station.imaging.raw import Frame
from station.spectra.types import Array

_AREA = (0.0005, 0.06)  # of the frame


def find_tile(frame: Frame, white: Array, chart_outline: Array) -> Box | None:
    """The middle of the one plain, compact, free-standing area as white as the chart's white."""
    scale = frame.overview_scale
    relative = cv2.blur(frame.overview, (3, 3)) / white.astype(np.float32)
    bright = (relative[..., 1] > FIXED.dimmest_tile).astype(np.uint8)
    beyond_chart = np.ones_like(bright)
    cv2.fillConvexPoly(beyond_chart, np.round(chart_outline / scale).astype(np.int32), 0)
    # On a light floor, the tile is an island within the hole that its mount makes.
    contours, _ = cv2.findContours(bright, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)

    tiles = []
    for contour in contours:
        area = -cv2.contourArea(contour, oriented=True)  # negative for a hole
        x, y, width, height = cv2.boundingRect(contour)
        if not _AREA[0] < area / bright.size < _AREA[1] or area < 0.65 * width * height:
            continue
        if max(width, height) > 2 * min(width, height) or min(width, height) < 10:
            continue
        if min(x, y) == 0 or x + width == bright.shape[1] or y + height == bright.shape[0]:
            continue
        x, y, width, height = x + width // 4, y + height // 4, width // 2, height // 2
        inner = np.s_[y : y + height, x : x + width]
        pixels = relative[inner].reshape(-1, 3)
        mean = pixels.mean(axis=0)
        plain = np.all(pixels.std(axis=0) < 0.03 * mean)
        if plain and beyond_chart[inner].all() and np.ptp(np.log(mean)) < FIXED.tile_tint:
            tiles.append(Box(x * scale, y * scale, width * scale, height * scale))
    # Two candidates might be a tile and a label that is gone tomorrow.
    return tiles[0] if len(tiles) == 1 else None


def require_tile(frame: Frame, tile: Box, white: Array, chart_outline: Array) -> None:
    """For a place that was typed."""
    outline = chart_outline.astype(np.float32)
    if any(cv2.pointPolygonTest(outline, point, False) > 0 for point in tile.corners.tolist()):
        raise FrameError(f"The tile's place, {tile}, is on the chart: fix a tile beside it.")
    if region_means(frame, [tile]).rgb[0, 1] < FIXED.dimmest_tile * white[1]:
        raise FrameError(f"There is no white tile at {tile}: uncover it, or correct its place.")
