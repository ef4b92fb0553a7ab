"""Why a camera and an instrument disagree about cloth.

An instrument presses cloth against a port and lights it from all sides. A camera looks down on
loose fibres lit from above. The difference has a part common to a material, a part that changes
smoothly with colour, and a part that is each cloth's own. Their sizes are set so that simulated
cloth errs as real cloth does, which `benchmarks/cloth_errors.py` shows.
"""

import zlib
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from hardware_mocks.cabinet.bands import BANDS, VISIBLE, Array, bell, resample
from hardware_mocks.cabinet.surfaces import Surface
from hardware_mocks.errors import ScenarioError, require

_REDWARD = ((BANDS - 550) / 100).clip(-1.5, 1.5)
# The ways in which a gain varies over the spectrum: level, slope and bow.
SHAPES: Array = np.array([np.ones_like(BANDS), _REDWARD, _REDWARD**2 - 0.5])
_THIRDS = np.array([band / band.sum() for band in (bell(nm, 30, 30) for nm in (450, 540, 610))])

# Standard deviations: of a gain in each of SHAPES, and of an offset as a share of white.
_BY_COLOUR = np.array([0.008, 0.005, 0.002, 0.0008])
_BY_CLOTH = np.array([0.012, 0.0035, 0.0017, 0.0012])
_BY_BATCH = 0.25  # of _BY_CLOTH: the batches of one cloth share the rest
_WAVES = 12


@dataclass(frozen=True)
class Fibre:
    """What all the cloths of one material have in common."""

    gain: float  # relative, over the whole spectrum
    slope: float  # relative, for each 100 nm
    offset: float  # share of white
    gloss: float  # SCI minus SCE


MATERIALS = {
    "cotton": Fibre(gain=-0.035, slope=0.007, offset=0.002, gloss=0.003),
    "polyester": Fibre(gain=0.025, slope=-0.004, offset=-0.0005, gloss=0.008),
}


def cloth(
    name: str,
    reflectance: ArrayLike,
    wavelengths: ArrayLike = VISIBLE,
    *,
    batch_of: str | None = None,
    material: str = "cotton",
) -> Surface:
    """Cloth of this SCE reflectance. Its sheen follows from its name, so it is the same every run.

    A batch shares most of its sheen with the sample named in `batch_of`, and with other batches.
    """
    require("material", material, MATERIALS)
    body = np.asarray(reflectance, float)
    if body.shape != np.shape(wavelengths) or not ((body >= 0) & (body <= 2)).all():
        raise ScenarioError(f"Give {name!r} one reflectance from 0 to 2 for each wavelength.")
    if wavelengths is not BANDS:
        body = resample(body, wavelengths)
    fibre = MATERIALS[material]
    own = _draw(f"cloth {batch_of or name}") + _BY_BATCH * _draw(f"batch {name}")
    *gains, offset = _BY_COLOUR * _by_colour(material, body) + _BY_CLOTH * own[:4]
    gain = np.exp(np.add(gains, [fibre.gain, fibre.slope, 0]) @ SHAPES)
    # A deep black has little surface reflection to lose.
    seen = body * gain + np.maximum(fibre.offset + offset, -body.min() / 2)
    return Surface(body, gloss=fibre.gloss * float(np.exp(0.25 * own[4])), sheen=seen - body)


def named_random(name: str, *seeds: int) -> np.random.Generator:
    """Random numbers that depend only on a name and the seeds."""
    return np.random.default_rng([zlib.crc32(name.encode()), *seeds])


def _draw(name: str) -> Array:
    return named_random(name).standard_normal(5)


def _by_colour(material: str, body: Array) -> Array:
    """Four numbers of unit variance, each a sum of slow waves through colour space."""
    directions, phases = _waves(material)
    waves = np.cos(directions @ np.cbrt(_THIRDS @ body) + phases)
    return np.asarray(waves.sum(axis=1) * np.sqrt(2 / _WAVES))


@cache
def _waves(material: str) -> tuple[Array, Array]:
    random = named_random(material)
    return random.normal(0, 4, (4, _WAVES, 3)), random.uniform(0, 2 * np.pi, (4, _WAVES))
