"""Telling a stain or an unlevel dyeing from the cloth's own texture."""

from dataclasses import dataclass

import cv2
import numpy as np

from station.imaging.box import Box
from station.imaging.raw import Pixels
from station.masks.appearance import appearance, difference, length, lightness_and_chroma
from station.masks.averages import block_means
from station.masks.shapes import bounds, islands, window
from station.spectra.types import Array, Mask

LEAST_UNLEVEL = 0.5  # ΔE: the flat field and the lie of the cloth can make less than this
BEYOND_TEXTURE = 4.5  # times what texture gives an area of that size, among some 400 tried
_BLOCKS = 144
_SPANS = 1, 2, 4  # in blocks
# Noise falls in step with the span. Slubs and heather run across blocks, so theirs falls slower.
_FALL = 0.5


@dataclass(frozen=True, eq=False)
class Levelness:
    """The area that stands out most from the texture, and the rest of the piece.

    The ΔE between `worst` and `usual` is the levelness. It is only texture unless `unlevel`.
    """

    unlevel: bool
    usual: Array  # responses
    worst: Array
    box: Box  # where the worst lies
    share: float  # of the piece, that the worst covers
    blocks: Array  # (n, channels): the means of equal blocks, for a map
    boxes: list[Box]  # of those blocks


def levelness(picture: Pixels, mask: Mask, scale: int = 1) -> Levelness | None:
    """None if the mask is too small to tell. Boxes are `scale` times the picture's elements."""
    extent = bounds(mask)
    side = max(3, round((extent.width * extent.height / _BLOCKS) ** 0.5))
    if min(extent.width, extent.height) < side:
        return None
    means, shares = block_means(picture[window(extent)], mask[window(extent)], side)
    held = shares > 0.5 * np.quantile(shares[shares > 0], 0.75)
    looks = appearance(means)
    steps = np.vstack(
        [
            (looks[1:] - looks[:-1])[held[1:] & held[:-1]],
            (looks[:, 1:] - looks[:, :-1])[held[:, 1:] & held[:, :-1]],
        ]
    )
    if len(steps) < 8:
        return None
    # Texture changes from each block to the next, and a stain or a drift at few of them.
    lightness, chroma = lightness_and_chroma(steps)
    texture = 1.05 * np.median(np.abs(lightness)) + 1e-3, 0.7 * np.median(chroma) + 1e-3
    centre = np.median(looks[held], axis=0)

    weight = held.astype(np.float32)
    best, peak = -1.0, (looks, held, 0, 0)
    for span in _SPANS:
        share = cv2.blur(weight, (span, span), borderType=cv2.BORDER_CONSTANT)
        total = cv2.blur(looks * weight[..., None], (span, span), borderType=cv2.BORDER_CONSTANT)
        offsets = np.asarray(total / np.maximum(share, 1e-6)[..., None] - centre, np.float32)
        lightness, chroma = lightness_and_chroma(offsets)
        excess = np.maximum(np.abs(lightness) / texture[0], chroma / texture[1]) * span**_FALL
        score = np.minimum(excess / BEYOND_TEXTURE, length(offsets) / LEAST_UNLEVEL)
        score *= held & (share > 0.7)
        if score.max() > best:
            best, peak = float(score.max()), (offsets, held, *divmod(int(score.argmax()), held.shape[1]))

    offsets, _, row, column = peak
    towards = offsets[row, column]
    alike = held & (offsets @ towards >= 0.7 * towards @ towards)
    worst = np.zeros_like(held)
    for box, part in islands(alike):
        if box.y <= row < box.y + box.height and box.x <= column < box.x + box.width:
            worst[window(box)] |= part
    rest = held & ~worst if (held & ~worst).any() else held
    usual, odd = np.median(means[rest], axis=0), means[worst].mean(axis=0)

    def placed(box: Box) -> Box:
        x, y = box.x * side, box.y * side
        size = min(box.width * side, extent.width - x), min(box.height * side, extent.height - y)
        return Box(*(int(scale * value) for value in (extent.x + x, extent.y + y, *size)))

    return Levelness(
        unlevel=bool(best >= 1 and difference(usual, odd) >= 0.8 * LEAST_UNLEVEL),
        usual=usual.astype(float),
        worst=odd.astype(float),
        box=placed(bounds(worst)),
        share=float(worst.sum() / held.sum()),
        blocks=means[held].astype(float),
        boxes=[placed(Box(x, y, 1, 1)) for y, x in np.argwhere(held).tolist()],
    )
