"""The regions of a measurement: reading each, and judging or grading it."""

from collections.abc import Sequence

import numpy as np

from station.config.limits import FIXED, Limits
from station.errors import FrameError
from station.imaging.box import Box
from station.imaging.capture import Capture, RegionResponses
from station.measuring.judging import Judge
from station.measuring.print_colours import ColourCount, split_colours
from station.measuring.reader import Reader
from station.quality.conformity import drawn_spectra
from station.quality.fastness import change_grade, staining_grade
from station.quality.whiteness import is_near_white, white_indices
from station.records.measurement import Region
from station.records.reading import Reading
from station.records.standards import Standard
from station.spectra.colorimetry import OBSERVER


def read_regions(
    reader: Reader,
    captures: Sequence[Capture],
    box: Box,
    label: str,
    colours: ColourCount | None,
    limits: Limits,
    *,
    must_be_plain: bool,
) -> tuple[list[Region], list[str]]:
    """The box as one region, or as one for each of its colours; and notes on them."""
    notes = []

    def read(placements: Sequence[RegionResponses], what: str) -> Reading:
        unevenness = max(reader.spread(each.blocks) for each in placements)
        if uneven := unevenness > limits.uneven_region:
            problem = f"{what} is not one colour, or has glare (ΔE {unevenness:.1f} within it)"
            if must_be_plain:
                raise FrameError(f"{problem}: turn the sample, or pick a plain part of it.")
            notes.append(f"{problem}: this is its average.")
        responses = np.array([each.responses for each in placements])
        light_error = max(each.light_error for each in placements)
        return reader.read(responses, uneven * unevenness, light_error)

    if colours is None:
        reading = read([capture.responses(box) for capture in captures], f"Region {box}")
        return [Region(label=label, box=box, camera=reading)], notes
    found = split_colours(captures, box, colours)
    regions = [
        Region(
            label=f"{label}.{rank}",
            box=box,
            area_fraction=colour.area,
            camera=read(colour.placements, f"Part {label}.{rank} of region {box}"),
        )
        for rank, colour in enumerate(found, 1)
    ]
    if (rest := 1 - sum(colour.area for colour in found)) > 0.005:
        notes.append(f"Further colours cover {rest:.0%} of region {box}, unmeasured.")
    return regions, notes


def judged(judge: Judge, colours: Sequence[Region], standards: Sequence[Standard]) -> list[Region]:
    """Each standard judges the colour nearest to it, however far off, so a missing one fails.

    It also judges any other that is a shade of it. A colour that two standards claim stands twice.
    """
    labs = np.array([colour.reading.lab() for colour in colours])
    apart = [
        np.linalg.norm(labs - (each.reading.lab() if each.reading else each.lab()), axis=1)
        for each in standards
    ]
    regions = []
    for index, colour in enumerate(colours):
        regions += [
            judge(colour, standard)
            for standard, distances in zip(standards, apart, strict=True)
            if distances[index] <= max(distances.min(), FIXED.same_colour)
        ] or [colour]
    return regions


def graded(tested: Region, original: Region) -> Region:
    """The tested region, with its grey-scale grades against the original."""
    before, after = original.reading.values, tested.reading.values
    grades = {"change": change_grade(before, after), "staining": staining_grade(before, after)}
    return tested.changed(original=original.label, grades=grades)


def with_white_indices(region: Region, reader: Reader | None = None) -> Region:
    """A near-white gains its whiteness, tint and yellowness. `reader` made its camera's reading."""
    reading = region.reading
    if not is_near_white(reading.values):
        return region
    observer = region.standard.tolerance.observer if region.standard else OBSERVER
    draws = None
    if reader and reading.responses:
        covariance = reader.estimate(np.mean(reading.responses, axis=0)[None]).covariance[0]
        draws = drawn_spectra(reading.values, covariance)
    unknown_uv = reading.fluorescent and reading.source == "camera"
    return region.changed(
        white=white_indices(reading.values, observer, draws, unknown_uv=unknown_uv)
    )
