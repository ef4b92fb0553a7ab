"""From the areas of a picture to regions with verdicts: plain pieces, and prints."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from station.config.limits import FIXED, Limits
from station.errors import FrameError
from station.masks.prints import JUDGED_AREA, match_colours
from station.measuring.areas import Area
from station.measuring.judging import Judge
from station.measuring.nearest import nearest
from station.measuring.print_colours import ColourCount, split_colours
from station.measuring.reader import Reader
from station.measuring.regions import SeenRegion, judged_by_nearest
from station.measuring.sighting import SurveyedCapture
from station.quality.tolerance import Tolerance
from station.quality.words import colour_name
from station.records.measurement import Region
from station.records.prints import PrintStandard
from station.records.standards import Standard

NEAR_STANDARD = 5.0  # ΔE CMC: a standard further off is another shade, and is not suggested

Placements = Sequence[tuple[SurveyedCapture, Area]]  # one area, as it lay each time


@dataclass(eq=False)
class Examination:
    """Gathers the regions of one measurement, and what must be said of them."""

    reader: Reader
    judge: Judge
    limits: Limits
    must_be_sound: bool = False  # for a standard, or for grades
    regions: list[Region] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    unjudged: bool = False  # part of a print that has standards was held against none
    unmeasured: float = 0.0  # the share of a print that is too fine to measure

    def plain(self, placements: Placements, threads: bool | None) -> SeenRegion:
        area, white = placements[0][1], placements[0][0].survey.white
        seen = [shot.cloth(place, threads) for shot, place in placements]
        if len(seen) > 1 and seen[0].unlike(seen[1:], white):
            raise FrameError(
                f"Region {area.label} has another colour in one placement than in the next: "
                "keep to one sample, and turn each piece where it lies."
            )
        found = SeenRegion.read(self.reader, area.label, seen, area.lot)
        if self.must_be_sound:
            found.require_sound(self.limits)
        return found

    def add_piece(
        self,
        seen: SeenRegion,
        standards: Sequence[Standard],
        known: Callable[[], Sequence[Standard]] = tuple,
        judge_by_known: bool = False,
    ) -> None:
        """Judged by the nearest of its standards. With none, one of those `known` is suggested."""
        reading, suggested = seen.region.reading, None
        if len(standards) > 1:
            standards = [nearest(reading, standards, 1)[0].standard]
        if not standards and known():
            best = nearest(reading, known(), 1)[0]
            suggested = best.standard if best.delta_e < NEAR_STANDARD else None
        if standard := next(iter(standards), suggested if judge_by_known else None):
            self.regions.append(seen.judged(self.judge, standard))
        else:
            self.regions.append(seen.unjudged().changed(suggested=suggested and suggested.name))

    def add_colours(
        self, placements: Placements, count: ColourCount, standards: Sequence[Standard]
    ) -> None:
        """The largest `count` colours, judged by plain standards."""
        label, least = placements[0][1].label, 1 if count == "auto" else count
        colours = self._colours(placements, least)
        if len(colours) < least:
            raise FrameError(
                f"Only {len(colours)} of {count} colours can be told apart in region {label}: "
                "take in a whole repeat of the pattern, or ask for fewer."
            )
        wanted = colours if count == "auto" else colours[:count]
        if (rest := 1 - _area([each.region for each in wanted])) > 0.005:
            self.notes.append(f"Further colours cover {rest:.0%} of region {label}, unmeasured.")
        self.regions += (regions := judged_by_nearest(self.judge, wanted, standards))
        rest = 1 - _area([region for region in regions if region.verdict])
        rest += self.unmeasured * (self.unmeasured > JUDGED_AREA)
        if standards and rest > FIXED.unjudged_area:
            self.unjudged = True
            self.notes.append(
                f"{rest:.0%} of the sample is of colours that no standard was given for, so it "
                "cannot pass: give a standard for each colour, or measure a plain part."
            )

    def add_print(self, placements: Placements, approved: PrintStandard) -> None:
        """Each colour against the print's own. A missing or an extra one fails the piece."""
        label, colours = placements[0][1].label, self._colours(placements, len(approved.colours))
        cmc, areas = Tolerance(), [colour.area for colour in approved.colours]
        labs = cmc.lab(np.array([each.region.reading.values for each in colours]))
        apart = [cmc.delta_e(cmc.lab(_seen(each)), labs) for each in approved.standards]
        match = match_colours(apart, areas, [each.region.area_fraction or 0 for each in colours])
        partners = {own: wanted for wanted, own in match.pairs}
        for index, colour in enumerate(colours):
            share, wanted = colour.region.area_fraction or 0, partners.get(index)
            if wanted is not None and max(share, areas[wanted]) >= JUDGED_AREA:
                self.regions.append(colour.judged(self.judge, approved.standards[wanted]))
                continue
            self.regions.append(region := colour.unjudged())
            said = f"colour {region.label} ({colour_name(region.reading.lab())}, {share:.1%})"
            if index in match.extra:
                self.failures.append(f"{said} is not in print {approved.name}")
            elif wanted is None:
                self.notes.append(f"The small {said} is not in print {approved.name}: look at it.")
        for index in match.missing:
            standard = approved.standards[index]
            said = f"{standard.name} ({colour_name(standard.lab())}, {areas[index]:.1%})"
            if self.unmeasured - approved.unmeasured > areas[index] / 2:
                self.unjudged = True
                self.notes.append(f"Colour {said} may be among the lines too fine to measure.")
            else:
                self.failures.append(f"colour {said} is missing from region {label}")
        if self.unmeasured > approved.unmeasured + JUDGED_AREA:
            self.unjudged = True
            self.notes.append(f"Print {approved.name} has fewer such lines, so this cannot pass.")

    def _colours(self, placements: Placements, expected: int) -> list[SeenRegion]:
        area = placements[0][1]
        colours, self.unmeasured = split_colours(placements, expected)
        if self.unmeasured > JUDGED_AREA:
            self.notes.append(
                f"{self.unmeasured:.0%} of region {area.label} is lines or dots of other colours, "
                "too fine to measure: move the camera in to judge them."
            )
        return [
            SeenRegion.read(self.reader, f"{area.label}.{rank}", seen, area.lot)
            for rank, seen in enumerate(colours, 1)
        ]


def _seen(colour: Standard) -> np.ndarray:
    assert colour.camera, "a print's colours are read by the camera"
    return colour.camera.values


def _area(regions: Sequence[Region]) -> float:
    return sum({each.label: each.area_fraction or 0 for each in regions}.values())
