"""From a path to spectra, pairs or responses."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from station.errors import InputError, Option
from station.spectra.formats import cgats, conditions, cxf, delimited, qtx, source, workbook
from station.spectra.formats.layout import IsHeader, find_table, has_wavelengths
from station.spectra.formats.responses import NO_RESPONSES, has_responses, samples_in
from station.spectra.formats.scale import Scale
from station.spectra.formats.table import NO_SPECTRA, Table
from station.spectra.formats.table_spectra import spectra_in
from station.spectra.samples import Pairs, Samples
from station.spectra.spectrum import Spectrum
from station.spectra.types import WAVELENGTHS
from station.text import first_few

Notify = Callable[[str], None]

_LONGEST_EXTENSION = 30  # nm


def read_spectra(
    path: Path | str, *, scale: Scale | None = None, notify: Notify | None = None
) -> list[Spectrum]:
    """Every spectrum in the file, in its order and at its own wavelengths.

    `notify` is told of entries that hold a colour alone, and so are left out.
    """
    left_out: list[str] = []
    with source.naming(Path(path)):
        content = _content(Path(path))
        if isinstance(content, str) and cxf.recognises(content):
            spectra, left_out = cxf.read(content, scale)
        elif isinstance(content, str) and qtx.recognises(content):
            spectra, left_out = qtx.read(content, scale)
        else:
            tables = _tables(content, has_wavelengths)
            spectra = [spectrum for table in tables for spectrum in spectra_in(table, scale)]
        if not spectra:
            raise InputError(NO_SPECTRA)
        source.check_count(len(spectra))
    if left_out and notify:
        notify(f"{path}: left out, for want of a spectrum: {first_few(left_out)}.")
    return spectra


def read_set(
    path: Path | str,
    *,
    scale: Scale | None = None,
    condition: str | None = None,
    extend: bool = False,
    mixed: bool = False,
    notify: Notify | None = None,
) -> list[Spectrum]:
    """Spectra of one condition that all cover 400 to 700 nm.

    With `mixed`, for an archive of standards, it is enough that each name has one condition.
    """
    spectra = read_spectra(path, scale=scale, notify=notify)
    with source.naming(Path(path)):
        spectra = list(conditions.select(spectra, condition).values())
        if mixed:
            namesakes = defaultdict(list)
            for spectrum in spectra:
                namesakes[spectrum.batch_of, spectrum.name].append(spectrum)
            for (_, name), group in namesakes.items():
                conditions.require_one(group, f"'{name}'")
        else:
            conditions.require_one(spectra)
        return [_covering(spectrum, extend) for spectrum in spectra]


def read_pairs(
    path: Path | str,
    *,
    scale: Scale | None = None,
    condition: str | None = None,
    extend: bool = False,
) -> Pairs:
    with source.naming(Path(path)):
        table = _response_table(Path(path))
        samples, spectra = samples_in(table), spectra_in(table, scale)
        rows = conditions.select(spectra, condition)
        chosen, samples = list(rows.values()), samples.take(np.array(list(rows)))
        conditions.require_one(chosen)
        reflectance = np.array([_covering(spectrum, extend).on_grid() for spectrum in chosen])
        return Pairs(**vars(samples), reflectance=reflectance)


def read_samples(path: Path | str) -> Samples:
    """The responses in a responses table, or in a pairs table."""
    with source.naming(Path(path)):
        return samples_in(_response_table(Path(path)))


def read_table(path: Path, is_header: IsHeader) -> Table | None:
    """The one table in a CSV, CGATS or .xlsx file, for reading other columns than spectra."""
    tables = _tables(_content(path), is_header)
    if len(tables) > 1:
        raise InputError(f"it holds {len(tables)} tables; save the one to use by itself.")
    return tables[0] if tables else None


def _content(path: Path) -> str | bytes:
    """Text, or the bytes of a workbook."""
    data = source.read_bytes(path)
    return data if data.startswith(workbook.SIGNATURE) else source.decode(data)


def _tables(content: str | bytes, is_header: IsHeader) -> list[Table]:
    if isinstance(content, bytes):
        return [t for sheet in workbook.sheets(content) if (t := find_table(sheet, is_header))]
    if cgats.recognises(content):
        return cgats.tables(content)
    for sheet in delimited.sheets(content):
        if table := find_table(sheet, is_header):
            return [table]
    return []


def _response_table(path: Path) -> Table:
    if (table := read_table(path, has_responses)) is None:
        raise InputError(NO_RESPONSES)
    return table


def _covering(spectrum: Spectrum, extend: bool) -> Spectrum:
    first, last = spectrum.wavelengths[0], spectrum.wavelengths[-1]
    shortfall = max(first - WAVELENGTHS[0], WAVELENGTHS[-1] - last)
    if shortfall <= 0:
        return spectrum
    if extend and shortfall <= _LONGEST_EXTENSION:
        wider = np.union1d(
            spectrum.wavelengths, WAVELENGTHS[(first > WAVELENGTHS) | (last < WAVELENGTHS)]
        )
        values = np.interp(wider, spectrum.wavelengths, spectrum.values)
        return replace(spectrum, wavelengths=wider, values=values)
    short = f"'{spectrum.name}' covers only {first:g} to {last:g} nm, short of 400 to 700 nm; "
    if shortfall <= _LONGEST_EXTENSION:
        raise InputError(short, Option("extend"), " to repeat its end values.")
    raise InputError(
        f"{short}measure it again, since at most {_LONGEST_EXTENSION} nm can be filled."
    )
