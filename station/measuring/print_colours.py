"""The colours of a patterned region, each seen as if it were a plain swatch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from station.errors import FrameError, InputError
from station.imaging.box import Box
from station.imaging.capture import Capture, RegionResponses
from station.imaging.raw import Pixels
from station.masks.segments import MOST_COLOURS, Segment, segments
from station.spectra.types import Array

ColourCount = int | Literal["auto"]

_BLOCKS, _LEAST_IN_BLOCK = 4, 144


@dataclass(frozen=True, eq=False)
class PrintColour:
    placements: list[RegionResponses]
    area: float


def parse_colours(typed: str) -> ColourCount:
    if (text := typed.strip().casefold()) == "auto":
        return "auto"
    if text not in map(str, range(1, MOST_COLOURS + 1)):
        raise InputError(f"'{typed}' is no number of colours: give 1 to {MOST_COLOURS}, or auto.")
    return int(text)


def split_colours(captures: Sequence[Capture], box: Box, count: ColourCount) -> list[PrintColour]:
    """The largest first. Where the region has more than `count`, the areas add up to under 1."""
    first, *others = (_colours(capture, box, count) for capture in captures)
    placements = [first]
    for other in others:
        order = [_most_like(seen, [each for each, _ in other]) for seen, _ in first]
        if sorted(order) != list(range(len(other))):
            raise FrameError(
                f"Region {box} shows other colours in one placement than in the next: "
                "make it large enough for a whole repeat of the pattern."
            )
        placements.append([other[index] for index in order])
    return [
        PrintColour([seen for seen, _ in same], float(np.mean([area for _, area in same])))
        for same in zip(*placements, strict=True)
    ]


def _most_like(seen: RegionResponses, others: Sequence[RegionResponses]) -> int:
    offsets = np.cbrt([other.responses for other in others]) - np.cbrt(seen.responses)
    return int(np.linalg.norm(offsets, axis=1).argmin())


def _colours(capture: Capture, box: Box, count: ColourCount) -> list[tuple[RegionResponses, float]]:
    capture.responses(box)  # for its refusals
    responses = capture.cells(box)
    least = 1 if count == "auto" else count
    found = segments(responses, least)
    if not found:
        raise FrameError(
            f"Region {box} has no flat colour large enough to measure: "
            "make it larger, move the camera closer, or measure it whole."
        )
    if len(found) < least:
        raise FrameError(
            f"Only {len(found)} of {count} colours can be told apart in region {box}: "
            "take in a whole repeat of the pattern, or ask for fewer."
        )
    wanted = found if count == "auto" else found[:count]
    return [(_seen(responses, segment), segment.area) for segment in wanted]


def _seen(responses: Pixels, segment: Segment) -> RegionResponses:
    rows, columns = np.nonzero(segment.inside)
    height, width = segment.inside.shape
    pixels: Array = responses[rows, columns].astype(float)
    block = rows * _BLOCKS // height * _BLOCKS + columns * _BLOCKS // width
    filled = np.flatnonzero(np.bincount(block) >= _LEAST_IN_BLOCK)
    mean = pixels.mean(axis=0)
    return RegionResponses(
        mean, np.array([pixels[block == each].mean(axis=0) for each in filled] or [mean])
    )
