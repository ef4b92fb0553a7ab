"""What a file holds: spectra, colours without spectra, and entries that cannot be used."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import numpy as np

from station.errors import InputError
from station.spectra.formats.source import check_count
from station.spectra.formats.stated_colours import StatedColour
from station.spectra.spectrum import Spectrum


@dataclass
class Contents:
    """What a format's reader found in a file."""

    spectra: list[Spectrum] = field(default_factory=list)
    colours: list[StatedColour] = field(default_factory=list)
    faults: list[InputError] = field(default_factory=list)  # each names an entry that is left out
    empty: list[str] = field(default_factory=list)  # names with neither a spectrum nor a colour
    trimmed: list[str] = field(default_factory=list)  # spectra less some values outside the visible

    @contextmanager
    def entry(self) -> Iterator[None]:
        """Read one entry. If it is refused, keep the reason and go on to the next."""
        try:
            yield
        except InputError as fault:
            self.faults.append(fault)
        check_count(len(self.spectra) + len(self.colours) + len(self.faults))

    def keep(self, spectrum: Spectrum) -> None:
        """Add a spectrum, without the bands at which it is NaN."""
        if not (usable := ~np.isnan(spectrum.values)).all():
            self.trimmed.append(spectrum.name)
            nm, values = spectrum.wavelengths[usable], spectrum.values[usable]
            spectrum = replace(spectrum, wavelengths=nm, values=values)
        self.spectra.append(spectrum)

    def add(self, other: "Contents") -> None:
        for name, entries in vars(other).items():
            getattr(self, name).extend(entries)
