"""Small scenes, drawn in sensor pixels and seen through a blurred, noisy Bayer camera."""

import cv2
import numpy as np

NAVY, RED, YELLOW = (0.025, 0.035, 0.08), (0.4, 0.06, 0.05), (0.75, 0.62, 0.1)
WHITE, GREEN, SKY = (0.84, 0.84, 0.82), (0.08, 0.25, 0.14), (0.3, 0.45, 0.62)
DARK, GREY, LIGHT = (0.03,) * 3, (0.2,) * 3, (0.8,) * 3


class Drawing:
    """Lengths are in cells, each of 2 × 2 sensor pixels."""

    def __init__(self, floor=GREY, size=(600, 400), seed=0):
        self.random = np.random.default_rng(seed)
        self.y, self.x = np.indices((2 * size[1], 2 * size[0]), np.float32) / 2
        self.light = np.empty((*self.x.shape, 3), np.float32)
        self.light[:] = floor

    def grain(self, shape, sigma):
        """Random texture with a spread of 1."""
        noise = cv2.GaussianBlur(self.random.standard_normal(shape, np.float32), (0, 0), 2 * sigma)
        return (noise - noise.mean()) / noise.std()

    def lay(self, colour, centre, size, turn=0, weave=0.04, shadow=0, torn=0, cover=None):
        """`colour`, and the share that is not holes, may be functions of the piece's own x, y."""
        reach = np.hypot(*size) / 2 + 16
        part = tuple(
            slice(max(0, int(2 * (c - reach))), int(2 * (c + reach))) for c in centre[::-1]
        )
        x, y = self.x[part] - centre[0], self.y[part] - centre[1]
        cos, sin = np.cos(np.radians(turn)), np.sin(np.radians(turn))
        u, v = x * cos + y * sin, y * cos - x * sin
        inward = np.minimum(size[0] / 2 - np.abs(u), size[1] / 2 - np.abs(v))
        if torn:
            inward += torn * self.grain(u.shape, 2)
        alpha = ((2 * inward + 0.5).clip(0, 1) * (cover(u, v) if cover else 1)).astype(np.float32)
        if shadow:
            cast = cv2.GaussianBlur(np.roll(alpha, (2 * shadow, shadow), (0, 1)), (0, 0), shadow)
            self.light[part] *= 1 - 0.4 * cast[..., None]
        shading = 1 + weave * (
            1.6 * np.sin(2.1 * u) * np.sin(1.9 * v) + 0.5 * self.grain(u.shape, 0.7)
        )
        cloth = (colour(u, v) if callable(colour) else np.array(colour)) * shading[..., None]
        self.light[part] += alpha[..., None] * (cloth - self.light[part])
        return self

    def picture(self, lamps=1):
        seen = cv2.GaussianBlur(self.light, (0, 0), 0.9)
        green = (seen[::2, 1::2, 1] + seen[1::2, ::2, 1]) / 2
        cells = np.tile(np.dstack([seen[::2, ::2, 0], green, seen[1::2, 1::2, 2]]), lamps)
        noise = self.random.standard_normal(cells.shape, np.float32) * np.tile(
            [1.4, 0.7, 1.1], lamps
        )
        return (cells + noise * np.sqrt(1e-4 * cells.clip(0) + 2e-7)).astype(np.float32)


def stripes(width, cover):
    """Parallel threads."""
    pitch = width / cover
    return lambda u, v: (2 * (width / 2 - np.abs(u % pitch - pitch / 2)) + 0.5).clip(0, 1)


def mesh(width, cover):
    threads = stripes(width, 1 - (1 - cover) ** 0.5)
    return lambda u, v: np.maximum(threads(u, v), threads(v, u))


def spot(u, v, x, y, radius):
    """A soft round spot, from 1 at its middle to 0."""
    return np.exp(-((np.hypot(u - x, v - y) / radius) ** 3))[..., None]


def tray(colours, columns, floor=GREY, seed=0, turn=4, **options):
    """The drawing, and the pieces' centres in reading order."""
    drawing, rows = Drawing(floor, seed=seed), -(-len(colours) // columns)
    pitch = np.array([540 / columns, 360 / rows])
    centres = []
    for index, colour in enumerate(colours):
        centre = (30, 20) + pitch * (np.array(divmod(index, columns)[::-1]) + 0.5)
        centres.append(centre + drawing.random.uniform(-1.5, 1.5, 2))
        drawing.lay(
            colour, centres[-1], 0.74 * pitch, drawing.random.uniform(-turn, turn), **options
        )
    return drawing, np.array(centres)


def label(u, v):
    """Paper with writing on it."""
    ink = (np.abs(v) < 5) & (np.abs(u) < 14) & (np.sin(1.3 * u + 2 * np.sin(v)) > 0.5)
    return np.where(ink[..., None], 0.04, np.array([0.8, 0.82, 0.88]))
