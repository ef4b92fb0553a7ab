"""One spectrum, with what is known of how it was got and how far it can be trusted."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, NonNegativeFloat

from station.quality.record import Record
from station.spectra.colorimetry import lab
from station.spectra.spectrum import Spectrum
from station.spectra.types import WAVELENGTHS, Array, Geometry

Bands = Annotated[
    tuple[float, ...], Field(min_length=len(WAVELENGTHS), max_length=len(WAVELENGTHS))
]
# More light back than a perfect white gives, by more than an instrument's error, is emission.
_EMITS_ABOVE = 1.02


class Reading(Record):
    reflectance: Bands
    sigma: Bands | None = None
    # Both are 90 % bounds in ΔE*ab: on the error against an instrument, and on the error of the
    # difference between two near colours read by one station.
    delta_e_90: NonNegativeFloat = 0.0
    repeatability: NonNegativeFloat = 0.0
    source: Literal["camera", "instrument"] = "camera"
    geometry: Geometry = Geometry.UNKNOWN
    uv: str = ""
    lamps: tuple[str, ...] = ()
    material: str | None = None
    profile: str | None = None
    basis: str = ""  # a fingerprint of what the profile was trained on, and how
    light: tuple[float, ...] = ()  # each lamp's white, as the logs of red and blue over green
    station: str = ""  # the camera and booth, or the instrument
    unfamiliar: bool = False
    fluorescent: bool = False

    @classmethod
    def from_spectrum(cls, spectrum: Spectrum) -> Self:
        """A reading from a file or an instrument. An estimate stays marked as the camera's."""
        values = spectrum.on_grid()
        return cls(
            reflectance=tuple(values),
            source="camera" if spectrum.origin == "estimated" else "instrument",
            geometry=spectrum.geometry,
            uv=spectrum.condition,
            station=spectrum.instrument,
            fluorescent=bool(values.max() > _EMITS_ABOVE),
        )

    def to_spectrum(self, name: str) -> Spectrum:
        return Spectrum(
            name,
            WAVELENGTHS,
            self.values,
            geometry=self.geometry,
            condition=self.uv,
            origin=self.origin,
            instrument=self.station,
        )

    @property
    def values(self) -> Array:
        return np.array(self.reflectance)

    @property
    def origin(self) -> Literal["measured", "estimated"]:
        return "estimated" if self.source == "camera" else "measured"

    @property
    def flags(self) -> list[str]:
        raised = {"unfamiliar": self.unfamiliar, "fluorescent": self.fluorescent}
        return [name for name, is_set in raised.items() if is_set]

    @property
    def provenance(self) -> str:
        """Whether it is estimated or measured, how well, and its flags."""
        bound = f", within ΔE*ab {self.delta_e_90:.1f} nine times in ten" if self.delta_e_90 else ""
        flags = f" ({', '.join(self.flags)})" if self.flags else ""
        return f"{self.origin.capitalize()} by the {self.source}{bound}{flags}"

    def lab(self, illuminant: str = "D65", observer: int = 10) -> Array:
        return lab(self.values, illuminant, observer)
