"""How a surface answers light: body colour, gloss, sheen, fluorescence and dirt."""

from collections.abc import Iterable, Sequence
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
    body: Array  # diffuse reflectance: what an instrument reads with gloss excluded
    gloss: float = 0.001  # what including the specular part adds
    fluorescence: float = 0.0  # power emitted in the blue, for each unit of UV absorbed
    sheen: Array | float = 0.0  # what a camera sees beyond `body`; it may be negative

    def to_camera(self) -> Self:
        """The surface whose body is what a camera sees of this one."""
        return replace(self, body=self.body + self.sheen, sheen=0.0)

    def radiance(self, light: Array) -> Array:
        emitted = self.fluorescence * float(light @ _EXCITATION) * _EMISSION
        return np.asarray(self.body * light + emitted)

    def brightened(self) -> Self:
        return replace(self.filtered(1 - 0.9 * _EXCITATION), fluorescence=0.7)

    def soiled(self, dirt: float) -> Self:
        grimy = self.filtered(np.exp(-dirt * _GRIME))
        return replace(grimy, body=grimy.body + dirt * _DUST)

    def filtered(self, passed: Array | float) -> Self:
        """With its light multiplied at each band, for the camera and the instrument alike."""
        return replace(self, body=self.body * passed, sheen=self.sheen * passed)


def mixed(surfaces: Sequence[Surface], shares: Iterable[float]) -> Surface:
    """What surfaces look like from too far to tell them apart: their mean in linear light."""
    parts = list(zip(surfaces, shares, strict=True))
    return Surface(
        body=np.sum([share * each.body for each, share in parts], axis=0),
        gloss=sum(share * each.gloss for each, share in parts),
        fluorescence=sum(share * each.fluorescence for each, share in parts),
        sheen=np.sum([share * each.sheen * np.ones_like(BANDS) for each, share in parts], axis=0),
    )


def paint(level: float, gloss: float = 0.001) -> Surface:
    """A neutral paint or glaze. Light ones fall away in the violet, as titanium white does."""
    return Surface(level * (1 - 0.8 * level / (1 + np.exp((BANDS - 395) / 8))), gloss)
