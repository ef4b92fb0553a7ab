"""A spectrum, and the wavelength grid on which the station works."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from station.errors import InputError

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]

WAVELENGTHS: Array = np.arange(400.0, 701.0, 10.0)


class Geometry(StrEnum):
    SCI = "SCI"
    SCE = "SCE"
    DIRECTIONAL = "45/0"
    UNKNOWN = "unknown"


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Reflectance as fractions, at the wavelengths of the instrument or file it came from."""

    name: str
    wavelengths: Array
    values: Array
    geometry: Geometry = Geometry.UNKNOWN
    condition: str = ""  # the instrument's UV condition, such as M0, M2 or "UV included"
    origin: Literal["measured", "estimated"] = "measured"
    instrument: str = ""
    batch_of: str | None = None  # the standard's name, where this is one of its batches
    position: str = ""  # its place on a chart, such as B2, where the file gives that beside a name
    time: datetime | None = None  # when it was measured

    def on_grid(self) -> Array:
        """The 31 values from 400 to 700 nm."""
        first, last = self.wavelengths[0], self.wavelengths[-1]
        if first > WAVELENGTHS[0] or last < WAVELENGTHS[-1]:
            raise InputError(
                f"'{self.name}' covers only {first:g} to {last:g} nm, short of 400 to 700 nm."
            )
        return np.interp(WAVELENGTHS, self.wavelengths, self.values)
