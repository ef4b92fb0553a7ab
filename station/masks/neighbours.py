"""The light that pieces on a tray pass to each other."""

import numpy as np

from station.imaging.raw import Pixels
from station.masks.appearance import usable
from station.masks.averages import block_means
from station.masks.pieces import Piece
from station.masks.shapes import window
from station.spectra.types import Array

_BLOCKS = 48  # along the shorter side


def neighbour_contrast(picture: Pixels, pieces: list[Piece], reach: float) -> Array:
    """(pieces, channels): how much lighter each piece's surroundings are than bare ground.

    It is a mean over the surroundings, weighted as a lens's glare is: evenly within `reach`
    elements, and by the inverse cube of distance beyond. If a share `s` of all light is spread so,
    a piece reads `s` times this above what it would read lying alone. Only a measurement of the
    cabinet and lens can give `s` and `reach`.
    """
    picture, _ = usable(picture, None)
    side = max(1, min(picture.shape[:2]) // _BLOCKS)
    blocks = []
    for piece in pieces:
        means, shares = block_means(picture[window(piece.box)], piece.outline, side)
        held = shares > 0
        places = (np.argwhere(held) + 0.5) * side + (piece.box.y, piece.box.x)
        excess = means[held] - (0 if piece.ground is None else piece.ground)
        blocks.append((places, shares[held], excess * shares[held, None] * side**2))
    contrasts = np.zeros((len(pieces), picture.shape[2]))
    if len(pieces) < 2:
        return contrasts
    for index, (places, shares, _) in enumerate(blocks):
        others = blocks[:index] + blocks[index + 1 :]
        sources, light = (np.vstack([other[column] for other in others]) for column in (0, 2))
        inner = places[shares >= shares.max() * 0.99]
        inner = inner[:: max(1, len(inner) // 16)]
        squares = ((inner[:, None] - sources) ** 2).sum(axis=2) + reach**2
        contrasts[index] = (reach / (2 * np.pi) / squares**1.5).mean(axis=0) @ light
    return contrasts
