"""A fastness test in one picture: finding its parts, and grading them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from station.errors import FrameError
from station.masks.averages import Average
from station.masks.doubts import MaskDoubt
from station.masks.pieces import Piece
from station.masks.rubbing import rubbing_mark
from station.masks.strips import UNDYED, StripKind, find_strips
from station.measuring.examining import Examination
from station.measuring.finding import area_of, every_piece
from station.measuring.regions import SeenRegion
from station.measuring.sighting import Sighting, SurveyedCapture
from station.quality.fastness_methods import FastnessMethod, FastnessResult, grade_fastness
from station.spectra.types import Mask

NEAR_MINIMUM = 0.1  # grades: about what the camera errs by, so the half step may be the next one
_CELLS = 60_000
_SPECIMEN = None  # the key of the dyed cloth among the fibres
# With one of these, a stripe may have been given the wrong name or colour.
_UNSOUND = {MaskDoubt.WHICH_STRIPS, MaskDoubt.UNEVEN_STRIPES}


class _Pair(NamedTuple):
    untested: Sighting
    tested: Sighting


def examine_fastness(
    examination: Examination, shot: SurveyedCapture, method: FastnessMethod, lot: str
) -> FastnessResult:
    """Adds a region for each untested and tested part. The tested one holds the grade."""
    areas = every_piece(shot.survey, whole=method.adjacent is not None)
    shot.require_still(areas.items)
    pieces = shot.survey.finding(whole=method.adjacent is not None).pieces
    pairs: dict[str | None, _Pair] = {}
    if method.adjacent == "rubbing":
        pairs["cotton"], pieces = _rubbed(shot, pieces, examination.notes)
    elif method.adjacent:
        stripes, pieces, doubts = _stripes(shot, pieces, method.adjacent)
        pairs |= stripes
        examination.notes += [
            f"The {'view' if doubt is MaskDoubt.WHICH_STRIPS else 'strip'} {doubt.value}."
            for doubt in doubts
        ]
        examination.unjudged = bool(_UNSOUND.intersection(doubts))
    if len(pieces) == 2:
        original, specimen = (shot.cloth(area_of(shot.survey, p, "specimen")) for p in pieces)
        pairs = {_SPECIMEN: _Pair(original, specimen), **pairs}
    elif pieces or method.change or not method.adjacent:
        raise FrameError(
            f"The change in colour needs two dyed pieces, and the count is {len(pieces)}: "
            "lay the original and the tested specimen a finger apart, and nothing else."
        )

    seen = {
        fibre: [
            SeenRegion.read(examination.reader, label, [sighting], lot)
            for label, sighting in zip(_labels(fibre, method), pair, strict=True)
        ]
        for fibre, pair in pairs.items()
    }
    for each in seen.get(_SPECIMEN, ()):
        each.require_one_colour()
        examination.unjudged |= bool(each.unsound or each.region.flawed)
    spectra = {
        fibre: (before.region.reading.values, after.region.reading.values)
        for fibre, (before, after) in seen.items()
    }
    fibres = {fibre: pair for fibre, pair in spectra.items() if fibre}
    result = grade_fastness(method, spectra.get(_SPECIMEN), fibres)
    for part in result.parts:
        before, after = seen[part.fibre]
        grades = {"staining" if part.fibre else "change": part.grade}
        tested = after.unjudged().changed(original=before.region.label, grades=grades, white=None)
        examination.regions += [before.region, tested]
        # A grade is rounded to a half step, so it passes from a quarter below its minimum.
        if part.minimum and abs(part.grade.value - part.minimum + 0.25) < NEAR_MINIMUM:
            examination.notes.append(f"The {part} is on the edge: check it with the grey scale.")
    return result


def _labels(fibre: str | None, method: FastnessMethod) -> tuple[str, str]:
    if fibre is None:
        return "original", "specimen"
    return f"untested {fibre}", "mark" if method.adjacent == "rubbing" else fibre


def _sighting(shot: SurveyedCapture, piece: Piece, mask: Mask, average: Average) -> Sighting:
    return shot.sighting(replace(area_of(shot.survey, piece, "tested"), doubts=()), mask, average)


def _stripes(
    shot: SurveyedCapture, pieces: list[Piece], kind: StripKind
) -> tuple[dict[str | None, _Pair], list[Piece], Sequence[MaskDoubt]]:
    """Also the other pieces, with the one beside the untested strip first."""
    found = find_strips(shot.survey.picture, pieces, kind)
    untested, tested = (
        [_sighting(shot, strip.piece, each.mask, each.average) for each in strip.stripes]
        for strip in (found.untested, found.tested)
    )
    pairs = dict[str | None, _Pair](zip(found.fibres, map(_Pair, untested, tested), strict=True))
    return (
        pairs,
        _untested_first(found.others, found.untested.piece, found.tested.piece),
        found.doubts,
    )


def _untested_first(pieces: list[Piece], untested: Piece, tested: Piece) -> list[Piece]:
    """In the direction from the untested cloth to the tested one, if they lie along it."""
    way = np.subtract(tested.centre, untested.centre)
    if len(pieces) != 2:
        return pieces
    step = np.subtract(pieces[1].centre, pieces[0].centre)
    against = step @ way < -0.5 * np.linalg.norm(step) * np.linalg.norm(way)
    return pieces[::-1] if against else pieces


def _rubbed(
    shot: SurveyedCapture, pieces: list[Piece], notes: list[str]
) -> tuple[_Pair, list[Piece]]:
    """The mark, against an untested cloth or else against the clean cloth round it."""
    marks = {}
    for piece in pieces:
        cells = shot.cells(shot.survey.in_frame(piece.box), _CELLS)
        if np.quantile(cells.min(axis=2), 0.75) > UNDYED:
            marks[piece] = rubbing_mark(cells, piece.outline)
    if not 1 <= len(marks) <= 2:
        raise FrameError(
            f"The count of white cloths is {len(marks)}: lay one rubbed cloth, with an untested "
            "one beside it if you wish, on a floor that is darker than they are."
        )
    *others, rubbed = sorted(
        marks, key=lambda p: (marks[p].found, -marks[p].average.responses.mean())
    )
    if others and marks[others[0]].found:
        raise FrameError("Both white cloths have a mark: grade one rubbed cloth at a time.")
    if not marks[rubbed].found:
        notes.append("No mark can be seen, so the middle of the cloth is graded.")
    clean = next(iter(others), rubbed)
    pair = _Pair(
        _sighting(shot, clean, marks[clean].clean_mask, marks[clean].clean),
        _sighting(shot, rubbed, marks[rubbed].mask, marks[rubbed].average),
    )
    dyed = [piece for piece in pieces if piece not in marks]
    return pair, _untested_first(dyed, clean, rubbed)
