import numpy as np
import pytest

from station.spectra.samples import Pairs
from station.spectra.types import WAVELENGTHS


def bell(centre, width):
    return np.exp(-0.5 * ((WAVELENGTHS - centre) / width) ** 2)


class Booth:
    """A linear camera under three lamps, and two unlike materials."""

    lamps = ("day", "warm", "tube")

    def __init__(self):
        self.random = np.random.default_rng(1)
        camera = np.array([bell(605, 28), bell(535, 38), bell(460, 30)]).T
        tube = 0.15 + bell(435, 10) + 1.5 * bell(545, 10) + 1.4 * bell(610, 10)
        lights = np.ones(31), (WAVELENGTHS / 700) ** 4, tube
        matrix = np.hstack([camera * light[:, None] for light in lights])
        self.matrix = matrix / matrix.sum(axis=0)

    def paints(self, count):
        """Pigments in a white that absorbs at 400 nm."""
        edges = [1 / (1 + np.exp((WAVELENGTHS - at) / 12)) for at in (500, 590)]
        return self._mix(count, [*edges, bell(680, 90), bell(545, 40), np.ones(31)], bell(390, 12))

    def dyes(self, count):
        """They let far red through."""
        return self._mix(count, [bell(425, 35), bell(520, 30), bell(615, 32), bell(570, 45)], 0)

    def _mix(self, count, colorants, base):
        amounts = np.exp(self.random.normal(-1.6, 1.6, (count, len(colorants))))
        amounts *= self.random.random(amounts.shape) < 0.7
        absorption = amounts @ np.array(colorants) + 0.01 + base
        return 0.01 + 1 + absorption - np.sqrt(absorption * (absorption + 2))

    def shoot(self, spectra, positions=None, light=1.0, noise=0.002):
        responses = (spectra @ self.matrix + 0.003) * light
        responses *= self.random.normal(1, noise, responses.shape)
        return Pairs(
            names=tuple(f"s{row}" for row in range(len(spectra))),
            lamps=self.lamps,
            responses=responses,
            reflectance=spectra,
            positions=positions,
        )

    def chart(self, columns=12, rows=8, tilt=0.0):
        positions = np.indices((rows, columns)).reshape(2, -1)[::-1].T.astype(float)
        x, y = (positions / [columns - 1, rows - 1] * 2 - 1).T
        light = np.exp(tilt * (y - 0.5 * x * x))[:, None]
        return self.shoot(self.paints(len(positions)), positions, light)


@pytest.fixture
def booth():
    return Booth()
