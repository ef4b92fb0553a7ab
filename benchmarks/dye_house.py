"""A dye house's real batches, and a camera to photograph them with."""

import csv
import warnings
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from station.estimation.difference import Repeatability
from station.quality.tolerance import Tolerance
from station.spectra.colorimetry import weights
from station.spectra.formats import read_spectra
from station.spectra.samples import Pairs
from station.spectra.types import WAVELENGTHS

DATA = Path(__file__).parents[2] / "shared" / "data"
TOLERANCE = Tolerance()
FARTHEST = 3  # in CMC: batches further off are easy to judge, or were filed under another standard


@cache
def spectra(name):
    return np.array([each.on_grid() for each in read_spectra(DATA / "spectra" / f"{name}.csv")])


def distance(standards, batches):
    return TOLERANCE.delta_e(TOLERANCE.lab(standards), TOLERANCE.lab(batches))


@dataclass(frozen=True)
class Archive:
    """Batches in the order in which they were dyed, each with its standard."""

    shades: np.ndarray  # a number for each standard
    standards: np.ndarray
    batches: np.ndarray

    @property
    def passes(self):
        return distance(self.standards, self.batches) <= TOLERANCE.limit

    def take(self, rows):
        return Archive(self.shades[rows], self.standards[rows], self.batches[rows])


def archive(farthest=FARTHEST):
    with (DATA / "spectra" / "lab_batches.csv").open() as file:
        rows = list(csv.DictReader(file))
    number = {row["name"]: index for index, row in enumerate(rows)}
    lots = sorted((row for row in rows if row["standard"]), key=lambda row: row["time"])
    shades, batches = ([number[row[key]] for row in lots] for key in ("standard", "name"))
    every = spectra("lab_batches")
    found = Archive(np.array(shades), every[shades], every[batches])
    return found.take(distance(found.standards, found.batches) <= farthest)


def same_dyes(standards, random):
    """A change of strength and balance, made in Kubelka-Munk absorption."""
    absorption = (1 - standards) ** 2 / (2 * standards)
    strength, balance = random.normal(0, [[[1]], [[0.7]]], (2, len(standards), 1))
    drift = strength + balance * np.log(random.permutation(absorption) / absorption)
    wanted, size = random.uniform(0.3, 2, len(standards)), np.full(len(standards), 0.02)
    for _ in range(4):
        changed = absorption * np.exp(size[:, None] * drift)
        batches = 1 + changed - np.sqrt(changed**2 + 2 * changed)
        size *= wanted / distance(standards, batches)
    return batches


def other_dyes(standards, random):
    """The nearest other cloth, tilted smoothly to the colour of a batch with the same dyes."""
    apart = distance(standards[:, None], standards)
    nearest = standards[np.where(apart > 0, apart, np.inf).argmin(axis=1)]
    tilts, to_xyz = np.vander(np.linspace(-1, 1, len(WAVELENGTHS)), 3).T, weights("D65", 10)
    missing = (same_dyes(standards, random) - nearest) @ to_xyz
    amounts = np.linalg.solve(((nearest[:, None] * tilts) @ to_xyz).mT, missing[..., None])
    return nearest * (1 + amounts[..., 0] @ tilts)


class SummedCamera:
    """A measured camera, summed every 5 nm, with 0.3 % of placing noise and 0.1 % in each channel.

    Any other source of responses serves the benchmarks too, if it has `lamps`, `chart()` and
    `photograph(spectra)`, each giving evenly lit Pairs, and the `repeatability` to assume.
    """

    lamps = ("D65", "A", "FL11")

    def __init__(self, seed, camera="nikon_d7000", frame_gain=0.0):
        with warnings.catch_warnings(action="ignore"):
            from colour import SDS_ILLUMINANTS

        fine = np.arange(380, 781, 5)
        at, *channels = np.loadtxt(DATA / "cameras" / f"{camera}.csv", delimiter=",", skiprows=1).T
        sensitivities = np.array([np.interp(fine, at, channel, 0, 0) for channel in channels])
        lights = [SDS_ILLUMINANTS[lamp] for lamp in self.lamps]
        seen = np.vstack([sensitivities * np.interp(fine, e.wavelengths, e.values) for e in lights])
        to_fine = np.array([np.interp(fine, WAVELENGTHS, band) for band in np.eye(31)])
        self._matrix = to_fine @ (seen.T / seen.sum(axis=1))
        self._random = np.random.default_rng(seed)
        self.repeatability = Repeatability(0.003, frame_gain, 0.001)

    def chart(self):
        return self._pairs(spectra("sg_sce"), frames=1)

    def photograph(self, reflectance):
        return self._pairs(reflectance, frames=len(reflectance))

    def _pairs(self, reflectance, frames):
        normal, (placing, lamp, channel) = self._random.normal, self.repeatability
        levels = reflectance @ self._matrix
        noise = normal(0, placing, (len(levels), 1)) + normal(0, channel, levels.shape)
        noise += normal(0, lamp, (frames, len(self.lamps))).repeat(3, axis=1)
        names = tuple(map(str, range(len(levels))))
        responses = levels * (1 + noise)
        return Pairs(names=names, lamps=self.lamps, responses=responses, reflectance=reflectance)
