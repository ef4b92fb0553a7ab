"""Finding the pieces that lie on the floor."""

from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np

from station.errors import InputError
from station.imaging.box import Box
from station.imaging.raw import Pixels
from station.masks import cards, parting
from station.masks.appearance import blurred, difference, level, roughness, tint, usable
from station.masks.averages import sample, typical
from station.masks.blemishes import PAPER_TINT, PAPER_WHITE
from station.masks.doubts import MaskDoubt
from station.masks.floor import LEAST_WEAVE, SAME_FLOOR, Floor, ground_in_view
from station.masks.foreground import Foreground, foreground
from station.masks.shapes import bounds, convex, islands, squareness, trimmed, wide_parts, window
from station.spectra.types import Array, Mask

MOST_PIECES = 48  # on one tray
LEAST_WIDTH = 0.035  # of the view's shorter side, about 10 mm: less has no inside to measure
CLEAR_CONTRAST = 1.5  # ΔE: a smooth patch nearer to the floor than this may be a mark on it
WHOLE_CUTTING = 0.7  # of the rectangle round it: a faint piece that fills less is partly seen
FLOOR_TINT = 8.0  # ΔE from grey: the floor of a viewing cabinet is neutral
LEAST_BARE_RIM = 0.5  # of the view's edge: with less floor there, it may be a print's ground
LEAST_TRAY = 0.1  # of the view: less, lying on a cloth, is labels on a sample that fills it
LEAST_CONVEX = 0.8  # of its convex hull: a torn cutting with a label over its edge fills more
ODD_SIZES = 0.3, 1.7  # times the tray's median area: a scrap, and two pieces taken as one
INK_SHARES = 0.02, 0.28  # of a label: lace shows more floor than this through its holes


class FloorView(StrEnum):
    """What the camera looks at."""

    PIECES = "pieces"
    EMPTY = "nothing lies here"
    FILLED = "one cloth fills the view"
    UNSURE = "cannot tell"


@dataclass(frozen=True, eq=False)
class Piece:
    box: Box
    outline: Mask  # within the box: all of the piece, with its edges, holes and labels
    ground: Array | None  # the responses of the floor or card under it, if that was seen
    doubts: tuple[MaskDoubt, ...] = ()

    @property
    def area(self) -> int:
        return int(np.count_nonzero(self.outline))

    @property
    def centre(self) -> tuple[float, float]:
        return self.box.x + self.box.width / 2, self.box.y + self.box.height / 2

    def doubting(self, doubt: MaskDoubt) -> "Piece":
        return self if doubt in self.doubts else replace(self, doubts=(*self.doubts, doubt))

    def part(self, mask: Mask) -> "Piece":
        """The piece cut down to a mask within its box."""
        x, y, width, height = box = bounds(mask)
        moved = Box(self.box.x + x, self.box.y + y, width, height)
        return replace(self, box=moved, outline=mask[window(box)])


@dataclass(frozen=True, eq=False)
class Finding:
    view: FloorView
    pieces: list[Piece] = field(default_factory=list)  # in reading order; one if FILLED
    doubts: tuple[MaskDoubt, ...] = ()  # of the whole view; each piece has its own too
    labels: list[Box] = field(default_factory=list)  # written paper, lying apart
    woven: bool = False  # the ground is as rough as cloth


def find_pieces(
    picture: Pixels,
    valid: Mask | None = None,
    floor: Floor | None = None,
    *,
    whole: bool = False,
) -> Finding:
    """What lies in a picture of 400 to 1000 elements across.

    With `whole`, a body of several colours stays one piece, as a print or a strip must. Otherwise
    a card is parted into its swatches, and two plain pieces that lie edge to edge are parted.
    """
    picture, valid = usable(picture, valid)
    if floor and floor.responses.shape != picture.shape[2:]:
        raise InputError("The floor was seen under other lamps than this picture.")
    reach = max(2, round(LEAST_WIDTH * min(valid.shape) / 2))
    valid = trimmed(valid, 3)  # the reach of the blur
    if not trimmed(valid, reach).any():
        return Finding(FloorView.UNSURE)
    smooth, rough = blurred(picture, 0.8), roughness(picture)
    ground = ground_in_view(smooth, rough, valid, floor)
    seen = foreground(smooth, rough, valid, ground, reach, whole)
    view = _bare_view(ground, floor)
    doubts: tuple[MaskDoubt, ...] = (MaskDoubt.SCRAPS,) if seen.scraps.any() else ()

    rim = valid & ~trimmed(valid, 2)
    pieces = [
        piece
        for box, body in islands(seen.bodies)
        if trimmed(body, reach - 1).any()
        for found in [
            _doubted(Piece(box, body, ground.responses), smooth, seen, rough, rim, ground)
        ]
        for piece in _parted(found, smooth, seen, ground, reach, whole)
    ]
    is_floor, woven = bool(floor and floor.could_be(ground)), ground.roughness > LEAST_WEAVE
    crowded = not is_floor and np.mean(seen.contrast[rim] < 2 * SAME_FLOOR) < LEAST_BARE_RIM
    all_of_it = Piece(bounds(valid), valid[window(bounds(valid))], None)
    if crowded and not whole and (card := cards.card_in_clutter(smooth, valid, reach)):
        swatches = _swatches(Box(0, 0, *valid.shape[::-1]), smooth, card)
        if len(swatches) >= len(pieces):
            return Finding(FloorView.UNSURE, reading_order(swatches), (MaskDoubt.NO_FLOOR,))
    if not pieces:
        if view is FloorView.FILLED:
            return Finding(view, [all_of_it])
        return Finding(FloorView.UNSURE if doubts else view, doubts=doubts)

    cut_off = sum(MaskDoubt.CUT_OFF in piece.doubts for piece in pieces)
    labelled = whole and woven and sum(piece.area for piece in pieces) < LEAST_TRAY * valid.sum()
    if view is FloorView.FILLED and (crowded or cut_off > 2 or labelled):
        return Finding(view, [all_of_it], (MaskDoubt.OTHER_GROUND,))
    if crowded or view is not FloorView.EMPTY or (cut_off > 2 and not is_floor):
        doubts += (MaskDoubt.OTHER_GROUND,)
    largest = max(piece.area for piece in pieces)
    labels = [piece for piece in pieces if piece.area < largest and _is_label(piece, picture)]
    pieces = _sized([piece for piece in pieces if piece not in labels])
    if len(pieces) > MOST_PIECES:
        doubts += (MaskDoubt.TOO_MANY,)
    faint = all(MaskDoubt.FAINT in piece.doubts for piece in pieces)
    view = FloorView.UNSURE if crowded or faint else FloorView.PIECES
    return Finding(view, reading_order(pieces), doubts, [label.box for label in labels], woven)


def reading_order(pieces: list[Piece]) -> list[Piece]:
    """Row by row from the top left. A row is followed from piece to piece, so it may slant."""
    rows: list[list[Piece]] = []
    slant = _slant(pieces)

    def height(piece: Piece) -> float:
        return piece.centre[1] - slant * piece.centre[0]

    for piece in sorted(pieces, key=lambda piece: piece.centre[0]):
        steps = [
            abs(height(piece) - np.mean([height(each) for each in row[-3:]]))
            / max(piece.box.height, row[-1].box.height)
            if piece.centre[0] - row[-1].centre[0] > min(piece.box.width, row[-1].box.width) / 2
            else np.inf
            for row in rows
        ]
        if steps and min(steps) < 0.5:
            rows[int(np.argmin(steps))].append(piece)
        else:
            rows.append([piece])
    rows.sort(key=lambda row: float(np.mean([height(piece) for piece in row])))
    return [piece for row in rows for piece in row]


def _slant(pieces: list[Piece]) -> float:
    """The usual rise from a piece to its neighbour on the right."""
    centres = np.array([piece.centre for piece in pieces]).reshape(-1, 2)
    rises = []
    for steps in centres - centres[:, None]:
        if len(right := steps[np.abs(steps[:, 1]) < 0.5 * steps[:, 0]]):
            across, down = right[right[:, 0].argmin()]
            rises.append(down / across)
    return float(np.median(rises)) if len(rises) > 3 else 0.0


def _bare_view(ground: Floor, floor: Floor | None) -> FloorView:
    """What the ground is, were nothing lying on it. It is a cloth only on good evidence."""
    if floor and floor.could_be(ground):
        return FloorView.EMPTY
    if tint(ground.responses) > FLOOR_TINT:
        return FloorView.FILLED
    # It may be a felt that was laid on the floor since the calibration.
    return FloorView.UNSURE if ground.roughness > LEAST_WEAVE else FloorView.EMPTY


def _doubted(
    piece: Piece, smooth: Pixels, seen: Foreground, rough: Pixels, rim: Mask, ground: Floor
) -> Piece:
    within, body = window(piece.box), piece.outline
    if (
        difference(sample(smooth[within], body, 300).mean(axis=0), ground.responses)
        < CLEAR_CONTRAST
    ):
        woven = typical(rough[within], body) > ground.weave_limit
        if not (woven and squareness(body) > WHOLE_CUTTING):
            piece = piece.doubting(MaskDoubt.FAINT)
    if (rim[within] & body).any():
        piece = piece.doubting(MaskDoubt.CUT_OFF)
    if (seen.strands[within] & body).any():
        piece = piece.doubting(MaskDoubt.LOOSE_STRANDS)
    return piece


def _parted(
    piece: Piece, smooth: Pixels, seen: Foreground, floor: Floor, reach: int, whole: bool
) -> list[Piece]:
    if whole:
        return _touching([piece.part(mask) for mask in parting.at_necks(piece.outline)])
    within = window(piece.box)
    if card := cards.on_card(smooth[within], piece.outline, floor.responses, reach):
        return _swatches(piece.box, smooth, card)
    apart = [piece.part(m) for m in parting.at_gaps(seen.contrast[within], piece.outline, reach)]
    pieces = []
    # The shadow of a fold can look like a strip of floor, but has one colour on both sides.
    for each, twin in zip(apart, _repeated(apart, smooth), strict=True):
        each = each.doubting(MaskDoubt.TOUCHING) if twin else each
        necked = [each.part(mask) for mask in parting.at_necks(each.outline)]
        pieces += _touching(
            [
                part.part(mask)
                for part in necked
                for mask in parting.at_join(smooth[window(part.box)], part.outline)
            ]
        )
    return pieces


def _touching(parts: list[Piece]) -> list[Piece]:
    return parts if len(parts) == 1 else [part.doubting(MaskDoubt.TOUCHING) for part in parts]


def _repeated(pieces: list[Piece], smooth: Pixels) -> Mask:
    """For each, whether another has its colour."""
    if len(pieces) < 2:
        return np.zeros(len(pieces), bool)
    colours = np.array([typical(smooth[window(each.box)], each.outline) for each in pieces])
    return np.asarray((difference(colours[:, None], colours) < parting.LEAST_STEP).sum(axis=1) > 1)


def _swatches(place: Box, smooth: Pixels, card: cards.Card) -> list[Piece]:
    """`place` is the part of the picture that the card's mask covers."""
    faint, ground = cards.faint_swatches(smooth[window(place)], card.swatches), card.colour
    pieces = [
        Piece(
            box._replace(x=place.x + box.x, y=place.y + box.y), body, ground.astype(float), doubts
        )
        for mask, doubts in ((card.swatches, ()), (faint, (MaskDoubt.FAINT,)))
        for box, body in islands(mask)
    ]
    if _repeated(pieces, smooth).mean() > 0.5:
        pieces = [piece.doubting(MaskDoubt.CARD_OR_PRINT) for piece in pieces]
    if cards.gaps(card.swatches | faint).any():
        pieces = [piece.doubting(MaskDoubt.GAP_ON_CARD) for piece in pieces]
    return pieces


def _is_label(piece: Piece, picture: Pixels) -> bool:
    """Smooth white paper with writing on it."""
    inside = trimmed(piece.outline, 2)
    cells = picture[window(piece.box)]
    if not inside.any():
        return False
    paper = typical(cells, inside)
    if paper.min() < PAPER_WHITE or tint(paper) > PAPER_TINT:
        return False
    ink = inside & (level(cells) < 0.6 * paper.mean())
    if not INK_SHARES[0] < ink.sum() / inside.sum() < INK_SHARES[1]:
        return False
    # Writing is in thin strokes and leaves a margin, unlike the holes of a white lace.
    margin = inside & ~trimmed(inside, 1)
    in_strokes = wide_parts(ink, 2).sum() < 0.3 * ink.sum()
    return bool(in_strokes and ink[margin].mean() < 0.3 * ink[inside].mean())


def _sized(pieces: list[Piece]) -> list[Piece]:
    """With a doubt on any whose shape is odd, or whose size is far from the others'."""
    usual = np.median([piece.area for piece in pieces])
    for index, piece in enumerate(pieces):
        if piece.area < LEAST_CONVEX * convex(piece.outline).sum():
            pieces[index] = piece = piece.doubting(MaskDoubt.RAGGED)
        if piece.area < ODD_SIZES[0] * usual:
            pieces[index] = piece.doubting(MaskDoubt.SMALL)
        elif piece.area > ODD_SIZES[1] * usual:
            pieces[index] = piece.doubting(MaskDoubt.MAY_BE_SEVERAL)
    return pieces
