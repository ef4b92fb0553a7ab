"""How a hand lays a sample down: its place, height and tilt, and what they do to its light."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from hardware_mocks.cabinet.bands import Array
from hardware_mocks.cabinet.sheen import SHAPES, named_random
from hardware_mocks.scenario import Scenario

FRAME_HEIGHT_MM = 300
GAIN_BY_MM = 0.004  # nearer the lamps
_GAIN_BY_DEGREE = 0.017  # turned toward them
_HEIGHT_SD, _TILT_SD = 0.4, 0.15  # mm and degrees: together, 0.3 % of level
_CHANNEL_SD = 0.001
_AT_THE_PORT = np.array([0.0015, 0.0004, 0.0002])  # sd of the instrument's gain in each of SHAPES


class Pose(NamedTuple):
    """From the middle of the floor, in frame heights right and down, and turned clockwise."""

    x: float
    y: float
    degrees: float

    @property
    def matrix(self) -> Array:
        cos, sin = np.cos(np.radians(self.degrees)), np.sin(np.radians(self.degrees))
        return np.array([[cos, -sin, self.x], [sin, cos, self.y], [0, 0, 1]])

    def moved(self, points: ArrayLike) -> Array:
        """Where points of the thing so posed lie on the floor."""
        return np.asarray(np.asarray(points) @ self.matrix[:2, :2].T + (self.x, self.y))


@dataclass(frozen=True)
class Lie:
    """How cloth lies after one placing: the intended height and tilt, and a seed for the rest."""

    height: float  # mm
    tilt: float  # degrees, with the edge at the bottom of the picture raised
    seed: int

    @classmethod
    def draw(cls, scenario: Scenario, random: np.random.Generator) -> Self:
        return cls(scenario.sample_height, scenario.sample_tilt, int(random.integers(2**32)))

    def gains(self, lamp: str, pieces: int) -> Array:
        """The factor on each piece's r, g and b under a lamp, as (pieces, 3)."""
        slips = named_random("lie", self.seed).standard_normal((2, pieces, 1))
        level = GAIN_BY_MM * (self.height + _HEIGHT_SD * slips[0])
        level += _GAIN_BY_DEGREE * (self.tilt + _TILT_SD * slips[1])
        channels = named_random(f"lamp {lamp}", self.seed).normal(0, _CHANNEL_SD, (pieces, 3))
        return np.asarray(np.exp(level + channels))

    @property
    def slope(self) -> float:
        """The relative gain of light for each frame height down a tilted sample."""
        return float(GAIN_BY_MM * FRAME_HEIGHT_MM * np.sin(np.radians(self.tilt)))


def at_the_port(random: np.random.Generator) -> Array:
    """The factor on each band from holding cloth to the instrument once."""
    return np.asarray(np.exp(random.normal(0, _AT_THE_PORT) @ SHAPES))
