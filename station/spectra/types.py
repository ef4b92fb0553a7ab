"""Array types, geometries, and the wavelength grid on which the station works."""

from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]

WAVELENGTHS: Array = np.arange(400.0, 701.0, 10.0)


class Geometry(StrEnum):
    SCI = "SCI"
    SCE = "SCE"
    DIRECTIONAL = "45/0"
    UNKNOWN = "unknown"
