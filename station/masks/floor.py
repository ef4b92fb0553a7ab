"""The cabinet's floor: its colour and its texture."""

from dataclasses import dataclass

import numpy as np

from station.errors import FrameError
from station.imaging.raw import Pixels
from station.masks.appearance import (
    appearance,
    blurred,
    difference,
    length,
    roughness,
    usable,
)
from station.masks.averages import sample, typical
from station.masks.shapes import (
    trimmed,
)
from station.spectra.types import Array, Mask

SAME_FLOOR = 2.5  # ΔE: dust and a changed flat field move a floor less than this
LEAST_WEAVE = 0.009  # of the level: paint and paper are smoother, and woven cloth is rougher
_LEAST_BARE = 0.02  # of the view: less of the known floor's colour may be part of a print


@dataclass(frozen=True, eq=False)
class Floor:
    """What is known of the empty floor."""

    responses: Array
    roughness: float | None = None  # its fine texture, as a share of its level

    @property
    def weave_limit(self) -> float:
        """The roughness above which something else lies there."""
        return max(LEAST_WEAVE, 1.8 * (self.roughness or 0))


def learn_floor(picture: Pixels, valid: Mask | None = None) -> Floor:
    """From a picture of the empty cabinet, at the scale at which pieces will be found."""
    picture, valid = usable(picture, valid)
    if not (valid := trimmed(valid, 5)).any():
        raise FrameError("No part of the floor can be measured: calibrate a wider flat field.")
    colour = typical(blurred(picture, 1), valid)
    return Floor(colour.astype(float), float(typical(roughness(picture), valid)))


def ground_in_view(smooth: Pixels, rough: Pixels, valid: Mask, known: Floor | None) -> Floor:
    """The known floor where it shows, or else the colour that runs round the edge of the view."""
    if known:
        colours, grain = sample(smooth, valid), sample(rough, valid)
        bare = (difference(colours, known.responses) < SAME_FLOOR) & (grain < known.weave_limit)
        if bare.mean() < _LEAST_BARE:
            known = None
    rim = valid & ~trimmed(valid, max(2, min(valid.shape) // 40))
    colours, grain = sample(smooth, rim, 300), sample(rough, rim, 300)
    if known:
        at_rim = difference(colours, known.responses) < SAME_FLOOR
        if at_rim.mean() > 0.1:
            colours, grain = colours[at_rim], grain[at_rim]
        else:
            colours, grain = (sample(each, valid)[bare][::5] for each in (smooth, rough))
    looks = appearance(colours)
    alike = length(looks[:, None] - looks) < SAME_FLOOR
    # Where a cloth covers most of the edge, the smooth part is still the likelier floor.
    votes = np.where(grain < LEAST_WEAVE, 1, 0.2)
    own = alike[(alike @ votes).argmax()]
    return Floor(np.median(colours[own], axis=0).astype(float), float(np.median(grain[own])))
