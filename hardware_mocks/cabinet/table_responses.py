"""The mean responses of plain samples, worked out without drawing a frame."""

from collections.abc import Sequence

import numpy as np

from hardware_mocks.cabinet.bands import Array
from hardware_mocks.cabinet.drawing import CLOTH_SIZE
from hardware_mocks.cabinet.lamps import Light
from hardware_mocks.cabinet.optics import View
from hardware_mocks.cabinet.scatter import ScatteredLight, spread
from hardware_mocks.cabinet.scene import TILE_CENTRE
from hardware_mocks.cabinet.surfaces import Surface


def in_the_middle(
    cloths: Sequence[Surface],
    floor: Surface,
    light: Light,
    sensitivities: Array,
    view: View,
    scatter: ScatteredLight | None,
) -> Array:
    """The (n, 3) responses of each cloth lying alone; a perfect white gives 1 in its top channel.

    Flare and light from the walls count by how far they differ from those of the empty cabinet,
    since a chart's are nearly the same and a calibration takes them in.
    """
    spectrum = light.spectrum
    white = sensitivities @ spectrum
    radiances = np.array([each.radiance(spectrum) for each in cloths]).reshape(-1, len(spectrum))
    responses = radiances @ sensitivities.T
    if scatter is not None:
        covered = (np.abs(view.x) < CLOTH_SIZE[0] / 2) & (np.abs(view.y) < CLOTH_SIZE[1] / 2)
        near = spread(covered.astype(np.float32), view.aspect)
        middle, tile = (
            near.flat[np.hypot(view.x - x, view.y - y).argmin()] for x, y in ((0, 0), TILE_CENTRE)
        )
        lighter = (responses - sensitivities @ floor.radiance(spectrum)) / white
        responses *= 1 + scatter.walls_near * (middle - tile) * lighter
        responses += (
            (scatter.flare_even * covered.mean() + scatter.flare_near * middle) * lighter * white
        )
    return np.asarray(responses.clip(0) / white.max())
