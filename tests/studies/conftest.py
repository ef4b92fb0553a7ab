import numpy as np
import pytest

from station.spectra.formats import csv_text
from station.spectra.samples import Pairs
from station.spectra.types import WAVELENGTHS


def bells(centres, width):
    return np.exp(-0.5 * ((WAVELENGTHS[:, None] - np.array(centres)) / width) ** 2)


@pytest.fixture(scope="session")
def make_pairs():
    """Smooth spectra of so many dimensions, seen without noise by a linear camera."""

    def make(count, *, lamps=1, dimensions=3, seed=0):
        amounts = np.random.default_rng(seed).uniform(0.03, 0.6, (count, dimensions))
        reflectance = amounts @ bells(np.linspace(430, 670, dimensions), 180 / dimensions).T
        camera = np.hstack([bells(np.add((600, 535, 460), 18 * n), 30) for n in range(lamps)])
        return Pairs(
            names=tuple(f"s{n}" for n in range(count)),
            lamps=("D65", "A", "F")[:lamps],
            responses=reflectance @ camera / 8,
            reflectance=reflectance,
        )

    return make


@pytest.fixture
def write_pairs(tmp_path):
    def write(pairs):
        channels = [f"{lamp}.{channel}" for lamp in pairs.lamps for channel in "rgb"]
        values = np.hstack([pairs.responses, pairs.reflectance]).tolist()
        rows = [[name, *row] for name, row in zip(pairs.names, values, strict=True)]
        path = tmp_path / "pairs.csv"
        path.write_text(csv_text([["name", *channels, *WAVELENGTHS.astype(int).tolist()], *rows]))
        return path

    return write
