import cv2
import numpy as np
import pytest

from station.charts.layout import load_chart

CORNERS = np.array([[150.0, 120.0], [660.0, 140.0], [640.0, 470.0], [130.0, 440.0]])


@pytest.fixture(scope="session")
def sg():
    return load_chart("sg")


@pytest.fixture(scope="session")
def classic():
    return load_chart("classic")


@pytest.fixture(scope="session")
def draw():
    """Paint a chart on a card, in an 800 × 600 picture; returns the picture and the corners."""

    def painted(chart, lab=None, corners=CORNERS, card=20):
        lab = chart.lab if lab is None else lab
        colours = 255 * cv2.cvtColor(np.float32([lab]), cv2.COLOR_Lab2RGB)[0]
        image = np.full((600, 800, 3), 150, np.uint8)
        for size, fills in (1.6 / chart.patch_fraction, [(card,) * 3] * len(lab)), (1, colours):
            for quad, fill in zip(chart.quads(corners, size), fills, strict=True):
                cv2.fillConvexPoly(image, np.int32(quad * 16), tuple(map(int, fill)), shift=4)
        return cv2.GaussianBlur(image, (3, 3), 0), corners

    return painted
