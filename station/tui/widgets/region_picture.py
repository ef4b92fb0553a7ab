"""The picture of what was measured: masks, numbers and verdicts."""

from collections.abc import Sequence

import numpy as np
from rich.color import Color

from station.imaging.box import Box
from station.masks.shapes import depth
from station.measuring.areas import Area, Areas
from station.measuring.overlay import Viewport, annotated, region_mask
from station.records.measurement import Region
from station.spectra.types import Array
from station.tui.look import ACCENT, INK, marked
from station.tui.widgets.picture import Glyphs, PictureView, Pixels


class RegionPicture(PictureView):
    """`areas` are where it was told to measure, and `regions` what came of that, if anything."""

    def __init__(self) -> None:
        super().__init__("Picture", "No picture yet")
        self.areas = Areas(())
        self.regions: Sequence[Region] = ()
        self.chosen = ""  # the label of an area, or of a region

    @property
    def chosen_area(self) -> Area | None:
        """A colour of a print belongs to the area whose label its own begins with."""
        label = self.chosen.partition(".")[0]
        return next((area for area in self.areas if area.label == label), None)

    @property
    def of_interest(self) -> Array:
        boxes = [each.box for each in self.regions if each.label == self.chosen and each.box]
        boxes += [area.box] if (area := self.chosen_area) else []
        return np.asarray(Box(*boxes[0]).corners.mean(axis=0)) if boxes else super().of_interest

    def mark(self, regions: Sequence[Region], chosen: str | None = None) -> None:
        self.regions, self.chosen = regions, chosen or self.chosen
        self.repaint()

    def label_at(self, point: Array) -> str | None:
        """Of the region that was measured there, or else of the smallest box round it."""
        x, y = point
        holding = [r for r in self.regions if r.box and Area("", Box(*r.box)).holds(x, y)]
        if hit := [each for each in holding if _measured_at(each, x, y)] or holding:
            return hit[-1].label
        return area.label if (area := self.areas.at(x, y)) else None

    def overlay(self, rgb: Pixels) -> Pixels:
        if not self.regions:
            return rgb
        # Colours of a print interlock, so one can be seen only with the others dimmed.
        alone = any(each.label == self.chosen and each.area_fraction for each in self.regions)
        view = Viewport(self.view, (rgb.shape[1], len(rgb)))
        return annotated(rgb, view, self.regions, chosen=self.chosen if alone else None)

    def draw(self, dots: Pixels) -> Glyphs:
        glyphs: Glyphs = {}
        for area in sorted(self.areas, key=lambda area: area is self.chosen_area):
            if area.outline is None or not self.regions:
                glyphs |= self._frame(area.box, dots, heavy=area is self.chosen_area)
        if not self.regions:
            for area in self.areas:
                colour = INK if area is self.chosen_area else ACCENT
                glyphs |= self._tag(area.label, colour, np.array(area.centre), dots)
        for region in sorted(self.regions, key=lambda each: each.label == self.chosen):
            glyphs |= self._region_tag(region, dots)
        return glyphs

    def _region_tag(self, region: Region, dots: Pixels) -> Glyphs:
        if not region.box or len(self.regions) < 2:
            return {}
        box, is_chosen = Box(*region.box), region.label == self.chosen
        if self.has_real_pixels:  # the overlay has the numbers
            framed = is_chosen and not region.area_fraction
            return self._frame(box.grown(1.1, self.frame_size), dots, heavy=True) if framed else {}
        mask = region_mask(region)
        place = np.array([0.5, 0.5])
        if region.area_fraction:
            place = np.divide(divmod(int(depth(mask).argmax()), mask.shape[1]), mask.shape)[::-1]
        text, colour = region.label.rpartition(".")[2], ACCENT
        room = box.width * self.scale
        if region.verdict:
            sign = marked(region.verdict.outcome, "")
            text, colour = text + sign.plain[0] * (room > len(text) + 1), str(sign.style)
        if not text[0].isdecimal():  # a part of a fastness test
            text = next((each.label for each in region.grades.values()), "")
            text = text if room >= len(text) else ""
        at = box[:2] + place * box[2:]
        return self._tag(text or "•" * is_chosen, INK if is_chosen else colour, at, dots)

    def _tag(self, text: str, colour: str, at: Array, dots: Pixels) -> Glyphs:
        x, y = self.to_dots(at)
        left, row = round(x - len(text) / 2), int(y // 2)
        if left < 0 or row < 0:
            return {}
        dots[2 * row : 2 * row + 2, left : left + len(text)] = Color.parse(colour).get_truecolor()
        return {(column, row): glyph for column, glyph in enumerate(text, left)}

    def _frame(self, box: Box, dots: Pixels, *, heavy: bool) -> Glyphs:
        ends = self.to_dots(box.corners[[0, 2]]) // (1, 2)
        # A side on the picture's edge stays in view. One that a zoom leaves outside does not.
        ends -= ends == (dots.shape[1], len(dots) // 2)
        (left, top), (right, bottom) = ends.astype(int).tolist()
        across, down, *corners = list("━┃┏┓┗┛" if heavy else "┄┆┌┐└┘")
        glyphs = {(x, y): down for x in (left, right) for y in range(top, bottom)}
        glyphs |= {(x, y): across for y in (top, bottom) for x in range(left, right)}
        places = (left, top), (right, top), (left, bottom), (right, bottom)
        return glyphs | dict(zip(places, corners, strict=True))


def _measured_at(region: Region, x: float, y: float) -> bool:
    assert region.box
    mask, (left, top, width, height) = region_mask(region), region.box
    return bool(mask[int((y - top) / height * len(mask)), int((x - left) / width * mask.shape[1])])
