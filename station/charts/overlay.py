"""A picture with the found patches drawn on it, for a person to check."""

from pathlib import Path

import cv2
import numpy as np

from station.charts.finder.pyramid import Raster, encoded, enlarge
from station.charts.layout import Chart
from station.files import write_whole
from station.spectra.types import Array

LONGER_SIDE = 1600


def draw_overlay(image: Raster, chart: Chart, corners: Array) -> Raster:
    """8-bit RGB of a fixed size: the middle of each patch outlined, and the corners named."""
    scale = LONGER_SIDE / max(image.shape)
    canvas = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    if canvas.dtype != np.uint8:
        canvas = encoded(canvas.astype(np.float32), cv2.blur(canvas, (9, 9)))
    corners = enlarge(corners, scale)
    quads = list(chart.quads(corners, 0.7).round().astype(np.int32))
    size = np.linalg.norm(corners[1] - corners[0]) / (chart.columns - 1) / 110
    # Black under white shows on any patch.
    for colour, thickness in ((0, 0, 0), 3), ((255, 255, 255), 1):
        cv2.polylines(canvas, quads, True, colour, thickness, cv2.LINE_AA)
    for index, corner in zip(chart.corner_patches, corners, strict=True):
        _label(canvas, chart.patches[index], corner, max(size, 0.4))
    return canvas


def save_overlay(path: Path, image: Raster, chart: Chart, corners: Array) -> None:
    canvas = draw_overlay(image, chart, corners)
    write_whole(path, cv2.imencode(path.suffix, canvas[..., ::-1])[1].tobytes())


def _label(canvas: Raster, text: str, centre: Array, size: float) -> None:
    width, height = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, size, 1)[0]
    x, y = round(centre[0] - width / 2), round(centre[1] + height / 2)
    cv2.rectangle(canvas, (x - 2, y + 2), (x + width + 2, y - height - 2), (0, 0, 0), cv2.FILLED)
    cv2.putText(canvas, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, size, (255, 255, 0), 1, cv2.LINE_AA)
