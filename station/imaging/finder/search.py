"""The search over sizes and lattices, and the checks that a placement has to pass."""

import numpy as np

from station.errors import FrameError
from station.imaging.charts import Chart, project
from station.imaging.finder import cells, colours
from station.imaging.finder.blobs import Blobs, find_blobs
from station.imaging.finder.lattice import Lattice, cell_areas, find_lattices, gather
from station.imaging.finder.placement import NotTheChart, place
from station.imaging.finder.pyramid import Pixels, enlarge, levels
from station.spectra.types import Array

# Shares of the chart's patches.
MIN_FOUND = 1 / 3
MAX_HIDDEN = 1 / 8
MAX_OFF_COLOUR = 1 / 5

OFF_COLOUR = 0.45  # a patch's misfit, over the spread of the chart's colours
MAX_NEIGHBOURS = 3  # patches just outside the chart
VISIBLE_LIGHTNESS = 45  # darker patches may merge with a black card


def find_chart(image: Pixels, chart: Chart) -> Array:
    """The centres of the chart's corner patches, clockwise from A1, as (x, y).

    `image` is (height, width, 3) RGB: uint8 as encoded, or linear floats in any unit and balance.
    """
    least = max(4, round(MIN_FOUND * len(chart.patches)))
    nearest = NotTheChart("no grid of its patches is in view", 0)
    for reduction, level in levels(image):
        blobs = find_blobs(level)
        for lattice in find_lattices(blobs, chart.patch_fraction, least):
            try:
                corners = _verified_corners(level, blobs, lattice, chart)
            except NotTheChart as refusal:
                nearest = max(nearest, refusal, key=lambda r: r.nearness)
            else:
                return enlarge(corners, reduction)
    raise FrameError(
        f"No chart found: {nearest}; show the whole {chart.title}, flat and in focus, "
        "or name the chart that is there."
    )


def _verified_corners(image: Pixels, blobs: Blobs, lattice: Lattice, chart: Chart) -> Array:
    area = float(np.median(cell_areas(blobs, lattice.to_image)[lattice.members]))
    # Refitted without whatever else happened to line up with the chart.
    own = gather(blobs, place(image, lattice, chart), area, chart.cells.astype(np.intp))
    corners = project(own.to_image, chart.corner_cells)
    if len(own.members) < MIN_FOUND * len(chart.patches):
        raise NotTheChart("too few of its patches are in view", 1)
    _check_alone(image, own.to_image, chart)
    outlines = chart.quads(corners, 0.9)
    if outlines.min() < -0.5 or (outlines > np.array(image.shape[1::-1]) - 0.5).any():
        raise NotTheChart("part of the chart is outside the picture", 3)
    _check_patches(image, own, chart)
    return corners


def _check_alone(image: Pixels, to_image: Array, chart: Chart) -> None:
    """An SG holds a Classic's colours, and only the patches around them tell it apart."""
    wider = np.indices((chart.columns + 2, chart.rows + 2)).reshape(2, -1).T - 1.0
    ring = wider[((wider < 0) | (wider >= (chart.columns, chart.rows))).any(axis=1)]
    if cells.framed(image, to_image, ring, chart.patch_fraction).sum() > MAX_NEIGHBOURS:
        raise NotTheChart("the chart in view has more patches", 2)


def _check_patches(image: Pixels, own: Lattice, chart: Chart) -> None:
    hidden = ~cells.framed(image, own.to_image, chart.cells, chart.patch_fraction)
    hidden[own.cells @ (1, chart.columns)] = False
    off_colour = np.zeros_like(hidden)
    if chart.lab is not None:
        seen = cells.colours(image, own.to_image, chart.cells, chart.patch_fraction)
        off_colour = colours.misfits(seen, chart.lab, chart.cells) > OFF_COLOUR
        hidden &= off_colour | (chart.lab[:, 0] > VISIBLE_LIGHTNESS)
    if hidden.mean() > MAX_HIDDEN:
        raise NotTheChart("part of the chart is covered", 2)
    if off_colour.mean() > MAX_OFF_COLOUR:
        raise NotTheChart("too many of the patches in view have other colours", 1)
