"""A frame in half blocks, which any terminal shows and over which lines can be drawn."""

import cv2
import numpy as np
from numpy.typing import NDArray
from rich.color import Color
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from station.imaging.box import Box
from station.spectra.types import Array
from station.tui.look import ink_on

Pixels = NDArray[np.uint8]
Glyphs = dict[tuple[int, int], str]  # by column and row


class Picture(Widget):
    """Its dots are half a cell each; all other coordinates are the sensor's pixels."""

    ALLOW_SELECT = False

    def __init__(self, title: str, empty: str = "", id: str | None = None) -> None:
        super().__init__(id=id, classes="card")
        self.border_title, self._empty = title, empty
        self.pixels: Pixels | None = None
        self.frame_size = (1, 1)
        self.view = Box(0, 0, 1, 1)
        self._strips: list[Strip] = []

    def show(self, pixels: Pixels, frame_size: tuple[int, int], view: Box | None = None) -> None:
        self.pixels, self.frame_size = pixels, frame_size
        self.view = view or Box(0, 0, *frame_size)
        self.refresh()

    def draw(self, dots: Pixels) -> Glyphs:
        """Draw on the dots, and return the characters to lay over them."""
        return {}

    @property
    def scale(self) -> float:
        """Dots to a sensor pixel."""
        width, height = self.size
        return max(min(width / self.view.width, 2 * height / self.view.height), 1e-6)

    def to_dots(self, points: Array) -> Array:
        return np.asarray((points - self.view[:2]) * self.scale + self._margin)

    def pointed_at(self, event: events.MouseEvent) -> Array:
        x, y = event.get_content_offset_capture(self)
        point = ((x + 0.5, 2 * y + 1) - self._margin) / self.scale + self.view[:2]
        return np.clip(point, 0, np.subtract(self.frame_size, 1))

    @property
    def _extent(self) -> tuple[int, int]:
        """In cells."""
        width, height = self.view.width * self.scale, self.view.height * self.scale / 2
        return max(round(width), 1), max(round(height), 1)

    @property
    def _margin(self) -> Array:
        return np.asarray(np.subtract(self.size, self._extent) // 2 * (1.0, 2.0))

    def render_lines(self, crop: Region) -> list[Strip]:
        self._strips = self._painted() if self.size.area else []
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        if y < len(self._strips):
            return self._strips[y]
        return Strip.blank(self.size.width, self.rich_style)

    def _painted(self) -> list[Strip]:
        width, height = self.size
        if self.pixels is None:
            texts = [""] * (height // 2) + [self._empty]
            return [Strip([Segment(text.center(width)[:width], self.rich_style)]) for text in texts]
        dots = np.full((2 * height, width, 3), self.background_colors[1].rgb, np.uint8)
        x, y, across, down = (
            round(n * self.pixels.shape[1] / self.frame_size[0]) for n in self.view
        )
        seen = self.pixels[y : y + max(down, 1), x : x + max(across, 1)]
        (columns, rows), (left, top) = self._extent, self._margin.astype(int)
        dots[top : top + 2 * rows, left : left + columns] = cv2.resize(
            seen, (columns, 2 * rows), interpolation=cv2.INTER_AREA
        )
        glyphs, colours = self.draw(dots), dots.tolist()
        return [
            Strip(
                _cell(upper, lower, glyphs.get((column, row)))
                for column, (upper, lower) in enumerate(zip(*colours[2 * row :][:2], strict=True))
            )
            for row in range(height)
        ]


def _cell(upper: list[int], lower: list[int], glyph: str | None) -> Segment:
    if glyph:
        return Segment(
            glyph, Style(color=ink_on(*lower), bgcolor=Color.from_rgb(*lower), bold=True)
        )
    return Segment("▀", Style.from_color(Color.from_rgb(*upper), Color.from_rgb(*lower)))
