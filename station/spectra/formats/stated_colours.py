"""Colours that a file gives as Lab or XYZ alone, and the words for their viewing conditions."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from station.errors import InputError, Option
from station.spectra.colorimetry import illuminant_name, white_point, xyz_to_lab
from station.spectra.formats.numbers import number
from station.spectra.formats.source import LineError
from station.spectra.types import Array, Geometry

ColourSpace = Literal["Lab", "XYZ"]

_ILLUMINANT = re.compile(
    r"(?<![a-z\d])(D\d\d|FL?\d\d?|TL ?8[34]|CWF|UL?[345]\d|LED-?[a-z]+\d"
    # A lone letter is an illuminant only where nothing else could be meant.
    r"|(?:^|(?<=[(\[])|(?<=illuminant ))[AC](?=$|[)\]]|\W{0,3}(?:2|10)(?!\d)|\n))",
    re.IGNORECASE,
)
_OBSERVER = re.compile(
    r"(?<![a-z\d.])(2|10) ?(?:°|º|deg)|(?:observer|D\d\d|F\d\d?|TL84|CWF|\b[AC])[ /,:(-]+(2|10)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class StatedColour:
    """An entry without a spectrum. Its illuminant and observer are None if not stated."""

    name: str
    space: ColourSpace
    values: tuple[float, float, float]  # XYZ has white at Y = 100
    illuminant: str | None = None
    observer: int | None = None
    geometry: Geometry = Geometry.UNKNOWN
    batch_of: str | None = None
    file_fields: Mapping[str, str] = field(default_factory=dict)

    def lab(self) -> Array:
        """Under its own illuminant and observer, which XYZ needs for its white."""
        if self.space == "Lab":
            return np.array(self.values)
        if not (self.illuminant and self.observer):
            raise InputError(
                f"'{self.name}' is XYZ under a light that its file does not name: ",
                *(Option("illuminant"), " and ", Option("observer"), "."),
            )
        return xyz_to_lab(np.array(self.values) / 100, white_point(self.illuminant, self.observer))


def colour_values(
    space: ColourSpace, cells: Sequence[str], name: str, line: int
) -> tuple[float, float, float]:
    first, second, third = values = [number(cell) for cell in cells]
    if space == "Lab":
        possible = 0 <= first <= 150 and abs(second) <= 200 and abs(third) <= 200
    else:
        possible = all(0 <= value <= 400 for value in values)
    if not possible:
        shown = ", ".join(cell.strip()[:20] or "nothing" for cell in cells)
        raise LineError(
            line, f"'{name}' has {shown} as its {space}, which is no colour; correct it."
        )
    return first, second, third


def viewing_in(*texts: str) -> tuple[str | None, int | None]:
    """The illuminant and observer in texts such as "D65/10°", each from the first that has it."""
    illuminant = observer = None
    for text in texts:
        words = text.replace("_", " ").strip()
        if len(lights := {_known(found) for found in _ILLUMINANT.findall(words)}) == 1:
            illuminant = illuminant or lights.pop()
        if len(angles := {int("".join(found)) for found in _OBSERVER.findall(words)}) == 1:
            observer = observer or angles.pop()
    return illuminant, observer


def _known(illuminant: str) -> str:
    name = illuminant.replace(" ", "").upper()
    with suppress(InputError):
        return illuminant_name(name)
    return name
