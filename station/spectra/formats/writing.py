"""From spectra to a file of the kind that its suffix names."""

from collections.abc import Callable, Sequence
from pathlib import Path

from station.errors import InputError
from station.files import write_whole
from station.spectra.formats import cgats, cxf, delimited, qtx, source
from station.spectra.spectrum import Spectrum

_WRITERS: dict[str, Callable[[Sequence[Spectrum]], str]] = {
    ".csv": delimited.write,
    ".txt": cgats.write,
    ".cgats": cgats.write,
    ".cie": cgats.write_argyll,
    ".ti3": cgats.write_argyll,
    ".cxf": cxf.write,
    ".mxf": cxf.write,
    ".qtx": qtx.write,
}


def write_spectra(path: Path | str, spectra: Sequence[Spectrum]) -> None:
    """Write the file whole or not at all."""
    path = Path(path)
    with source.naming(path):
        if (writer := _WRITERS.get(path.suffix.lower())) is None:
            raise InputError(f"end the name with one of {', '.join(_WRITERS)} to choose a format.")
        if not spectra:
            raise InputError("there are no spectra to write.")
        write_whole(path, writer(spectra))
