"""One region of a measurement: its reading, what casts doubt on it, and its verdict or grade."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import hypot

import numpy as np

from station.config.limits import FIXED, Limits
from station.errors import FrameError, Option
from station.masks.doubts import MaskDoubt
from station.masks.shapes import encoded_mask
from station.measuring.judging import Judge
from station.measuring.reader import Reader
from station.measuring.sighting import Sighting
from station.quality.conformity import drawn_spectra
from station.quality.fastness import change_grade, staining_grade
from station.quality.tolerance import Tolerance
from station.quality.whiteness import is_near_white, white_indices
from station.records.measurement import Region, Unlevelness
from station.records.standards import Standard
from station.spectra.colorimetry import OBSERVER
from station.spectra.types import Array

LEAST_REPORTED = 0.4  # ΔE: a cloth that is this level counts as level
UNDYED = 80.0, 15.0  # the least L* and the most C* of a cloth that is graded for staining
# With one of these the mean may not be the sample's colour, so it decides nothing.
_UNSOUND = (
    MaskDoubt.FAINT,
    MaskDoubt.BARE,
    MaskDoubt.PATTERNED,
    MaskDoubt.MUCH_LEFT_OUT,
    MaskDoubt.HOLES_OR_YARN,
    MaskDoubt.THIN_THREADS,
)
_ROWS, _COLUMNS = ("top", "", "bottom"), ("left", "", "right")


@dataclass(frozen=True, eq=False)
class SeenRegion:
    """A region with its camera's reading, and what was seen in each placement."""

    region: Region
    placements: Sequence[Sighting]
    reader: Reader

    @classmethod
    def read(
        cls, reader: Reader, label: str, placements: Sequence[Sighting], lot: str
    ) -> "SeenRegion":
        first = placements[0]
        light_error = max(each.light_error for each in placements)
        noise = hypot(*(each.noise for each in placements)) / len(placements)
        responses = np.array([each.responses for each in placements])
        doubts = [doubt.value for each in placements for doubt in each.doubts]
        doubts += [
            f"has a stain or a mark at the {_place(each, mark)}"
            for each in placements
            for mark in each.marks
        ]
        region = Region(
            label=label,
            box=first.box,
            mask=encoded_mask(first.mask),
            area_fraction=first.share and float(np.mean([each.share or 0 for each in placements])),
            cover=first.cover if first.cover < 1 else None,
            left_out=first.left_out,
            doubts=tuple(dict.fromkeys(doubts)),
            flawed=any(each.marks for each in placements),
            lot=lot,
            camera=reader.read(responses, light_error=light_error).changed(
                box=first.box, noise=noise
            ),
        )
        return cls(region, placements, reader)

    @property
    def unsound(self) -> list[MaskDoubt]:
        return [doubt for each in self.placements for doubt in each.doubts if doubt in _UNSOUND]

    def unjudged(self) -> Region:
        levelness, _ = self._levelness(Tolerance())
        return with_white_indices(self.region.changed(levelness=levelness), self.reader)

    def judged(self, judge: Judge, standard: Standard) -> Region:
        """Neither a doubtful mean nor a piece with a part out of tolerance can pass."""
        region, tolerance = judge(self.region, standard), standard.tolerance
        assert region.camera_verdict and region.standard
        outcome, flawed = region.camera_verdict.outcome, region.flawed
        levelness, shift = self._levelness(tolerance)
        if levelness:
            odd = (region.reading.values + shift)[None]
            out = outcome == "pass" and not tolerance.accepts(region.standard.target, odd)[0]
            flawed = flawed or out or levelness.delta_e > tolerance.limit
        region = region.changed(levelness=levelness, flawed=flawed)
        if self.unsound or (flawed and outcome != "fail"):
            region = judge.withheld(region)
        return with_white_indices(region, self.reader)

    def require_one_colour(self) -> None:
        if MaskDoubt.PATTERNED in self.unsound:
            raise FrameError(
                f"Region {self.region.label} is not one colour: keep it as a print, or ",
                Option("region", "X,Y,W,H"),
                " for a plain part of it.",
            )

    def require_sound(self, limits: Limits) -> None:
        """For what others will be held against: a standard, or the original of a test."""
        self.require_one_colour()
        levelness, _ = self._levelness(Tolerance())
        # Without the tile, a grey card that fills the view looks just like the floor.
        unsound = [
            doubt.value
            for doubt in self.unsound
            if doubt is not MaskDoubt.BARE or self.reader.profile.summary.tile
        ]
        if self.region.flawed:
            unsound.append(self.region.doubts[-1])
        if levelness and levelness.delta_e > limits.uneven_region:
            unsound.append(f"is not one colour, or has glare ({levelness})")
        if unsound:
            raise FrameError(
                f"Region {self.region.label} {unsound[0]}: lay it flat on a floor of another "
                "colour, or ",
                Option("region", "X,Y,W,H"),
                " for a sound part of it.",
            )

    def _levelness(self, tolerance: Tolerance) -> tuple[Unlevelness | None, Array]:
        """The worst of any placement, and that part's spectrum less the whole region's."""
        worst, shift = None, np.zeros(1)
        for seen in self.placements:
            if not (found := seen.levelness) or not found.unlevel:
                continue
            # As much of a change in level as uneven light can explain is not the cloth's.
            level = np.log(max(found.worst.mean(), 1e-6) / max(found.usual.mean(), 1e-6))
            odd = found.worst / np.exp(np.clip(level, -2 * seen.light_error, 2 * seen.light_error))
            spectra = self.reader.estimator.reflectance(
                np.array([found.usual, odd, seen.responses])
            )
            delta_e = float(tolerance.delta_e(*tolerance.lab(spectra[:2])))
            if delta_e > (worst.delta_e if worst else LEAST_REPORTED):
                box, place = seen.in_frame(found.box), _place(seen, found.box)
                worst = Unlevelness(delta_e=delta_e, box=box, place=place)
                shift = spectra[1] - spectra[2]
        return worst, shift


def region_notes(region: Region) -> Iterator[str]:
    """Its doubts and its levelness as sentences."""
    name = f"Region {region.label}" + (f" (lot {region.lot})" if region.lot else "")
    for doubt in region.doubts:
        yield f"{name} {doubt}."
    if region.levelness:
        yield f"{name} is stained or unlevel: {region.levelness}."
    if region.flawed and region.verdict and region.verdict.outcome == "withheld":
        yield f"{name} cannot pass as a whole: look at it, and measure a sound part or decide."


def distances(colours: Sequence[Region], standards: Sequence[Standard]) -> Array:
    """ΔE*ab from each standard (rows) to each colour."""
    labs = np.array([colour.reading.lab() for colour in colours])
    wanted = np.array([each.reading.lab() if each.reading else each.lab() for each in standards])
    return np.asarray(np.linalg.norm(labs - wanted[:, None], axis=2))


def judged_by_nearest(
    judge: Judge, colours: Sequence[SeenRegion], standards: Sequence[Standard]
) -> list[Region]:
    """Each standard judges the colour nearest to it, however far off, so a missing one fails.

    It also judges any other that is a shade of it. A colour that two standards claim stands twice.
    """
    apart = distances([each.region for each in colours], standards) if standards else ()
    regions = []
    for index, colour in enumerate(colours):
        regions += [
            colour.judged(judge, standard)
            for standard, row in zip(standards, apart, strict=True)
            if row[index] <= max(row.min(), FIXED.same_colour)
        ] or [colour.unjudged()]
    return regions


def graded(tested: Region, original: Region) -> Region:
    """The tested region, graded for staining if the original is undyed, or else for change."""
    lightness, *chroma = original.reading.lab()
    undyed = lightness > UNDYED[0] and hypot(*chroma) < UNDYED[1]
    kind, grade = ("staining", staining_grade) if undyed else ("change", change_grade)
    grades = {kind: grade(original.reading.values, tested.reading.values)}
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


def _place(seen: Sighting, box: tuple[int, int, int, int]) -> str:
    """Where a box of the mask lies on the piece, in words."""
    (x, y, width, height), (rows, columns) = box, seen.mask.shape
    row, column = int(3 * (y + height / 2) / rows), int(3 * (x + width / 2) / columns)
    return f"{_ROWS[min(row, 2)]} {_COLUMNS[min(column, 2)]}".strip() or "middle"
