"""A frame in half blocks, which any terminal shows and over which lines can be drawn."""

from functools import lru_cache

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


class PictureView(Widget):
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
        return np.asarray((points - self.view[:2]) * self.scale)

    def pointed_at(self, event: events.MouseEvent) -> Array:
        x, y = event.get_content_offset_capture(self) - self._margin
        point = np.array([x + 0.5, 2 * y + 1]) / self.scale + self.view[:2]
        return np.asarray(np.clip(point, 0, np.subtract(self.frame_size, 1)))

    @property
    def _extent(self) -> tuple[int, int]:
        """In cells."""
        width, height = self.view.width * self.scale, self.view.height * self.scale / 2
        return max(round(width), 1), max(round(height), 1)

    @property
    def _margin(self) -> tuple[int, int]:
        columns, rows = self._extent
        return (self.size.width - columns) // 2, (self.size.height - rows) // 2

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
        shrunk = self.pixels.shape[1] / self.frame_size[0]
        x, y, across, down = (round(side * shrunk) for side in self.view)
        seen = self.pixels[y : y + max(down, 1), x : x + max(across, 1)]
        (columns, rows), (left, top) = self._extent, self._margin
        dots = np.asarray(
            cv2.resize(seen, (columns, 2 * rows), interpolation=cv2.INTER_AREA), np.uint8
        )
        glyphs = self.draw(dots)
        colours = dots.view("V3")[..., 0].tolist()
        strips = [Strip.blank(width, self.rich_style)] * top
        for row in range(rows):
            pairs = enumerate(zip(colours[2 * row], colours[2 * row + 1], strict=True))
            cells = (_cell(*pair, glyphs.get((column, row))) for column, pair in pairs)
            line = Strip([Segment(" " * left, self.rich_style), *cells])
            strips.append(line.extend_cell_length(width, self.rich_style))
        return strips


@lru_cache(maxsize=16384)  # making styles is most of the work, and few change between paints
def _cell(upper: bytes, lower: bytes, glyph: str | None) -> Segment:
    if glyph:
        return Segment(
            glyph, Style(color=ink_on(*lower), bgcolor=Color.from_rgb(*lower), bold=True)
        )
    return Segment("▀", Style.from_color(Color.from_rgb(*upper), Color.from_rgb(*lower)))
