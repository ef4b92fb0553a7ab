"""Choosing what to measure: the one sample, every piece of a tray, or rectangles as given."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from station.errors import FrameError, Option
from station.imaging.box import Box
from station.masks.doubts import MaskDoubt
from station.masks.pieces import MOST_PIECES, ODD_SIZES, Finding, FloorView, Piece
from station.measuring.areas import Area, Areas, joined
from station.measuring.survey import FloorSurvey

PRINT_IN_VIEW = 0.5  # of the frame each way: how much is taken of a print that fills the view
_WALL = 0.9  # of one side of the view: what runs along so much of it is no cutting
_SPARE = 6  # pieces beyond a full tray: scraps and halves, for the operator to drop or merge
_OTHERS = ("Something else lies in the cabinet too, and was not measured.",)


class EmptyCabinetError(FrameError):
    def __init__(self) -> None:
        super().__init__(
            "Nothing lies in the cabinet: lay the sample on the floor. "
            "If it is smooth and has the floor's colour, lay it on a black or white card, or ",
            Option("region", "X,Y,W,H"),
            ".",
        )


def one_sample(survey: FloorSurvey, *, patterned: bool = False) -> Areas:
    """The piece that lies on the floor, or else the middle of a cloth that fills the view."""
    found, middle = survey.finding(whole=True), Box.central(survey.size)
    areas = _areas(survey, found)
    central = [area for area in areas if _fills(area, middle)]
    # With no floor to be sure of, a piece may be a label on the sample, or a motif of it.
    unsure = MaskDoubt.OTHER_GROUND in found.doubts and not central
    if unsure and (found.woven or patterned or len(areas) > 1):
        return replace(_middle(survey, patterned), notes=_OTHERS * (not patterned))
    # Beyond the corrected area, uneven light looks like a faint piece.
    areas = [a for a in areas if MaskDoubt.FAINT not in a.doubts or survey.is_corrected(a.box)]
    # What runs out of the view is the sample only if nothing else is, and a wall or door never.
    inner = [area for area in areas if MaskDoubt.CUT_OFF not in area.doubts]
    areas = inner or [area for area in areas if not _spans(area, survey.size)]
    largest = max((_size(area) for area in areas), default=0)
    areas = central or [area for area in areas if _size(area) > ODD_SIZES[0] * largest]
    if len(areas) > 1:
        raise FrameError(
            f"{len(areas)} pieces lie in the cabinet: leave one, or ", Option("find"), "."
        )
    if not areas:
        return _middle(survey, patterned)
    unsized = (MaskDoubt.SMALL, MaskDoubt.MAY_BE_SEVERAL, MaskDoubt.LOOSE_STRANDS)
    doubts = tuple(doubt for doubt in areas[0].doubts if doubt not in unsized)
    notes = _OTHERS * (len(found.pieces) > 1) + view_notes(found) * unsure
    return Areas((replace(areas[0], label="1", doubts=doubts),), notes)


def every_piece(survey: FloorSurvey, *, whole: bool = False) -> Areas:
    """In reading order. With `whole`, a piece of several colours is not parted."""
    found = survey.finding(whole=whole)
    if not (areas := _areas(survey, found)):
        return replace(_middle(survey, whole), notes=view_notes(found))
    if len(areas) > MOST_PIECES + _SPARE:
        raise FrameError(
            f"{len(areas)} pieces are found, and a tray holds up to {MOST_PIECES}: "
            "measure them in two trays, on a plain floor."
        )
    return Areas(tuple(areas), view_notes(found))


def rectangles(boxes: Sequence[Box], size: tuple[int, int]) -> Areas:
    for box in boxes:
        box.require_inside(size)
    return Areas(tuple(Area(str(number), box) for number, box in enumerate(boxes, 1)))


def doubting_bare(survey: FloorSurvey, area: Area) -> Area:
    """A rectangle on bare floor must decide nothing. In an empty cabinet it is refused."""
    if area.outline is not None or not survey.looks_bare(area.box):
        return area
    # Only the tile shows that the camera sees the floor, and not a card that fills the view.
    if survey.tile and not survey.finding(whole=True).pieces:
        raise FrameError("Nothing lies in the cabinet: lay the sample on the floor.")
    return replace(area, doubts=(*area.doubts, MaskDoubt.BARE))


def placed_again(survey: FloorSurvey, areas: Areas, *, whole: bool) -> list[Area]:
    """The same regions in a later placement. A rectangle stays where it is."""
    if all(area.outline is None for area in areas):
        return list(areas)
    if len(areas) == 1 and len(survey.finding(whole=True).pieces) < 2:
        return [replace(one_sample(survey).items[0], label=areas.items[0].label)]
    pieces, again = _areas(survey, survey.finding(whole=whole)), []
    for area in areas:
        parts = [piece for piece in pieces if area.holds(*piece.centre)]
        if area.outline is not None and not parts:
            raise FrameError(
                f"Region {area.label} is gone from its place: between placements, "
                "turn each piece where it lies."
            )
        again.append(area if area.outline is None else replace(joined(parts), label=area.label))
    return again


def view_notes(found: Finding) -> tuple[str, ...]:
    return tuple(f"The view {doubt.value}." for doubt in found.doubts)


def area_of(survey: FloorSurvey, piece: Piece, label: str) -> Area:
    return Area(label, survey.in_frame(piece.box), piece.outline, piece.doubts)


def _areas(survey: FloorSurvey, found: Finding) -> list[Area]:
    pieces = [] if found.view is FloorView.FILLED else found.pieces
    return [area_of(survey, piece, str(number)) for number, piece in enumerate(pieces, 1)]


def _middle(survey: FloorSurvey, patterned: bool) -> Areas:
    box = Box.central(survey.size)
    if survey.looks_bare(box) and survey.may_be_floor(box):
        raise EmptyCabinetError
    if not patterned and survey.is_corrected(box, 0.999):
        return Areas((Area("1", box),))
    # As a piece, it is cut down to where uneven light is corrected.
    box = Box.central(survey.size, PRINT_IN_VIEW) if patterned else box
    return Areas((Area("1", box, np.ones(survey.in_picture(box)[:1:-1], bool)),))


def _size(area: Area) -> int:
    return area.box.width * area.box.height


def _spans(area: Area, size: tuple[int, int]) -> bool:
    return bool(np.divide(area.box[2:], size).max() > _WALL)


def _fills(area: Area, box: Box) -> bool:
    """Whether the piece lies over the middle of the box, and is no smaller than it."""
    x, y = box.x + box.width / 2, box.y + box.height / 2
    if area.outline is None or not area.holds(x, y) or _size(area) < box.width * box.height:
        return False
    rows, columns = area.outline.shape
    row, column = (y - area.box.y) / area.box.height, (x - area.box.x) / area.box.width
    return bool(area.outline[int(row * rows), int(column * columns)])
