"""Blobs that stand in rows and columns, seen in perspective."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from station.imaging.charts import homography, project
from station.imaging.finder.blobs import Blobs
from station.spectra.types import Array

Indices = NDArray[np.intp]

MAX_SEEDS = 24
MAX_REACH = 30  # cells from the seed
MAX_OFFSET = 0.17  # of the pitch, between a blob and its cell
MAX_AREA_RATIO = 1.8


@dataclass(frozen=True)
class Lattice:
    to_image: Array  # the homography from (column, row); never mirrored
    members: Indices  # into the blobs
    cells: Indices  # (column, row) of each member


def find_lattices(blobs: Blobs, patch_fraction: float, least: int) -> Iterator[Lattice]:
    """Yield each lattice of at least `least` blobs."""
    if len(blobs.areas) < least:
        return
    taken = np.zeros(len(blobs.areas), bool)
    tries = 0
    for seed in _seeds(blobs, 1.6 / patch_fraction):
        if taken[seed[0]]:
            continue
        lattice = _grow(blobs, seed)
        taken[lattice.members] = True
        if len(lattice.members) >= least:
            yield lattice
        tries += 1
        if tries == MAX_SEEDS:
            return


def gather(blobs: Blobs, to_image: Array, area: float, allowed: Indices) -> Lattice:
    """Refit to the blobs that lie on the `allowed` cells and cover about `area` of one."""
    to_cells = np.linalg.inv(to_image)
    with np.errstate(all="ignore"):  # A blob may lie on the horizon.
        places = project(to_cells, blobs.centres)
        offsets = np.abs(places - places.round()).max(axis=1)
        misfit = np.abs(np.log(cell_areas(blobs, to_image) / area))
    members = np.flatnonzero((offsets < MAX_OFFSET) & (misfit < np.log(MAX_AREA_RATIO)))
    members = members[np.argsort(offsets[members])]
    keys, nearest = np.unique(places[members].round() @ (1, 1j), return_index=True)
    members = members[nearest[np.isin(keys, allowed @ (1, 1j))]]
    cells = places[members].round().astype(np.intp)
    return Lattice(_fit(cells, blobs.centres[members], to_image), members, cells)


def cell_areas(blobs: Blobs, to_image: Array) -> Array:
    """The share of a cell that each blob would cover; negative beyond the horizon."""
    to_cells = np.linalg.inv(to_image)
    depth = blobs.centres @ to_cells[2, :2] + to_cells[2, 2]
    return np.asarray(blobs.areas * np.linalg.det(to_cells) / depth**3)


def _seeds(blobs: Blobs, reach: float) -> Indices:
    """Rows of (blob, neighbour, neighbour at a right angle), the most closely packed first."""
    # Measured in a blob's own shape, its neighbours lie square to it whatever the tilt.
    apart = (blobs.centres[None] - blobs.centres[:, None]).astype(np.float32)
    own = apart @ np.linalg.inv(blobs.shapes).transpose(0, 2, 1).astype(np.float32)
    offsets = own.view(np.complex64)[..., 0]
    distances = np.abs(offsets)
    ratios = blobs.areas[:, None] / blobs.areas
    distances[(distances < 0.8) | (ratios > 1.5) | (ratios < 1 / 1.5)] = np.inf
    each = np.arange(len(distances))
    first = distances.argmin(axis=1)
    turns = offsets * offsets[each, first, None].conj()
    distances[np.abs(turns.real) >= 0.25 * np.abs(turns.imag)] = np.inf
    second = distances.argmin(axis=1)
    spans = distances[each, second]
    clockwise = turns[each, second, None].imag > 0
    seeds = np.where(clockwise, np.c_[each, first, second], np.c_[each, second, first])
    return seeds[np.argsort(spans)[: np.count_nonzero(spans < reach)]]


def _grow(blobs: Blobs, seed: Indices) -> Lattice:
    origin, across, down = blobs.centres[seed]
    to_image = np.vstack([np.c_[across - origin, down - origin, origin], (0, 0, 1)])
    area = float(np.median(cell_areas(blobs, to_image)[seed]))
    lattice = Lattice(to_image, seed, np.array([[0, 0], [1, 0], [0, 1]]))
    around = np.indices((3, 3)).reshape(2, -1).T - 1
    for _ in range(MAX_REACH):
        allowed = (lattice.cells[:, None] + around).reshape(-1, 2)
        grown = gather(blobs, lattice.to_image, area, allowed)
        if len(grown.members) <= len(lattice.members):
            # One more try, across a row of patches too dark to be seen.
            grown = gather(
                blobs, lattice.to_image, area, (allowed[:, None] + around).reshape(-1, 2)
            )
        if len(grown.members) <= len(lattice.members):
            break
        lattice = grown
    return lattice


def _fit(cells: Indices, centres: Array, previous: Array) -> Array:
    """A homography if the cells can bear one, else an affine map, else the previous map."""
    plane = np.c_[cells, np.ones(len(cells))]
    affine, _, rank, _ = np.linalg.lstsq(plane, centres)
    if rank < 3:
        return previous
    # Perspective needs two rows and two columns that each hold a few blobs.
    lines = [np.count_nonzero(np.bincount(axis - axis.min()) > 1) for axis in cells.T]
    if len(cells) < 7 or min(lines) < 2:
        return np.vstack([affine.T, (0, 0, 1)])
    return homography(cells, centres)
