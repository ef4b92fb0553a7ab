"""What can be laid in the cabinet. Lengths are in frame heights, from the item's centre."""

import re
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from string import ascii_uppercase
from typing import Self

import numpy as np

from hardware_mocks.cabinet.bands import BANDS, Array
from hardware_mocks.cabinet.built_in import built_in
from hardware_mocks.cabinet.drawing import Drawing
from hardware_mocks.cabinet.surfaces import Surface, paint
from hardware_mocks.cabinet.tables import read_surfaces
from hardware_mocks.errors import ScenarioError
from hardware_mocks.scenario import Scenario

CELLS = 1000  # cells of a fixed pattern in one frame height
CARD = 254  # the label of a chart's black card
FIXTURES = {
    "flat-board": paint(0.8),
    "white-tile": paint(0.86, gloss=0.04),
    "white-plate": Surface(np.full_like(BANDS, 0.93), gloss=0.04),
    "zero-trap": Surface(np.zeros_like(BANDS), gloss=0),
}


@dataclass(frozen=True, eq=False)
class Item:
    """Named parts with their true colours, and a way to draw them at any scale.

    In the drawing the parts have the first labels, and the details those that follow.
    """

    parts: dict[str, Surface]
    draw: Callable[[float], Drawing]
    _: KW_ONLY
    # Surfaces with no name of their own, each with the part that it belongs to, if any:
    # the fibres of a heather, or a pin.
    details: tuple[tuple[Surface, str | None], ...] = ()
    part_pieces: tuple[int, ...] = ()  # where there are several pieces: the one with each part
    anywhere: bool = False  # it is laid in any place, and any way round

    @property
    def surfaces(self) -> list[Surface]:
        """By label."""
        return [*self.parts.values(), *(surface for surface, _ in self.details)]

    @cached_property
    def owners(self) -> list[int]:
        """The number of the part to which each label belongs, or -1."""
        names = list(self.parts)
        return [*range(len(names)), *(names.index(of) if of else -1 for _, of in self.details)]

    @property
    def loose(self) -> bool:
        """Whether it is several separate pieces."""
        return any(self.part_pieces)

    @property
    def pieces(self) -> list[int]:
        """For each label, the number of the piece of cloth with which it is laid down."""
        return [self.part_pieces[owner] if self.loose else 0 for owner in self.owners]

    @cached_property
    def areas(self) -> dict[str, float]:
        """Each part's share of the item."""
        cells = np.bincount(self.draw(CELLS).labels.ravel(), minlength=256)[: len(self.owners)]
        owned = np.bincount(np.add(self.owners, 1), cells)[1:]
        return dict(zip(self.parts, (owned / owned.sum()).tolist(), strict=True))


@lru_cache(maxsize=3)
def drawn(item: Item, scale: float) -> Drawing:
    """Only the last few are kept, since a tray at full size takes 100 MB."""
    return item.draw(scale)


@dataclass(frozen=True)
class Layout:
    rows: int
    columns: int
    pitch: int  # in cells, as are the next two
    gap: int
    margin: int

    @property
    def patches(self) -> list[str]:
        letters = ascii_uppercase[: self.columns]
        return [f"{letter}{row + 1}" for row in range(self.rows) for letter in letters]

    @property
    def corners(self) -> Array:
        """Centres of the corner patches, clockwise from the first."""
        half = np.array([self.columns - 1, self.rows - 1]) * self.pitch / CELLS / 2
        return np.asarray(half * [[-1, -1], [1, -1], [1, 1], [-1, 1]])

    def draw(self) -> Drawing:
        grid = np.arange(self.rows * self.columns, dtype=np.uint8).reshape(self.rows, -1)
        labels = grid.repeat(self.pitch, axis=0).repeat(self.pitch, axis=1)
        for lines in (labels, labels.T):
            lines[(np.arange(len(lines)) + self.gap // 2) % self.pitch < self.gap] = CARD
        return Drawing(np.pad(labels, self.margin, constant_values=CARD), CELLS)


LAYOUTS = {
    "sg": Layout(10, 14, 72, 16, 30),
    "classic": Layout(4, 6, 164, 20, 30),
    "swatch-card": Layout(4, 6, 150, 24, 30),
}


@dataclass(frozen=True, eq=False)
class PaintedChart(Item):
    layout: Layout

    def soiled(self, soil: float) -> Self:
        """Dirt is thickest toward the corner by which the chart is held, and in fingerprints."""
        rows, columns = self.layout.rows, self.layout.columns
        y, x = np.mgrid[0 : 1 : rows * 1j, 0 : 1 : columns * 1j].reshape(2, -1)
        fingerprints = np.random.default_rng(7).random(len(x)) ** 4
        dirt = soil * (0.15 + 0.8 * np.exp(-3 * ((x - 0.85) ** 2 + (y - 0.8) ** 2)) + fingerprints)
        parts = zip(self.parts.items(), dirt, strict=True)
        return replace(self, parts={name: part.soiled(each) for (name, part), each in parts})


def charts(scenario: Scenario) -> dict[str, PaintedChart]:
    return {
        "sg": _chart("sg", scenario.sg, scenario.sg_gloss),
        "classic": _chart("classic", scenario.classic, 0.002),
    }


def swatch_card(cloths: list[Item]) -> PaintedChart:
    """The first of these plain cloths, mounted row by row."""
    layout = LAYOUTS["swatch-card"]
    surfaces = (surface for cloth in cloths for surface in cloth.parts.values())
    return _mounted(dict(zip(layout.patches, surfaces, strict=False)), layout)


def _chart(name: str, table: Path | None, gloss: float) -> PaintedChart:
    layout = LAYOUTS[name]
    if table is None:
        spectra = dict(zip(layout.patches, built_in()[name], strict=True))
    else:
        spectra = {
            re.sub(r"(?<=[A-Z])[:0]+", "", patch.upper()): row.spectrum
            for patch, row in read_surfaces(table).items()
        }
    if odd := sorted(set(spectra) ^ set(layout.patches)):
        raise ScenarioError(
            f"{table} must hold the patches A1 to {layout.patches[-1]}, with the letter as the "
            f"column, but {'has' if odd[0] in spectra else 'lacks'} {odd[0]!r}."
        )
    parts = {patch: Surface(spectra[patch], gloss) for patch in layout.patches}
    return _mounted(parts, layout)


def _mounted(parts: dict[str, Surface], layout: Layout) -> PaintedChart:
    return PaintedChart(parts, lambda _: layout.draw(), layout)
