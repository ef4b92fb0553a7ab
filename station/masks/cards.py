"""Swatches that are mounted on a card, as on a shade card or a chart."""

from typing import NamedTuple

import cv2
import numpy as np

from station.imaging.raw import Pixels
from station.masks.appearance import difference, level, tint
from station.masks.averages import sample, typical
from station.masks.shapes import (
    as_bytes,
    filled,
    grown,
    islands,
    squareness,
    trimmed,
    wide_parts,
    window,
)
from station.spectra.types import Array, Mask

CARD_TINT = 8.0  # ΔE from grey: mounting cards are black, grey or white
CARD_RIM = 0.75  # of the rim: a print's motifs run off its edge, and swatches stay on their card
LEAST_ON_CARD = 0.25  # of the card: less is labels or spots on a cloth
LEAST_SQUARE = 0.82  # of the rectangle round a swatch
LEAST_IN_CLUTTER = 6  # swatches: fewer like rectangles may be anything
LIKE_SIZES = 0.45, 2.2  # times the usual swatch's area
UNEVEN_CARD = 3.5  # ΔE: how far glare and shade move a card whose rim cannot be seen
LEAST_SWATCH_STEP = 0.6  # ΔE from the card round it: less is the card's own unevenness


class Card(NamedTuple):
    colour: Pixels
    swatches: Mask


def on_card(smooth: Pixels, body: Mask, floor: Array, reach: int) -> Card | None:
    """None unless the body is a card of swatches."""
    if min(body.shape) < 6 * reach:
        return None
    inside = trimmed(body, max(2, reach // 2))
    rim = inside & ~trimmed(inside, 1)
    if not rim.any():
        return None
    card = typical(smooth, rim)
    around = difference(sample(smooth, rim, 400), card)
    limit = float(np.clip(4 * np.median(around), 1.5, 6))
    if tint(card) > CARD_TINT or np.mean(around < limit) < CARD_RIM:
        return None
    if np.mean(difference(sample(smooth, inside, 400), card) > limit) < LEAST_ON_CARD:
        return None
    swatches = wide_parts(filled(_unlike(smooth, card, limit) & inside), reach * 2 // 3)
    shapes = [part for _, part in islands(swatches)]
    if len(shapes) < 2 or swatches.sum() < LEAST_ON_CARD * body.sum():
        return None
    if np.mean(difference(sample(smooth, swatches, 400), floor) < 5) > 0.5:
        return None  # the holes of a coarse mesh
    if np.median([squareness(part) for part in shapes]) <= LEAST_SQUARE:
        return None
    least = LIKE_SIZES[0] * _usual_width(swatches) ** 2
    for box, part in islands(swatches):
        if part.sum() < least and (rim[window(box)] & part).any():  # the card's own shadow
            swatches[window(box)] &= ~part
    return Card(card, swatches)


def card_in_clutter(smooth: Pixels, valid: Mask, reach: int) -> Card | None:
    """A black or white card in a view with no plain floor, known by its like rectangles."""
    colours = sample(smooth, trimmed(valid, min(valid.shape) // 4))
    colours = colours[np.argsort(level(colours))]
    best, most = None, LEAST_IN_CLUTTER - 1
    for share in (0.04, 0.12, 0.25, 0.9) if len(colours) > 100 else ():
        card = np.median(colours[int(share * len(colours)) :][: len(colours) // 25], axis=0)
        if tint(card) > CARD_TINT:
            continue
        unlike = wide_parts(_unlike(smooth, card, UNEVEN_CARD), reach * 2 // 3)
        inner = trimmed(valid, 1)
        shapes = [
            (box, part)
            for box, part in islands(unlike)
            if min(box[2:]) > max(2 * reach, max(box[2:]) / 3)
            and inner[window(box)].all()
            and squareness(part) > LEAST_SQUARE
        ]
        usual = np.median([part.sum() for _, part in shapes] or 0)
        shapes = [each for each in shapes if LIKE_SIZES[0] < each[1].sum() / usual < LIKE_SIZES[1]]
        if len(shapes) > most:
            best, most = Card(card, np.zeros_like(valid)), len(shapes)
            for box, part in shapes:
                best.swatches[window(box)] |= filled(part)
    return best


def gaps(swatches: Mask) -> Mask:
    """The middles of the places among the swatches that have room for another."""
    corners = cv2.boxPoints(cv2.minAreaRect(cv2.findNonZero(as_bytes(swatches))))
    among = cv2.fillConvexPoly(np.zeros(swatches.shape, np.uint8), corners.astype(np.int32), (1,))
    return trimmed((among > 0) & ~swatches, round(0.45 * _usual_width(swatches)))


def faint_swatches(smooth: Pixels, swatches: Mask) -> Mask:
    """Those in the gaps, which are nearly of the card's colour: a black on a black card."""
    width, found = _usual_width(swatches), np.zeros_like(swatches)
    near = grown(swatches, max(2, round(0.07 * width)))
    for box, _ in islands(gaps(swatches)):
        middle = np.zeros_like(swatches)
        middle[box.y + box.height // 2, box.x + box.width // 2] = True
        room = grown(middle, round(0.75 * width)) & ~near
        rim, inner = room & ~grown(middle, round(0.58 * width)), grown(middle, round(width / 4))
        if not rim.any():
            continue
        own, card = typical(smooth, inner), typical(smooth, rim)
        if difference(own, card) < LEAST_SWATCH_STEP:
            continue
        like = np.zeros_like(room)
        like[room] = difference(smooth[room], own) < difference(smooth[room], card)
        body = wide_parts(filled(like), round(width / 5))
        if 0.6 < body.sum() / width**2 < 1.5 and squareness(body) > LEAST_SQUARE:
            found |= body
    return found


def _usual_width(swatches: Mask) -> float:
    return float(np.median([part.sum() for _, part in islands(swatches)]) ** 0.5)


def _unlike(smooth: Pixels, card: Pixels, limit: float) -> Mask:
    contrast = difference(smooth, card)
    # Blur spreads a strong colour over a narrow gap, so each edge is put at half its own height.
    half = 0.5 * cv2.dilate(contrast, np.ones((5, 5), np.uint8))
    return np.asarray(contrast > np.maximum(limit, half))
