"""A print's colours, and matching them to a standard print's."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from station.errors import FrameError
from station.imaging.raw import Pixels
from station.masks.appearance import appearance, blurred, difference, length, usable
from station.masks.averages import Average, average, binned, sample
from station.masks.cloth import inside_edges
from station.masks.segments import segments
from station.masks.shapes import depth, grown, nearest_of, unbinned
from station.spectra.types import Mask

LEAST_AREA = 0.02  # of a print: a smaller colour is not judged, and is not missing or extra
JUDGED_AREA = 0.8 * LEAST_AREA  # since a colour of just that area may be found a little smaller
SAME_COLOUR = 8.0  # ΔE: further off, it is another colour rather than the same one off shade
STRAY = 4.0  # ΔE beyond any mixture of the colours round it: a line or dot of another colour
_AREA_WEIGHT = 1.0  # ΔE that a doubled area counts for, between two colours that are nearly alike
MOST_CELLS = 600_000  # a larger print is binned; with fewer, a dot of 6 mm has no inside
_EDGE = 0.05  # of the way from the piece's edge to its middle; frays fall out as strays anyway


@dataclass(frozen=True, eq=False)
class PrintColour:
    mask: Mask  # its cells, clear of every edge
    average: Average
    area: float  # its share of the print


@dataclass(frozen=True, eq=False)
class PrintColours:
    """The areas of `colours` and `minor`, and `unmeasured`, add up to 1."""

    colours: list[PrintColour]  # of LEAST_AREA or more, the largest first
    minor: list[PrintColour]
    unmeasured: float  # lines and dots of other colours, too fine to have an inside


@dataclass(frozen=True)
class ColourMatch:
    pairs: list[tuple[int, int]]  # indices of the standard's colour and the piece's
    missing: list[int]  # the standard's colours that the piece lacks
    extra: list[int]  # the piece's colours that the standard lacks


def print_colours(cells: Pixels, outline: Mask | None = None, expected: int = 1) -> PrintColours:
    """From the cells of a piece's box. Give a standard's number of colours as `expected`."""
    cells, inside = usable(cells, None)
    if outline is not None:
        inside &= inside_edges(outline, cells.shape, _EDGE)
    side = min(int(np.ceil(np.sqrt(inside.size / MOST_CELLS))), *inside.shape)
    picture, within = binned(cells, side), binned(inside.astype(np.float32), side) > 0.999
    interiors = [segment.inside for segment in segments(picture, expected, within)]
    if not interiors:
        raise FrameError(
            "The print has no flat colour large enough to measure: move the camera in."
        )
    interiors = [_core(interior) for interior in interiors]
    averages = [average(picture, interior) for interior in interiors]
    means = np.array([each.responses for each in averages], np.float32)
    owners, strays = _owners(picture, within, interiors, means)
    areas = np.bincount(owners[within & ~strays], minlength=len(means)) / within.sum()

    found = [
        PrintColour(unbinned(interiors[n], side, inside.shape), averages[n], float(areas[n]))
        for n in np.argsort(-areas)
    ]
    count = sum(colour.area >= JUDGED_AREA for colour in found)
    return PrintColours(found[:count], found[count:], float(strays[within].mean()))


def match_colours(
    differences: ArrayLike, standard_areas: ArrayLike, areas: ArrayLike
) -> ColourMatch:
    """Pair colours one to one, by ΔE from each of the standard's (rows) to each of the piece's.

    Give the minor colours of both too, so that one near the limit of area is not called missing or
    extra. Position plays no part, so the piece may lie anywhere and any way round.
    """
    from scipy.optimize import linear_sum_assignment  # slow to import

    wanted, found = np.asarray(standard_areas, float), np.asarray(areas, float)
    apart = np.asarray(differences, float).reshape(len(wanted), len(found))
    sizes = np.abs(np.log2((wanted[:, None] + 1e-3) / (found + 1e-3)))
    costs = np.where(apart < SAME_COLOUR, apart + _AREA_WEIGHT * sizes.clip(max=4), 2 * SAME_COLOUR)
    pairs = [
        (int(row), int(column))
        for row, column in zip(*linear_sum_assignment(costs), strict=True)
        if apart[row, column] < SAME_COLOUR
    ]
    missing, extra = (
        [
            int(index)
            for index in np.flatnonzero(shares >= JUDGED_AREA)
            if all(pair[side] != index for pair in pairs)
        ]
        for side, shares in enumerate((wanted, found))
    )
    return ColourMatch(pairs, missing, extra)


def _core(interior: Mask) -> Mask:
    """Without its outermost cells where it can spare them, since printed edges spread."""
    core = depth(interior) > 1.5
    return core if core.sum() > max(100, 0.3 * interior.sum()) else interior


def _owners(
    picture: Pixels, within: Mask, interiors: list[Mask], means: Pixels
) -> tuple[np.ndarray, Mask]:
    """The colour that each cell counts towards, and the cells that no colour explains."""
    smooth = blurred(picture, 0.7)
    owners = nearest_of(interiors)
    painted, around = means[owners], np.ones((9, 9), np.uint8)
    mixture = np.clip(smooth, cv2.erode(painted, around), cv2.dilate(painted, around))
    looks = appearance(smooth)
    misfit = length(looks - appearance(mixture))
    # A line may lie between two colours and still be no mixture: unlike an edge, it is a ridge.
    lamps = np.split(smooth, smooth.shape[2] // 3, axis=2)
    unlined = np.dstack([cv2.medianBlur(np.ascontiguousarray(lamp), 5) for lamp in lamps])
    ridge = length(looks - appearance(unlined))
    swing = cv2.morphologyEx(looks, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
    misfit = np.maximum(misfit, ridge * (ridge > 0.4 * length(np.asarray(swing, np.float32))))
    texture = np.median(sample(difference(smooth, painted), np.any(interiors, axis=0)))
    alike = STRAY + 3 * texture
    strays = within & (misfit > alike)
    # Only a line's middle is counted, and not the blur on either side of it.
    strays &= misfit > 0.5 * cv2.dilate(misfit, np.ones((3, 3), np.uint8))
    # An edge is shared out at half way in light, since a dark colour's inside stops further short.
    edges = within & ~np.any(interiors, axis=0)
    # Narrow ground between two motifs has no inside, and is known by its look.
    narrow = (
        grown(owners == n, 4) & (length(looks - look) < alike)
        for n, look in enumerate(appearance(means))
    )
    nearby = np.column_stack(
        [(grown(a, 6) | grown(b, 2))[edges] for a, b in zip(interiors, narrow, strict=True)]
    )
    costs = np.where(nearby, length(picture[edges][:, None] - means), np.inf)
    owners[edges] = np.where(nearby.any(axis=1), costs.argmin(axis=1), owners[edges])
    # A fine line in one of the print's own colours belongs to that colour.
    apart = length(appearance(picture[strays])[:, None] - appearance(means))
    known = apart.min(axis=1) < alike
    owners[strays] = np.where(known, apart.argmin(axis=1), owners[strays])
    strays[strays] = ~known
    return owners, strays
