"""The stored spectra of each physical chart or swatch set."""

from datetime import datetime

import numpy as np
from pydantic import Field

from station.errors import InputError
from station.quality.record import Record, Typed
from station.records.journal import Journal
from station.records.reading import Reading
from station.spectra.spectrum import Spectrum
from station.spectra.types import Array, Geometry
from station.text import storable
from station.times import now

_KIND = "reference"


class Reference(Record):
    """One physical chart's measured spectra, by patch. It is unfinished until it has them all."""

    IN_REPR = "serial", "chart", "geometry"

    serial: Typed
    chart: str
    patches: list[str]
    geometry: Geometry = Geometry.UNKNOWN
    condition: str = ""
    instrument: Typed = ""
    created: datetime = Field(default_factory=now)
    spectra: dict[str, Reading] = Field(default_factory=dict)
    with_specular: dict[str, Reading] = Field(default_factory=dict)  # SCI, where both were read

    @property
    def complete(self) -> bool:
        return all(patch in self.spectra for patch in self.patches)

    @property
    def reflectance(self) -> Array:
        return np.array([self.spectra[patch].values for patch in self.patches])

    def as_spectra(self) -> list[Spectrum]:
        kinds = self.spectra, self.with_specular
        return [read[at].to_spectrum(at) for read in kinds for at in self.patches if at in read]

    def summary(self) -> dict[str, object]:
        described = self.model_dump(mode="json", exclude={"patches", "spectra", "with_specular"})
        return described | {"patches": len(self.patches), "read": len(self.spectra)}


class References:
    """By serial. A reading in progress is a draft, beside any finished one."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def save(self, reference: Reference) -> None:
        if reference.complete:
            with self._journal.transaction(write=True) as entries:
                entries.append(_KIND, reference.serial, reference)
        self._journal.set_draft(_KIND, reference.serial, None if reference.complete else reference)

    def get(self, serial: str, *, complete: bool = True) -> Reference | None:
        if complete:
            with self._journal.transaction() as entries:
                record = entries.latest(_KIND, storable(serial))
        else:
            record = self._journal.drafts(_KIND).get(storable(serial))
        return Reference.from_stored(record) if record else None

    def all(self) -> list[Reference]:
        with self._journal.transaction() as entries:
            finished = entries.in_force(_KIND)
        stored = map(
            Reference.from_stored, [*finished.values(), *self._journal.drafts(_KIND).values()]
        )
        return sorted(stored, key=lambda reference: reference.created)

    def of_chart(self, chart: str, serial: str | None) -> list[Reference]:
        """The finished reference of that serial or, with none named, all those of the chart."""
        if not serial:
            return [each for each in self.all() if each.chart == chart and each.complete]
        reference = self.get(serial)
        if reference and reference.chart != chart:
            raise InputError(f"Reference '{serial}' is not of chart {chart}: name another.")
        return [reference] if reference else []
