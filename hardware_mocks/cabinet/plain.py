"""The ordinary samples: a solid cloth, two side by side, and a small print."""

from functools import cache

import numpy as np

from hardware_mocks.cabinet.drawing import CLOTH_SIZE, Drawing, Labels, canvas, cut_out, weave
from hardware_mocks.cabinet.items import CELLS, Item
from hardware_mocks.cabinet.surfaces import Surface

_SHAPE = canvas(CLOTH_SIZE, CELLS)


def solid(cloth: Surface, name: str = "cloth") -> Item:
    """One colour, woven, lying flat."""
    return Item({name: cloth}, lambda _: _stripes(1))


def cut_to(size: tuple[float, float], cloth: Surface, name: str) -> Item:
    """A solid cloth of another width and height than the usual, in frame heights."""
    return Item({name: cloth}, lambda _: _woven(np.zeros(canvas(size, CELLS), np.uint8), size))


def side_by_side(cloths: dict[str, Surface]) -> Item:
    return Item(cloths, lambda _: _stripes(len(cloths)))


def small_print(five_cloths: dict[str, Surface]) -> Item:
    """A small repeat, so that any large region holds the colours in nearly the same shares."""
    return Item(five_cloths, lambda _: _print())


def _woven(labels: Labels, size: tuple[float, float] = CLOTH_SIZE) -> Drawing:
    random = np.random.default_rng(11)
    return cut_out(labels, weave(labels.shape, CELLS, random), CELLS, random, size)


@cache
def _stripes(count: int) -> Drawing:
    height, width = _SHAPE
    return _woven(np.tile((np.arange(width) * count // width).astype(np.uint8), (height, 1)))


@cache
def _print() -> Drawing:
    y, x = np.mgrid[:112, :160] + 0.5
    repeat = np.zeros(x.shape, np.uint8)
    repeat[np.abs(y - 92 - 5 * np.sin(2 * np.pi * x / 160)) < 14] = 1
    repeat[np.hypot(x - 34, y - 38) < 29] = 2
    repeat[(np.abs(x - 89) < 17) & (np.abs(y - 34) < 26)] = 3
    repeat[np.hypot((x - 136) / 17, (y - 36) / 25) < 1] = 4
    return _woven(np.pad(np.tile(repeat, (5, 5)), (_SHAPE[0] - 5 * len(repeat)) // 2, "wrap"))
