import numpy as np
import pytest

from station.quality.log import Log, Measurement, RegionResult
from station.quality.reading import Reading
from station.quality.standards import Standard
from station.quality.verdict import judge
from station.spectra.types import WAVELENGTHS

NAVY = 0.03 + 0.09 * np.exp(-(((WAVELENGTHS - 450) / 45) ** 2))


@pytest.fixture
def reading():
    """A camera's reading of navy, `gain` times as light."""

    def reading(gain=1.0, **changes):
        usual = {
            "reflectance": NAVY * gain,
            "sigma": [0.004] * 31,
            "delta_e_90": 1.5,
            "repeatability": 0.2,
            "geometry": "SCE",
            "lamps": ("D65", "A"),
            "profile": "20260101-abcd",
            "station": "D7000 1 in booth",
        }
        return Reading(**usual | changes)

    return reading


@pytest.fixture
def measurement(reading):
    def measurement(*gains, name="Navy", **fields):
        standard = Standard(name=name, reading=reading())
        batches = [reading(gain) for gain in gains or [1.0]]
        regions = [
            RegionResult(label=f"region {n}", reading=batch, verdict=judge(standard, batch))
            for n, batch in enumerate(batches, 1)
        ]
        return Measurement(standard=standard, regions=regions, profile="20260101-abcd", **fields)

    return measurement


@pytest.fixture
def log(home):
    return Log(home / "records.sqlite")
