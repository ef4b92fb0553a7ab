"""What a fastness test leaves to be graded. Untested pieces lie left, and tested ones right."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from hardware_mocks.cabinet.bands import BANDS
from hardware_mocks.cabinet.drawing import (
    CLOTH_SIZE,
    GROUND,
    Drawing,
    Labels,
    canvas,
    fill,
    grid,
    mottle,
    outline,
    shadowed,
    weave,
)
from hardware_mocks.cabinet.dyes import dyed, redyed
from hardware_mocks.cabinet.flaws import graded
from hardware_mocks.cabinet.items import CELLS, Item
from hardware_mocks.cabinet.limits import require_between
from hardware_mocks.cabinet.placing import FRAME_HEIGHT_MM, Pose
from hardware_mocks.cabinet.recipes import SWATCHES, swatch
from hardware_mocks.cabinet.sheen import cloth
from hardware_mocks.cabinet.surfaces import Surface
from hardware_mocks.errors import ScenarioError, require

# The stripes of ISO 105-F10, in order.
STRIPS = {
    "DW": ("acetate", "cotton", "polyamide", "polyester", "acrylic", "wool"),
    "TV": ("triacetate", "cotton", "polyamide", "polyester", "acrylic", "viscose"),
}
# Undyed fibres differ a little in their whites, and wool is cream.
_WHITES: dict[str, dict[str, float]] = {
    "acetate": {"black": 0.006},
    "triacetate": {"black": 0.004},
    "cotton": {"gold": 0.002},
    "polyamide": {"black": 0.003, "gold": 0.005},
    "polyester": {"black": 0.002, "blue": 0.002},
    "acrylic": {"gold": 0.014},
    "wool": {"gold": 0.05, "brown": 0.03},
    "viscose": {"gold": 0.007, "black": 0.008},
}
_SHAPE = canvas(CLOTH_SIZE, CELLS)
_STRIPE = 15 / FRAME_HEIGHT_MM
_SQUARE = 50 / FRAME_HEIGHT_MM
_MARK = 16 / FRAME_HEIGHT_MM  # across the rubbing finger
_MARK_STEPS = 48


def multifibre(
    kind: Literal["DW", "TV"] = "DW",
    *,
    stains: Sequence[float] = (0.03, 0.12, 0.5, 0.008, 0.0, 0.15),
    original: Surface | None = None,
    dyes: Mapping[str, float] = SWATCHES["crimson"],
    fading: float = 0.2,
    seed: int = 0,
) -> Item:
    """The untested and tested strips, and below them the original and the tested specimen.

    `stains` is the strength in K/S that each fibre took up of the mix of `dyes`, and `fading` the
    share of its dye that the specimen lost. The parts are "untested-FIBRE" and "tested-FIBRE"
    from the left, "original" and "specimen".
    """
    require("strip", kind, STRIPS)
    require_between("Fading", fading, 0, 1)
    fibres = STRIPS[kind]
    if len(stains) != len(fibres):
        raise ScenarioError("Give one stain for each of the strip's six fibres.")
    whites = [_white(fibre) for fibre in fibres]
    tested = [_stained(white, dyes, stain) for white, stain in zip(whites, stains, strict=True)]
    original = original or swatch("crimson")
    names = [f"{state}-{fibre}" for state in ("untested", "tested") for fibre in fibres]
    parts = dict(zip(names, whites + tested, strict=True))
    parts |= {"original": original, "specimen": redyed(original, 1 - fading)}

    random = np.random.default_rng(seed)
    labels: Labels = np.full(_SHAPE, GROUND, np.uint8)
    texture = weave(_SHAPE, CELLS, random)
    for side, x in enumerate((-0.2, 0.2)):
        piece, along, _ = _piece(x, -0.13, 6 * _STRIPE, random)
        stripes = (along / _STRIPE + 3).clip(0, 5.999)[piece]
        labels[piece] = 6 * side + stripes.astype(int)
        # A fine groove shows where one fibre's warp meets the next.
        texture[piece] *= 1 - 0.15 * (np.abs(stripes - stripes.round().clip(1, 5)) < 0.02)
        labels[_piece(x, 0.13, 6 * _STRIPE, random)[0]] = 12 + side
    drawing = Drawing(labels, CELLS, shadowed(labels, texture, CELLS))
    return Item(parts, lambda _: drawing, part_pieces=(0,) * 6 + (1,) * 6 + (2, 3))


def rubbing(
    *, stain: float = 0.2, dyes: Mapping[str, float] = SWATCHES["navy"], seed: int = 0
) -> Item:
    """Two squares of cotton, one with the streaky round mark of a crockmeter's finger.

    The parts are "untested", "tested" (around the mark) and "mark" (its mean).
    """
    random = np.random.default_rng(seed)
    labels: Labels = np.full(_SHAPE, GROUND, np.uint8)
    labels[_piece(-0.13, 0, _SQUARE, random)[0]] = 0
    piece, x, y = _piece(0.13, 0, _SQUARE, random)
    off_x, off_y = random.uniform(-0.015, 0.015, 2)
    inside = ((1.1 - 2 * np.hypot(x - off_x, y - off_y) / _MARK) / 0.2).clip(0, 1)
    streaks = (0.75 + 0.07 * mottle(_SHAPE, 30, 3, random)).clip(0.55, 1)
    labels[piece] = 1 + np.rint(inside * streaks * (_MARK_STEPS - 1))[piece]
    white = _white("cotton")
    shades: list[tuple[Surface, str | None]] = [(white, "untested"), (white, "tested")]
    for step in np.linspace(0, 1, _MARK_STEPS)[1:]:
        shades.append((_stained(white, dyes, stain * step / 0.75), "mark" if step > 0.5 else None))
    drawing = Drawing(labels, CELLS, shadowed(labels, weave(_SHAPE, CELLS, random), CELLS))
    return replace(graded(shades, drawing), part_pieces=(0, 1, 1))


def _white(fibre: str) -> Surface:
    material = "cotton" if fibre in ("cotton", "wool", "viscose") else "polyester"
    return cloth(f"undyed {fibre}", dyed(_WHITES[fibre]), BANDS, material=material)


def _stained(white: Surface, dyes: Mapping[str, float], strength: float) -> Surface:
    total = sum(dyes.values()) or 1
    return redyed(white, added={dye: strength * each / total for dye, each in dyes.items()})


def _piece(
    x: float, y: float, width: float, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Where a piece laid near here lies, and every cell's x and y in the piece's own frame."""
    pose = Pose(*np.array([x, y, 0]) + random.uniform(-1, 1, 3) * (0.012, 0.012, 4))
    covered: Labels = np.zeros(_SHAPE, np.uint8)
    fill(covered, pose.moved(outline((width, _SQUARE), "cut", random)), CELLS, 1)
    across, down = grid(_SHAPE, CELLS)
    own_x, own_y = (a * across + b * down + c for a, b, c in np.linalg.inv(pose.matrix)[:2])
    return covered > 0, own_x, own_y
