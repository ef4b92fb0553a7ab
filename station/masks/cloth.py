"""Masking and averaging one piece of cloth."""

from dataclasses import dataclass, field, replace

import numpy as np

from station.errors import FrameError
from station.imaging.box import Box
from station.imaging.raw import Pixels
from station.masks.appearance import usable
from station.masks.averages import Average, average, binned
from station.masks.blemishes import Blemish, find_blemishes
from station.masks.doubts import MaskDoubt
from station.masks.levelness import Levelness, levelness
from station.masks.openwork import find_openwork
from station.masks.shapes import depth, resized, unbinned
from station.masks.threads import measure_threads
from station.spectra.types import Array, Mask

EDGE = 0.14  # of the way from a piece's edge to its middle: frays, curl and shadow lie there
LEAST_EDGE = 4.0  # cells: the lens's blur, and the finder's
LEAST_CELLS = 36  # fewer give no mean worth reporting
MOST_HIDDEN = 0.5  # of the inside: beyond it, what is left may not be the cloth
LEAST_KEPT = 0.25  # of the inside, once the margins of what hides it are left out too
_WORKING_AREA = 80 * 80  # elements; a larger piece is binned towards it, which keeps its mean


@dataclass(frozen=True, eq=False)
class MaskedCloth:
    mask: Mask  # the cells that were measured
    average: Average
    levelness: Levelness | None  # None for a pattern, or too small a piece
    cover: float = 1.0  # the threads' share of the area; under 1 for lace, mesh and yarn
    blemishes: list[Blemish] = field(default_factory=list)  # what was left out
    doubts: tuple[MaskDoubt, ...] = ()


def inside_edges(outline: Mask, shape: tuple[int, ...], edge: float = EDGE) -> Mask:
    """The outline, stretched over a picture of this shape, without its edges."""
    deep = depth(outline)
    least = max(2.0, LEAST_EDGE * outline.shape[0] / shape[0])
    return resized(deep > max(least, edge * deep.max()), shape)


def mask_cloth(
    cells: Pixels,
    outline: Mask | None = None,
    ground: Array | None = None,
    *,
    openwork: bool | None = None,
) -> MaskedCloth:
    """Measure a piece from the full-resolution cells of its box.

    `outline` and `ground` are the piece's; the outline may be at the finder's coarser scale. With
    no outline, all the cells are cloth. Holes are looked for where the ground is known, unless
    `openwork` says that there are some or none.
    """
    cells, inside = usable(cells, None)
    if outline is not None:
        inside &= inside_edges(outline, cells.shape)
    if (area := np.count_nonzero(inside)) < LEAST_CELLS:
        raise FrameError("The piece is too small to measure: cut it larger, or move the camera in.")
    if openwork and ground is None:
        raise FrameError("Threads cannot be told from a floor that is not seen: leave some bare.")

    holes = None
    if ground is not None and openwork is not False:
        holes = find_openwork(cells, inside, ground, certain=bool(openwork))
    if holes and holes.likely:
        if not (threads := measure_threads(cells, inside, holes)):
            raise FrameError("The threads are too thin to measure: move the camera in.")
        even = levelness(cells, threads.mask)
        return MaskedCloth(threads.mask, threads.average, even, threads.cover, [], threads.doubts)

    side = max(1, min(round((area / _WORKING_AREA) ** 0.5), min(inside.shape) // 8))
    picture, held = binned(cells, side), binned(inside.astype(np.float32), side) > 0.999
    if not held.any():
        picture, held, side = cells, inside, 1
    left_out, blemishes, patterned = find_blemishes(picture, held)
    doubts = [MaskDoubt.PATTERNED] * patterned + [MaskDoubt.HOLES_OR_YARN] * bool(holes)
    kept = held & ~left_out
    if sum(each.share for each in blemishes) > MOST_HIDDEN or kept.sum() < LEAST_KEPT * held.sum():
        doubts.append(MaskDoubt.MUCH_LEFT_OUT)
        if kept.sum() * side**2 < LEAST_CELLS:
            kept, blemishes = held, []
    return MaskedCloth(
        unbinned(kept, side, inside.shape),
        average(picture, kept),
        None if patterned else levelness(picture, kept, side),
        blemishes=[
            replace(each, box=Box(*(side * v for v in each.box)), width=side * each.width)
            for each in blemishes
        ],
        doubts=tuple(doubts),
    )
