"""How a surface answers light: body colour, gloss, fluorescence and dirt."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hardware_mocks.cabinet.bands import BANDS, Array, bell

_EXCITATION = bell(368, 28, 20)
_EMISSION = bell(435, 13, 32) / bell(435, 13, 32).sum()
_GRIME = 0.3 * np.exp(-(BANDS - 400) / 220)  # absorbs blue most, so it looks brown
_DUST = 0.012


@dataclass(frozen=True, eq=False)
class Surface:
    body: Array  # diffuse reflectance: what a camera sees, and an instrument with gloss excluded
    gloss: float = 0.001  # what including the specular part adds
    fluorescence: float = 0.0  # power emitted in the blue, for each unit of UV absorbed

    def radiance(self, light: Array) -> Array:
        emitted = self.fluorescence * float(light @ _EXCITATION) * _EMISSION
        return np.asarray(self.body * light + emitted)

    def brightened(self) -> Self:
        return replace(self, body=self.body * (1 - 0.9 * _EXCITATION), fluorescence=0.7)

    def soiled(self, dirt: float) -> Self:
        return replace(self, body=self.body * np.exp(-dirt * _GRIME) + dirt * _DUST)


def paint(level: float, gloss: float = 0.001) -> Surface:
    """A neutral paint or glaze. Light ones fall away in the violet, as titanium white does."""
    return Surface(level * (1 - 0.8 * level / (1 + np.exp((BANDS - 395) / 8))), gloss)
