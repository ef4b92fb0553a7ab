"""What a frame shows of each patch of a chart."""

import cv2
import numpy as np

from station.charts.layout import Chart
from station.config.limits import Limits
from station.errors import FrameError
from station.imaging.box import Box
from station.imaging.means import Means, area_means
from station.imaging.raw import Frame
from station.spectra.samples import Pairs
from station.spectra.types import Array

# The middle of a patch, clear of its bevel and of a grid that is slightly off.
PATCH_SHARE = 0.55


def patch_means(frame: Frame, chart: Chart, corners: Array) -> Means:
    areas = []
    for name, quad in zip(chart.patches, chart.quads(corners, PATCH_SHARE), strict=True):
        low, high = np.floor(quad.min(axis=0) / 2) * 2, np.ceil(quad.max(axis=0) / 2) * 2 + 2
        if not (np.all(low >= 0) and np.all(high <= frame.size)):
            raise FrameError(f"Patch {name} lies outside the frame: bring the whole chart in view.")
        cells = frame.cells(Box(*map(int, low), *map(int, high - low)))
        inside = np.zeros(cells.shape[:2], np.uint8)
        cv2.fillConvexPoly(inside, np.round((quad - low - 0.5) / 2).astype(np.int32), 1)
        if np.count_nonzero(inside) < 9:
            raise FrameError("The chart is too small in the frame: move the camera closer.")
        areas.append(cells[inside > 0])
    return area_means(areas)


def require_no_glare(chart: Chart, pairs: Pairs, limits: Limits) -> None:
    """Compare the darkest patches with what their reflectance should give."""
    levels = pairs.reflectance[:, 10:20].mean(axis=1)  # about the camera's green
    dark = np.flatnonzero(levels <= max(np.quantile(levels, 0.15), levels.min()))
    bright = levels > 0.5 * levels.max()
    for index, lamp in enumerate(pairs.lamps):
        green = pairs.responses[:, 3 * index + 1]
        excess = green[dark] / np.median(green[bright] / levels[bright]) - levels[dark]
        if (
            np.median(excess) > limits.chart_glare
            or excess.max() - np.median(excess) > limits.chart_glare
        ):
            worst = chart.patches[dark[excess.argmax()]]
            raise FrameError(
                f"There is glare or flare under {lamp}: patch {worst}"
                f" is {excess.max():.0%} of white too bright, so shade the lens from the lamp, "
                "clean it, and keep bright things away from the chart."
            )
