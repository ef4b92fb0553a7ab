"""The stored spectra of each physical chart or swatch set."""

import hashlib
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from station.errors import InputError
from station.files import write_whole
from station.spectra.spectrum import Spectrum
from station.spectra.types import WAVELENGTHS, Array, Geometry

SIMULATED_PREFIX = "SIM-"  # of the serials of simulated charts


def fingerprint(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]


class Reference(BaseModel):
    format: Literal[1] = 1
    serial: str
    chart: str
    patches: list[str]
    geometry: Geometry = Geometry.UNKNOWN
    condition: str = ""
    instrument: str = ""
    created: datetime = Field(default_factory=lambda: datetime.now(UTC))
    spectra: dict[str, list[float]] = {}
    with_specular: dict[str, list[float]] = {}  # SCI, where the instrument read both

    @property
    def complete(self) -> bool:
        return all(patch in self.spectra for patch in self.patches)

    @property
    def reflectance(self) -> Array:
        return np.array([self.spectra[patch] for patch in self.patches])

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.reflectance.tobytes())

    def as_spectra(self) -> list[Spectrum]:
        kinds = ((self.spectra, self.geometry), (self.with_specular, Geometry.SCI))
        return [
            Spectrum(
                patch,
                WAVELENGTHS,
                np.array(read[patch]),
                geometry,
                self.condition,
                instrument=self.instrument,
            )
            for read, geometry in kinds
            for patch in self.patches
            if patch in read
        ]

    def summary(self) -> dict[str, object]:
        described = self.model_dump(mode="json", exclude={"patches", "spectra", "with_specular"})
        return described | {"patches": len(self.patches), "read": len(self.spectra)}


class References:
    """One JSON file for each serial. A reading in progress has its own, beside the finished one."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def _path(self, serial: str, complete: bool) -> Path:
        # Hashed, so that no serial can leave the folder or collide with another.
        stem = fingerprint(serial.encode())
        return self.folder / f"{stem}{'' if complete else '.partial'}.json"

    def save(self, reference: Reference) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        path = self._path(reference.serial, reference.complete)
        if reference.complete and (old := self.get(reference.serial)):
            kept = self.folder / "replaced" / f"{path.stem}.{old.created:%Y%m%dT%H%M%S%f}.json"
            kept.parent.mkdir(exist_ok=True)
            write_whole(kept, path.read_bytes())
        write_whole(path, reference.model_dump_json())
        if reference.complete:
            self._path(reference.serial, complete=False).unlink(missing_ok=True)

    def get(self, serial: str, *, complete: bool = True) -> Reference | None:
        path = self._path(serial, complete)
        return _load(path) if path.exists() else None

    def all(self) -> list[Reference]:
        stored = map(_load, self.folder.glob("[!.]*.json"))
        return sorted(stored, key=lambda reference: reference.created)

    def of_chart(self, chart: str, serial: str | None) -> list[Reference]:
        """The finished reference of that serial or, with none named, all real ones of the chart."""
        if serial:
            reference = self.get(serial)
            if reference and reference.chart != chart:
                raise InputError(f"Reference '{serial}' is not of chart {chart}: name another.")
            return [reference] if reference else []
        return [
            reference
            for reference in self.all()
            if reference.chart == chart
            and reference.complete
            and not reference.serial.startswith(SIMULATED_PREFIX)
        ]


def _load(path: Path) -> Reference:
    try:
        return Reference.model_validate_json(path.read_bytes())
    except ValidationError as error:
        if error.errors()[0]["loc"] == ("format",):
            raise InputError(f"{path} is from a newer release: upgrade the station.") from None
        raise InputError(f"{path} is damaged: remove it, and read that chart again.") from None
