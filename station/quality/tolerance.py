"""How far a batch may lie from its standard, and by which formula."""

from typing import Annotated, Literal

import numpy as np
from pydantic import AfterValidator, PositiveFloat

from station.quality.record import Record
from station.spectra.colorimetry import illuminant_name, lab
from station.spectra.difference import delta_e_2000, delta_e_ab, delta_e_cmc
from station.spectra.types import Array

Formula = Literal["cmc", "de2000", "deab"]


class Tolerance(Record):
    formula: Formula = "cmc"
    limit: PositiveFloat = 1.0
    l: PositiveFloat = 2.0  # noqa: E741
    c: PositiveFloat = 1.0
    illuminant: Annotated[str, AfterValidator(illuminant_name)] = "D65"
    observer: Literal[2, 10] = 10

    @property
    def formula_name(self) -> str:
        names = {"cmc": f"CMC({self.l:g}:{self.c:g})", "de2000": "CIEDE2000", "deab": "ΔE*ab"}
        return names[self.formula]

    def __str__(self) -> str:
        return f"{self.formula_name} ≤ {self.limit:g}, {self.illuminant}/{self.observer}°"

    def lab(self, reflectance: Array) -> Array:
        return lab(reflectance, self.illuminant, self.observer)

    def delta_e(self, standard_lab: Array, batch_lab: Array) -> Array:
        if self.formula == "cmc":
            return delta_e_cmc(standard_lab, batch_lab, self.l, self.c)
        return (delta_e_2000 if self.formula == "de2000" else delta_e_ab)(standard_lab, batch_lab)

    def most_per_delta_e_ab(self, colour: Array) -> float:
        """What one ΔE*ab comes to in this formula, at this colour, in the worst direction."""
        step, angles = 0.01, np.radians(np.arange(0, 180, 5))
        in_plane = np.column_stack([0 * angles, np.cos(angles), np.sin(angles)])
        directions = np.vstack([[1, 0, 0], in_plane])
        return float(self.delta_e(colour, colour + step * directions).max() / step)

    def per_delta_e_ab(self, colour: Array) -> float:
        """What one ΔE*ab in an unknown direction comes to in this formula, at this colour."""
        step = 0.01
        along_axes = self.delta_e(colour, colour + step * np.eye(3)) / step
        return float(np.sqrt(np.mean(along_axes**2)))
