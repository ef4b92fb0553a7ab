"""What lies on a solid cloth without being its colour: labels, pins, glints, folds, shadows."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from station.imaging.box import Box
from station.imaging.raw import Pixels
from station.masks.appearance import (
    appearance,
    blurred_within,
    difference,
    level,
    lightness_and_chroma,
    slope,
)
from station.masks.averages import sample, typical
from station.masks.shapes import depth, filled, grown, islands, scatter, trimmed, window
from station.spectra.types import Mask

STANDS_OUT = 4.5  # times the texture's own spread: a weave does not reach it by chance
LEAST_BLEMISH = 0.8  # ΔE: anything weaker is left to the levelness
FOREIGN = 6.0  # ΔE: with a sharp edge as well, it is an object and no stain
SHARP = 0.2  # of a spot's height, from one element to the next: a stain spreads more softly
LEAST_GLINT = 3.0  # ΔE of added white light: less may be a pale patch in the dyeing
FOLD_LENGTH = 4.0  # times its width
NARROW = 0.035  # of the piece's side, from a streak's edge to its middle
FLECKS = 10  # so many small spots, all over the piece, are its own neps or slubs
MOST_OBJECTS, MOST_COVERED = 6, 0.45  # more labels than this, or more of the piece, is a pattern
PAPER_WHITE = 0.55  # of white: the least that a paper label reflects
PAPER_TINT = 8.0  # ΔE from grey
PATTERN = 4.0  # ΔE, the spread that is left once a weave is blurred away
_STRONGEST_EDGE = 18.0  # ΔE: a sharp step of this height is no stain, whatever the peak beside it
_SPECK = 50  # elements


class BlemishKind(StrEnum):
    OBJECT = "label or pin"
    MARK = "spot"  # sharp, and no white paper: the head of a pin, or a blot if it is wider
    EDGE = "frayed edge"
    GLINT = "glint"
    SHADE = "fold or shadow"


@dataclass(frozen=True, eq=False)
class Blemish:
    kind: BlemishKind
    box: Box
    share: float  # of the piece
    width: float  # at its widest, in elements
    responses: Pixels  # of its core


def find_blemishes(
    picture: Pixels, inside: Mask, *, again: bool = True
) -> tuple[Mask, list[Blemish], bool]:
    """Where they lie, what they are, and whether the cloth is patterned instead.

    A stain is no blemish: it belongs to the cloth, and shows in its levelness. Whole spots are
    taken out with a margin, light or dark alike, so the texture that remains keeps its mean.
    """
    smooth = blurred_within(picture, inside, 1.2)
    cloth = typical(smooth, inside)
    lightness, chroma = lightness_and_chroma(appearance(smooth) - appearance(cloth))
    # Spreads come from the quieter 40 %, which folds and labels do not reach.
    spreads = [
        float(np.quantile(np.abs(sample(each, inside, 1000)), 0.4)) * factor
        for each, factor in ((lightness, 1.9), (chroma, 1.2))
    ]
    limits = [max(LEAST_BLEMISH, STANDS_OUT * spread) for spread in spreads]
    excess = np.maximum(np.abs(lightness) / limits[0], chroma / limits[1]) * inside
    left_out = np.zeros_like(inside)
    if np.linalg.norm(spreads) > PATTERN * (2 if _only_shaded(sample(smooth, inside)) else 1):
        return left_out, [], True
    if excess.max() < 1:
        return left_out, [], False

    height = np.hypot(lightness, chroma)
    steepness, rim = slope(height), inside & ~trimmed(inside, 1)
    area = np.count_nonzero(inside)
    spots = [
        (box, spot) for box, spot in islands(excess > 0.5) if excess[window(box)][spot].max() > 1
    ]
    flecks = np.zeros_like(inside)
    small = [(box, spot) for box, spot in spots if spot.sum() < 0.02 * area]
    for box, spot in small:
        flecks[window(box)] |= spot
    flecked = len(small) >= FLECKS and scatter(flecks, inside) > 0.5
    usual = np.median([height[window(box)][spot].max() for box, spot in small]) if flecked else 0
    dotted = usual > 2 * FOREIGN and np.median([spot.sum() for _, spot in small]) > 0.008 * area

    found, objects = [], np.zeros_like(inside)
    for box, spot in spots:
        within = window(box)
        peak = float(height[within][spot].max())
        glaring = picture[within][spot].min(axis=1).max() > 1  # brighter than any cloth
        if flecked and not glaring and spot.sum() < 0.04 * area and peak < 2.5 * usual:
            continue
        colour = smooth[within][spot & (height[within] >= peak / 2)].mean(axis=0)
        # The deepest shadows of a pile are steep too, but barely stand out from the rest of it.
        edge = steepness[within][spot].max() / SHARP * (peak > 7 * spreads[0])
        sharp = edge > peak
        kind = _kind(spot, colour, cloth, peak, sharp, rim[within][spot].sum() / spot.sum() ** 0.5)
        # A label's writing, or a pin beside it, stands out further than its edge does.
        label = _is_paper(cells := picture[within][spot]) and cells.mean() > 1.05 * cloth.mean()
        if not kind and peak > FOREIGN and edge > min(peak / (1 + label), _STRONGEST_EDGE):
            kind, sharp = BlemishKind.OBJECT, True
        if kind in (BlemishKind.OBJECT, BlemishKind.EDGE):
            # A faint fold or stain may run into it, and is left to a second look.
            spot = filled(spot & (excess[within] > 1) & (height[within] > 0.1 * peak))
            objects[within] |= spot
            if kind is BlemishKind.OBJECT and not _is_paper(picture[within][spot]):
                kind = BlemishKind.MARK
        if kind:
            placed = np.zeros_like(inside)
            placed[within] = spot
            # A soft spot fades on beyond where it can be seen.
            left_out |= placed if sharp else grown(placed, round(0.3 * depth(spot).max()))
            core = spot & (height[within] >= peak / 2)
            if kind is BlemishKind.MARK:  # a pin may lie against a label
                core &= ~grown(filled(_paper(picture[within]) & spot), 3)
            width = 2 * float(depth(core).max())
            found.append(Blemish(kind, box, float(spot.sum() / area), width, colour))
    motifs = [each.share for each in found if each.kind in (BlemishKind.OBJECT, BlemishKind.MARK)]
    if len(motifs) > MOST_OBJECTS or sum(motifs) > MOST_COVERED or (flecked and dotted):
        return np.zeros_like(inside), [], True
    left_out = grown(left_out, 2)
    # The shaft of a pin and the lit flank of a fold are faint, but narrow and joined to the rest.
    beside = grown(left_out, 1)
    for box, spot in islands((excess > 0.5) & ~left_out) if found else ():
        if (beside[window(box)] & spot).any() and depth(spot).max() < 1 + NARROW * area**0.5:
            left_out[window(box)] |= spot
    if again and objects.any() and (rest := inside & ~left_out).sum() > 0.3 * area:
        more, others, _ = find_blemishes(picture, rest, again=False)
        left_out |= more
        found += [each for each in others if each.kind is not BlemishKind.EDGE]
    return left_out, found, False


def _only_shaded(cells: Pixels) -> bool:
    """Whether they are one colour in more and less light, as the tufts of a pile are."""
    levels = level(cells).clip(1e-4)
    evened = cells * (np.median(levels) / levels)[:, None]
    return bool(np.quantile(difference(evened, np.median(evened, axis=0)), 0.9) < 0.75 * PATTERN)


def _is_paper(cells: Pixels) -> bool:
    return bool(_paper(cells).mean() > 0.3)


def _paper(cells: Pixels) -> Mask:
    _, chroma = lightness_and_chroma(appearance(cells))
    return np.asarray((cells.min(axis=-1) > PAPER_WHITE) & (chroma < PAPER_TINT))


def _kind(
    spot: Mask, colour: Pixels, cloth: Pixels, peak: float, sharp: bool, on_rim: float
) -> BlemishKind | None:
    """None for a stain. `on_rim` is the spot's length along the piece's edge, over its size."""

    def explained_by(model: Pixels) -> bool:
        misfit, whole = np.linalg.norm(appearance([model, cloth]) - appearance(colour), axis=1)
        return bool(misfit < 0.3 * whole + 0.2)

    long = spot.sum() > FOLD_LENGTH * (2 * depth(spot).max() - 1) ** 2
    shaded = explained_by(cloth * colour.sum() / max(float(cloth.sum()), 1e-6))
    if shaded and (long or on_rim > 1):
        return BlemishKind.SHADE
    if sharp and on_rim > 1.5 and depth(spot).max() < 4:
        return BlemishKind.EDGE
    if sharp and peak > FOREIGN:
        return BlemishKind.OBJECT
    added = (colour - cloth).mean()
    if (
        added > 0
        and (peak > LEAST_GLINT or long or (sharp and spot.sum() < _SPECK))
        and explained_by(cloth + added)
    ):
        return BlemishKind.GLINT
    return BlemishKind.OBJECT if sharp and peak > FOREIGN / 2 and (long or on_rim > 1) else None
