"""Random ways in which a photo of a chart could have come out, with its corners kept track of."""

import csv
from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np

from station.charts.layout import UNIT_SQUARE, homography, load_chart, project

layout = cache(load_chart)


@dataclass(frozen=True)
class Photo:
    name: str
    image: np.ndarray
    chart: str | None  # the chart in view
    corners: np.ndarray | None  # None if it has to be refused

    @property
    def pitch(self):
        return np.linalg.norm(self.corners[1] - self.corners[0]) / (layout(self.chart).columns - 1)

    def error(self, corners):
        """The worst corner's, in pitches."""
        return np.linalg.norm(corners - self.corners, axis=1).max() / self.pitch

    def outline(self, margin):
        chart = layout(self.chart)
        cells = chart.corner_cells + (2 * UNIT_SQUARE - 1) * margin
        return project(homography(chart.corner_cells, self.corners), cells)


def read_photos(folder):
    with (folder / "truth.csv").open() as table:
        for name, chart, *corners in list(csv.reader(table))[1:]:
            image = cv2.imread(str(folder / name), cv2.IMREAD_COLOR_RGB)
            if chart == "none":
                yield Photo(name, image, None, None)
            else:
                yield Photo(name, image, chart, np.array(corners, float).reshape(4, 2))


def warped(photo, matrix):
    """Warp about the chart's middle, and move the result so that the whole chart is in view."""
    height, width = photo.image.shape[:2]
    middle = photo.corners.mean(axis=0)
    matrix = matrix @ [[1, 0, -middle[0]], [0, 1, -middle[1]], [0, 0, 1]]
    outline = project(matrix, photo.outline(0.7))
    size = np.maximum((width, height), np.ptp(outline, axis=0)).astype(int)
    shift = (size - outline.min(axis=0) - outline.max(axis=0)) / 2
    matrix = [[1, 0, shift[0]], [0, 1, shift[1]], [0, 0, 1]] @ matrix
    image = cv2.warpPerspective(photo.image, matrix, size, borderMode=cv2.BORDER_REPLICATE)
    return replace(photo, image=image, corners=project(matrix, photo.corners))


def rotation(angle):
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def turned(photo, rng):
    return warped(photo, rotation(rng.uniform(0, 2 * np.pi)))


def tilted(photo, rng):
    """By 20° to 55°, seen from one and a half chart diagonals."""
    tilt, axis = np.radians(rng.uniform(20, 55)), rotation(rng.uniform(0, 2 * np.pi))
    distance = 1.5 * np.linalg.norm(photo.corners[2] - photo.corners[0])
    lean = np.array([[np.cos(tilt), 0, 0], [0, 1, 0], [np.sin(tilt) / distance, 0, 1]])
    return warped(photo, axis.T @ lean @ axis)


def small(photo, rng):
    """A pitch of 12 to 25 pixels, in a frame of the same size."""
    scale = min(1, rng.uniform(12, 25) / photo.pitch)
    shrunk = cv2.resize(photo.image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    image = cv2.resize(shrunk[:, : shrunk.shape[1] // 10], photo.image.shape[1::-1])
    x, y = rng.integers(0, np.subtract(image.shape, shrunk.shape)[1::-1] + 1)
    image[y : y + shrunk.shape[0], x : x + shrunk.shape[1]] = shrunk
    return replace(photo, image=image, corners=(photo.corners + 0.5) * scale - 0.5 + (x, y))


def exposed(photo, gains):
    """Multiply each channel's light."""
    table = np.arange(256)[:, None, None] * np.power(gains, 1 / 2.2) * np.ones(3)
    return replace(photo, image=cv2.LUT(photo.image, table.round().clip(0, 255).astype(np.uint8)))


def dim(photo, rng):
    return exposed(photo, 2 ** -rng.uniform(2, 6))


def overexposed(photo, rng):
    return exposed(photo, 2 ** rng.uniform(1, 2.5))


def tinted(photo, rng):
    return exposed(photo, rng.permutation([1.3, rng.uniform(0.2, 1), rng.uniform(0.05, 0.3)]))


def noisy(photo, rng):
    """Noise of 2 to 8 % of the white patch."""
    (left, top), (right, bottom) = photo.corners.min(axis=0), photo.corners.max(axis=0)
    white = photo.image[int(top) : int(bottom) : 4, int(left) : int(right) : 4].max()
    noise = rng.standard_normal(photo.image.shape, np.float32) * (white * rng.uniform(0.02, 0.08))
    return replace(photo, image=cv2.add(photo.image, noise, dtype=cv2.CV_8U))


def blurred(photo, rng):
    sigma = photo.pitch * rng.uniform(0.02, 0.07)
    return replace(photo, image=cv2.GaussianBlur(photo.image, (0, 0), sigma))


def compressed(photo, rng):
    data = cv2.imencode(".jpg", photo.image, [cv2.IMWRITE_JPEG_QUALITY, rng.integers(12, 40)])[1]
    return replace(photo, image=cv2.imdecode(data, cv2.IMREAD_COLOR))


def glaring(photo, rng):
    """A veil of light over part of the chart, of 5 to 25 % of its white."""
    height, width = photo.image.shape[:2]
    x, y = rng.dirichlet(np.ones(4)) @ photo.corners
    radius = np.linalg.norm(photo.corners[2] - photo.corners[0]) * rng.uniform(0.08, 0.25)
    across, down = (np.arange(width) - x) / radius, (np.arange(height) - y) / radius
    veil = np.outer(np.exp(-(down**2) / 2), np.exp(-(across**2) / 2)).astype(np.float32)
    light = np.square(photo.image, dtype=np.float32)
    white = light[cv2.fillConvexPoly(np.zeros_like(veil), photo.corners.astype(int), 1) > 0].max()
    light += veil[..., None] * (white * rng.uniform(0.05, 0.25))
    return replace(photo, image=cv2.convertScaleAbs(np.sqrt(light)))


def soiled(photo, rng):
    """Brown smudges on a fifth of the patches."""
    image = photo.image.copy()
    centres = layout(photo.chart).centres(photo.corners)
    for centre in rng.permutation(centres)[: len(centres) // 5]:
        spot = (centre + photo.pitch * rng.uniform(-0.3, 0.3, 2)).astype(int)
        cv2.circle(image, spot, int(photo.pitch * rng.uniform(0.1, 0.4)), (60, 40, 20), -1)
    return replace(photo, image=cv2.addWeighted(photo.image, 0.7, image, 0.3, 0))


def shadowed(photo, rng):
    """The edge of a shadow, one to two stops deep, falls across the chart."""
    rows, columns = np.ogrid[: photo.image.shape[0], : photo.image.shape[1]]
    (x, y), angle = rng.dirichlet(np.ones(4)) @ photo.corners, rng.uniform(0, 2 * np.pi)
    depth = np.float32((columns - x) * np.cos(angle) + (rows - y) * np.sin(angle)) / photo.pitch
    gain = np.interp(depth, (0, rng.uniform(0.2, 2)), (1, 2 ** (-rng.uniform(1, 2) / 2.2)))
    return replace(photo, image=(photo.image * np.float32(gain)[..., None]).astype(np.uint8))


def cropped(photo, rng):
    """The chart fills the frame."""
    outline = photo.outline(rng.uniform(0.5, 0.8))
    (left, top), (right, bottom) = np.int_([outline.min(axis=0).clip(0), outline.max(axis=0) + 1])
    image = photo.image[top:bottom, left:right]
    return replace(photo, image=image, corners=photo.corners - (left, top))


def distorted(photo, rng):
    """By a lens that moves the frame's corners by up to 6 %."""
    height, width = photo.image.shape[:2]
    focal, bend = np.hypot(width, height) / 2, np.array([rng.uniform(-0.06, 0.06), 0, 0, 0])
    camera = np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]])
    corners = cv2.undistortPoints(photo.corners[:, None], camera, bend, P=camera)[:, 0]
    return replace(photo, image=cv2.undistort(photo.image, camera, bend), corners=corners)


def mirrored(photo, rng):
    return replace(photo, image=cv2.flip(photo.image, int(rng.integers(2))), corners=None)


def half_covered(photo, rng):
    """By a card of any colour, from any side, over 35 to 60 % of it."""
    a, b, c, d = np.roll(photo.outline(0.6), rng.integers(4), axis=0)
    share = rng.uniform(0.35, 0.6)
    cover = np.array([a, a + share * (b - a), d + share * (c - d), d]).astype(int)
    colour = rng.choice([rng.integers(0, 256, 3), np.full(3, rng.integers(256))]).tolist()
    return replace(photo, image=cv2.fillConvexPoly(photo.image.copy(), cover, colour), corners=None)


def cut_off(photo, rng):
    """The frame's edge passes through or beyond a corner patch's centre."""
    x, y = (photo.corners.max(axis=0) - photo.pitch * rng.uniform(0, 2)).astype(int)
    image = photo.image[:y] if rng.integers(2) else photo.image[:, :x]
    return replace(photo, image=image, corners=None)


FINDABLE = [
    turned,
    tilted,
    distorted,
    cropped,
    small,
    dim,
    overexposed,
    tinted,
    shadowed,
    glaring,
    soiled,
    blurred,
    noisy,
    compressed,
]
UNUSABLE = [mirrored, half_covered, cut_off]


def any_three(photo, rng):
    for index in sorted(rng.choice(len(FINDABLE), 3, replace=False)):
        photo = FINDABLE[index](photo, rng)
    return photo
