"""Parting what was found as one body: pieces that touch, or nearly."""

import cv2
import numpy as np

from station.imaging.raw import Pixels
from station.masks.appearance import appearance, difference, length
from station.masks.averages import sample
from station.masks.shapes import (
    as_bytes,
    depth,
    filled,
    islands,
    nearest_of,
    squareness,
    trimmed,
    wide_parts,
    window,
)
from station.spectra.types import Mask

NECK = 0.5  # of a body's greatest width: no cutting narrows so far between two wide parts
LEAST_STEP = 0.5  # ΔE across a straight join; a smaller one is within a cloth's own levelness
GAP_CONTRAST = 0.35  # of the pieces' own, from the floor: blur leaves no more in a gap
LEAST_CUTTINGS = 0.75  # of a body, and of the rectangle round each part: less is a pattern


def at_gaps(contrast: Pixels, body: Mask, reach: int) -> list[Mask]:
    """Cuttings with a strip of floor between them, so narrow that blur has joined them."""
    beside = cv2.morphologyEx(contrast, cv2.MORPH_CLOSE, np.ones((2 * reach + 1,) * 2, np.uint8))
    parts = []
    for box, part in islands(wide_parts(body & (contrast >= GAP_CONTRAST * beside), reach)):
        # A pin or a label's writing cuts off less than a cutting.
        if min(box.width, box.height) > 4 * reach:
            parts.append(np.zeros_like(body))
            parts[-1][window(box)] = filled(part)
    if len(parts) < 2 or np.sum(parts) < LEAST_CUTTINGS * body.sum():
        return [body]
    return parts if np.median([squareness(part) for part in parts]) > LEAST_CUTTINGS else [body]


def at_necks(body: Mask) -> list[Mask]:
    """The wide parts of a body, which a corner, a label or a shadow may have joined."""
    deep = depth(body)
    seeds = []
    for box, part in islands(deep > NECK * deep.max()):
        if deep[window(box)][part].max() > 1.3 * NECK * deep.max():
            seeds.append(np.zeros_like(body))
            seeds[-1][window(box)] = part
    if len(seeds) < 2:
        return [body]
    owners = nearest_of(seeds)
    return [body & (owners == index) for index in range(len(seeds))]


def at_join(smooth: Pixels, body: Mask) -> list[Mask]:
    """Two plain pieces that lie edge to edge, or else the body as it is."""
    inside = trimmed(body, max(2, round(0.06 * body.sum() ** 0.5)))
    if inside.sum() < 100:
        return [body]
    places = np.moveaxis(np.indices(body.shape, np.float32), 0, -1)
    points, looks = sample(places, inside, 600), appearance(sample(smooth, inside, 600))
    looks -= looks.mean(axis=0)
    outline = cv2.findContours(as_bytes(body), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    angle = np.radians(cv2.minAreaRect(np.vstack(outline))[2])
    for turn in (angle, angle + np.pi / 2):
        axis = np.array([np.sin(turn), np.cos(turn)], np.float32)
        order = np.argsort(along := points @ axis)
        ordered, count = looks[order], len(order)
        before = np.arange(1, count)
        gains = length(ordered.cumsum(axis=0)[:-1]) ** 2 / (before * (count - before))
        cut = int(gains.argmax()) + 1
        if not 0.25 < cut / count < 0.75 or gains.max() < (0.4 * LEAST_STEP) ** 2:
            continue
        sides = ordered[:cut], ordered[cut:]
        middles = np.array([np.median(side, axis=0) for side in sides])
        step = float(np.linalg.norm(middles[0] - middles[1]))
        # A gradual change goes on within each side, and a join does not.
        drift = max(
            float(np.linalg.norm(np.median(parts, axis=1) - np.median(side, axis=0), axis=1).max())
            for side in sides
            for parts in [side[: len(side) // 3 * 3].reshape(3, -1, side.shape[1])]
        )
        noise = max(float(np.median(length(side - side.mean(axis=0)))) for side in sides)
        if step > max(LEAST_STEP, 4 * drift, noise):
            beyond = places @ axis - along[order[cut]]
            edges = [inside & (np.abs(beyond - at) < 1.5) for at in (-3.5, 3.5)]
            if not all(edge.any() for edge in edges):
                continue
            # The edge of a shadow is softer than that of a cloth.
            if difference(*(smooth[edge].mean(axis=0) for edge in edges)) < 0.75 * step:
                continue
            first = beyond < 0
            return [body & first, body & ~first]
    return [body]
