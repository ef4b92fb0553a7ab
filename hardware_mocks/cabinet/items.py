"""What can be laid in the cabinet. Lengths are in frame heights, from the item's centre."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from string import ascii_uppercase
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from hardware_mocks.cabinet.bands import BANDS, Array, Image
from hardware_mocks.cabinet.built_in import built_in
from hardware_mocks.cabinet.dyes import dyed
from hardware_mocks.cabinet.recipes import PAIRS, PRINT_DYES, SPECIALS, SWATCHES
from hardware_mocks.cabinet.surfaces import Surface, paint
from hardware_mocks.cabinet.tables import read_surfaces
from hardware_mocks.errors import ScenarioError
from hardware_mocks.scenario import Scenario

Labels = NDArray[np.uint8]

CELLS = 1000  # cells of a pattern in one frame height
CARD = 254  # the label of a chart's black card
CLOTH_SHAPE = (560, 800)
FLOOR = paint(0.19)
FIXTURES = {
    "flat-board": paint(0.8),
    "empty": FLOOR,
    "white-tile": paint(0.86, gloss=0.04),
    "white-plate": Surface(np.full_like(BANDS, 0.93), gloss=0.04),
    "zero-trap": Surface(np.zeros_like(BANDS), gloss=0),
}


@dataclass(frozen=True, eq=False)
class Item:
    parts: dict[str, Surface]
    pattern: Callable[[], Labels]  # which part lies where, drawn when first needed

    def areas(self) -> dict[str, float]:
        """Each part's share of the item."""
        cells = np.bincount(self.pattern().ravel())[: len(self.parts)]
        return dict(zip(self.parts, (cells / cells.sum()).tolist(), strict=True))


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

    def pattern(self) -> Labels:
        grid = np.arange(self.rows * self.columns, dtype=np.uint8).reshape(self.rows, -1)
        labels = grid.repeat(self.pitch, axis=0).repeat(self.pitch, axis=1)
        for lines in (labels, labels.T):
            lines[(np.arange(len(lines)) + self.gap // 2) % self.pitch < self.gap] = CARD
        return np.pad(labels, self.margin, constant_values=CARD)


LAYOUTS = {
    "sg": Layout(10, 14, 72, 16, 30),
    "classic": Layout(4, 6, 164, 20, 30),
    "swatch-card": Layout(4, 6, 150, 24, 30),
}


@dataclass(frozen=True, eq=False)
class Chart(Item):
    layout: Layout

    def soiled(self, soil: float) -> Self:
        """Dirt is thickest toward the corner by which the chart is held, and in fingerprints."""
        rows, columns = self.layout.rows, self.layout.columns
        y, x = np.mgrid[0 : 1 : rows * 1j, 0 : 1 : columns * 1j].reshape(2, -1)
        fingerprints = np.random.default_rng(7).random(len(x)) ** 4
        dirt = soil * (0.15 + 0.8 * np.exp(-3 * ((x - 0.85) ** 2 + (y - 0.8) ** 2)) + fingerprints)
        parts = zip(self.parts.items(), dirt, strict=True)
        return replace(self, parts={name: part.soiled(each) for (name, part), each in parts})


def charts(scenario: Scenario) -> dict[str, Chart]:
    return {
        "sg": _chart("sg", scenario.sg, scenario.sg_gloss),
        "classic": _chart("classic", scenario.classic, 0.002),
    }


def swatch_card(cloths: list[Item]) -> Chart:
    """The first of these plain cloths, mounted row by row."""
    layout = LAYOUTS["swatch-card"]
    surfaces = (surface for cloth in cloths for surface in cloth.parts.values())
    return Chart(dict(zip(layout.patches, surfaces, strict=False)), cache(layout.pattern), layout)


def _chart(name: str, table: Path | None, gloss: float) -> Chart:
    layout = LAYOUTS[name]
    if table is None:
        spectra = dict(zip(layout.patches, built_in()[name], strict=True))
    else:
        spectra = {
            re.sub(r"(?<=[A-Z])[:0]+", "", patch.upper()): spectrum
            for patch, spectrum in read_surfaces(table).items()
        }
    if odd := sorted(set(spectra) ^ set(layout.patches)):
        raise ScenarioError(
            f"{table} must hold the patches A1 to {layout.patches[-1]}, with the letter as the "
            f"column, but {'has' if odd[0] in spectra else 'lacks'} {odd[0]!r}."
        )
    parts = {patch: Surface(spectra[patch], gloss) for patch in layout.patches}
    return Chart(parts, cache(layout.pattern), layout)


def samples(scenario: Scenario) -> tuple[dict[str, Item], tuple[str, ...]]:
    """Every sample by name, and the names of the plain swatches: the scenario's own come first."""
    own: dict[str, Surface] = {}
    for table in scenario.samples:
        for name, spectrum in read_surfaces(table).items():
            if name in own or name in (*FIXTURES, *LAYOUTS, *PAIRS, "print"):
                raise ScenarioError(f"{table}: the name {name!r} is taken; rename that sample.")
            own[name] = Surface(spectrum)
    cloths = {name: Surface(dyed(recipe)) for name, recipe in (SWATCHES | SPECIALS).items()}
    cloths |= {"brightened-white": cloths["white"].brightened(), **own}

    items = {name: Item({name: cloth}, partial(_stripes, 1)) for name, cloth in cloths.items()}
    items["print"] = Item({dye: cloths[dye] for dye in PRINT_DYES}, _print)
    for name, halves in PAIRS.items():
        items[name] = Item({half: cloths[half] for half in halves}, partial(_stripes, 2))
    return items, tuple(dict.fromkeys([*own, *SWATCHES]))[: max(len(own), len(SWATCHES))]


@cache
def _stripes(count: int) -> Labels:
    height, width = CLOTH_SHAPE
    return np.tile((np.arange(width) * count // width).astype(np.uint8), (height, 1))


@cache
def _print() -> Labels:
    """A small repeat, so that any large region holds the dyes in nearly the same shares."""
    y, x = np.mgrid[:112, :160] + 0.5
    repeat = np.zeros(x.shape, np.uint8)
    repeat[np.abs(y - 92 - 5 * np.sin(2 * np.pi * x / 160)) < 14] = 1
    repeat[np.hypot(x - 34, y - 38) < 29] = 2
    repeat[(np.abs(x - 89) < 17) & (np.abs(y - 34) < 26)] = 3
    repeat[np.hypot((x - 136) / 17, (y - 36) / 25) < 1] = 4
    return np.tile(repeat, (5, 5))


@cache
def weave() -> Image:
    """Shading by crossing threads of uneven thickness; its mean is 1."""
    random = np.random.default_rng(11)
    weft, warp = (np.sin(2 * np.pi * np.arange(length) / 11.3) for length in CLOTH_SHAPE)
    slubs = cv2.GaussianBlur(random.standard_normal(CLOTH_SHAPE, np.float32), (0, 0), 4, sigmaY=1)
    shading = 1 + 0.08 * np.outer(weft, warp) + 0.08 * slubs
    return np.asarray(shading / shading.mean(), np.float32)
