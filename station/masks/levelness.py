"""Telling a stain or an unlevel dyeing from the cloth's own texture."""

from dataclasses import dataclass

import cv2
import numpy as np

from station.imaging.box import Box
from station.imaging.raw import Pixels
from station.masks.appearance import appearance, difference, length, lightness_and_chroma
from station.masks.averages import block_means, typical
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


def levelness(picture: Pixels, mask: Mask, scale: int = 1) -> Levelness | None:
    """None if the mask is too small to tell. Boxes are `scale` times the picture's elements."""
    extent = bounds(mask)
    side = max(3, round((extent.width * extent.height / _BLOCKS) ** 0.5))
    if min(extent.width, extent.height) < side:
        return None
    means, shares = block_means(picture[window(extent)], mask[window(extent)], side)
    fullness = np.minimum(shares / np.quantile(shares[shares > 0], 0.75), 1)
    held = fullness > 0.5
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
    # The upper tenth counts too, for sparse neps. The factors give the spread of a bell curve.
    texture = [
        float((np.quantile(np.abs(sizes), [0.5, 0.9]) * factors).max()) + 1e-3
        for sizes, factors in ((lightness, (1.05, 0.43)), (chroma, (0.75, 0.4)))
    ]
    centre = np.median(looks[held], axis=0)

    weight = held.astype(np.float32)
    best, peak = -1.0, (looks, 0, 0)
    for span in _SPANS:
        share = cv2.blur(weight, (span, span), borderType=cv2.BORDER_CONSTANT)
        total = cv2.blur(looks * weight[..., None], (span, span), borderType=cv2.BORDER_CONSTANT)
        offsets = np.asarray(total / np.maximum(share, 1e-6)[..., None] - centre, np.float32)
        lightness, chroma = lightness_and_chroma(offsets)
        excess = np.maximum(np.abs(lightness) / texture[0], chroma / texture[1]) * span**_FALL
        excess *= fullness if span == 1 else 1  # a part of a block is noisier
        score = np.minimum(excess / BEYOND_TEXTURE, length(offsets) / LEAST_UNLEVEL)
        score *= held & (share > 0.7)
        if score.max() > best:
            row, column = divmod(int(score.argmax()), held.shape[1])
            best, peak = float(score.max()), (offsets, row, column)

    offsets, row, column = peak
    strength = max(float(np.linalg.norm(offsets[row, column])), 1e-9)
    along = (looks - centre) @ (offsets[row, column] / strength) * held
    # A wide span dilutes a small stain, so its core is taken from single blocks, less their noise.
    near = np.zeros_like(held)
    near[max(row - 2, 0) : row + 3, max(column - 2, 0) : column + 3] = True
    core = max(strength, float(along[near].max()) - 2 * max(texture))
    alike = held & (along >= min(0.75 * core, along[near].max()))
    worst = np.zeros_like(held)
    for place, part in islands(alike):
        if (near[window(place)] & part).any():
            worst[window(place)] |= part
    if not worst.any():
        worst[row, column] = True
    rest = held & ~worst if (held & ~worst).any() else held
    usual, odd = np.median(means[rest], axis=0), means[worst].mean(axis=0)

    x, y, width, height = (side * value for value in bounds(worst))
    box = extent.x + x, extent.y + y, min(width, extent.width - x), min(height, extent.height - y)

    # A chance cluster of neps moves an area's mean, but leaves its usual cell as it was.
    cells = np.repeat(np.repeat(worst, side, 0), side, 1)[: extent.height, : extent.width]
    picture, mask = picture[window(extent)], mask[window(extent)]
    size = difference(usual, odd)
    unlevel = best >= 1 and size >= 0.8 * LEAST_UNLEVEL and (mask & ~cells).any()
    unlevel = (
        unlevel and difference(*(typical(picture, mask & c) for c in (cells, ~cells))) > size / 2
    )
    return Levelness(
        unlevel=bool(unlevel),
        usual=usual.astype(float),
        worst=odd.astype(float),
        box=Box(*(scale * value for value in box)),
        share=float(worst.sum() / held.sum()),
    )
