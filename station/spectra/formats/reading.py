"""From a path to spectra, colours, pairs or responses.

Every reader takes `encoding`, the code page of files that are not in Unicode, and `notify`, which
is told of a guessed code page and of all that was left out. A damaged entry is left
out only if there is a `notify` to tell; without one, the file is refused.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from station.config.limits import FIXED
from station.errors import InputError, Option
from station.spectra.formats import cgats, conditions, cxf, delimited, mif, qtx, source, workbook
from station.spectra.formats.contents import Contents
from station.spectra.formats.layout import IsHeader, find_table, has_wavelengths
from station.spectra.formats.notices import Notice, Notify
from station.spectra.formats.quantities import NotReflectanceError
from station.spectra.formats.responses import NO_RESPONSES, has_responses, samples_in
from station.spectra.formats.scale import Scale
from station.spectra.formats.source import Decoded
from station.spectra.formats.stated_colours import StatedColour
from station.spectra.formats.table import NO_SPECTRA, Table, wavelength_in
from station.spectra.formats.table_colours import colours_in, has_colours
from station.spectra.formats.table_spectra import spectra_in
from station.spectra.samples import Pairs, Samples
from station.spectra.spectrum import Spectrum
from station.spectra.types import WAVELENGTHS, Geometry
from station.text import first_few


class Archive(NamedTuple):
    """Standards and batches: those with a spectrum, and those given as Lab or XYZ alone."""

    spectra: list[Spectrum]
    colours: list[StatedColour]


def read_spectra(
    path: Path | str,
    *,
    scale: Scale | None = None,
    encoding: str | None = None,
    notify: Notify | None = None,
) -> list[Spectrum]:
    """Every spectrum in the file, in its order and at its own wavelengths."""
    with source.naming(path := Path(path)):
        contents = _contents(path, scale, encoding, notify)
        return _accepted(path, contents, notify).spectra


def read_set(
    path: Path | str,
    *,
    scale: Scale | None = None,
    condition: str | None = None,
    extend: bool = False,
    mixed: bool = False,
    encoding: str | None = None,
    notify: Notify | None = None,
) -> list[Spectrum]:
    """Spectra of one condition that all cover 400 to 700 nm.

    With `mixed`, for an archive or a library, it is enough that each name has one condition, and
    an entry that is damaged or falls short is left out.
    """
    with source.naming(path := Path(path)):
        contents = _contents(path, scale, encoding, notify)
        _choose(contents, condition, extend, mixed)
        return _accepted(path, contents, notify, whole=not mixed).spectra


def read_archive(
    path: Path | str,
    *,
    scale: Scale | None = None,
    condition: str | None = None,
    extend: bool = False,
    encoding: str | None = None,
    notify: Notify | None = None,
) -> Archive:
    """As `read_set` with `mixed`, together with the entries that have a colour and no spectrum."""
    with source.naming(path := Path(path)):
        contents = _contents(path, scale, encoding, notify, with_colours=True)
        _choose(contents, condition, extend, mixed=True)
        return _accepted(path, contents, notify, with_colours=True)


def read_pairs(
    path: Path | str,
    *,
    scale: Scale | None = None,
    condition: str | None = None,
    extend: bool = False,
    encoding: str | None = None,
    notify: Notify | None = None,
) -> Pairs:
    """Every row of a pairs table. None is left out: one bad row refuses the file."""
    with source.naming(path := Path(path)):
        table = _response_table(path, encoding, notify)
        samples, contents = samples_in(table), spectra_in(table, scale)
        for fault in contents.faults:
            raise fault
        for colour in contents.colours:
            raise InputError(f"'{colour.name}' has no spectrum; fill it in, or remove the sample.")
        rows = conditions.select(contents.spectra, condition)
        chosen, samples = list(rows.values()), samples.take(np.array(list(rows)))
        conditions.require_one(chosen)
        reflectance = np.array([_covering(spectrum, extend).on_grid() for spectrum in chosen])
        return Pairs(**vars(samples), reflectance=reflectance)


def read_samples(
    path: Path | str, *, encoding: str | None = None, notify: Notify | None = None
) -> Samples:
    """The responses in a responses table, or in a pairs table."""
    with source.naming(path := Path(path)):
        return samples_in(_response_table(path, encoding, notify))


def read_table(
    path: Path, is_header: IsHeader, *, encoding: str | None = None, notify: Notify | None = None
) -> Table | None:
    """The one table in a CSV, CGATS or .xlsx file, for reading other columns than spectra."""
    tables = _tables(content := _content(path, encoding), is_header)
    if len(tables) > 1:
        raise InputError(f"it holds {len(tables)} tables; save the one to use by itself.")
    for table in tables:
        _tell_guess(path, content, [*table.names, *table.header], notify)
    return tables[0] if tables else None


def _content(path: Path, encoding: str | None) -> Decoded | bytes:
    """Text, or the bytes of a workbook."""
    data = source.read_bytes(path)
    if data.startswith(workbook.SIGNATURE):
        return data
    return source.decode(data, cxf.declared_encoding(data) or encoding)


def _contents(
    path: Path,
    scale: Scale | None,
    encoding: str | None,
    notify: Notify | None,
    with_colours: bool = False,
) -> Contents:
    content = _content(path, encoding)
    if isinstance(content, Decoded) and cxf.recognises(content.text):
        contents = cxf.read(content.text, scale)
    elif isinstance(content, Decoded) and mif.recognises(content.text):
        contents = mif.read(content.text, scale)
    elif isinstance(content, Decoded) and qtx.recognises(content.text):
        contents = qtx.read(content, scale)
    else:
        contents = _table_contents(content, scale, with_colours)
    source.check_count(len(contents.spectra) + len(contents.colours))
    # A lone sample without a name is called after its file.
    contents.spectra = [s if s.name else replace(s, name=path.stem) for s in contents.spectra]
    contents.colours = [c if c.name else replace(c, name=path.stem) for c in contents.colours]
    contents.trimmed = [name or path.stem for name in contents.trimmed]
    entries: list[Spectrum | StatedColour] = [*contents.spectra, *contents.colours]
    names = (name for e in entries for name in (e.name, e.batch_of) if name and name != path.stem)
    _tell_guess(path, content, names, notify)
    return contents


def _table_contents(content: Decoded | bytes, scale: Scale | None, with_colours: bool) -> Contents:
    contents = Contents()
    tables = [t for t in _tables(content, has_wavelengths) if any(map(wavelength_in, t.header))]
    for table in tables:
        try:
            contents.add(spectra_in(table, scale))
        except NotReflectanceError as fault:  # another sheet may hold the reflectance
            contents.faults.append(fault)
    if with_colours and (not tables or isinstance(content, bytes)):
        for table in _tables(content, has_colours):
            if has_colours(table.header) and not has_wavelengths(table.header):
                contents.add(colours_in(table, scale))
        named = {spectrum.name for spectrum in contents.spectra}
        contents.colours = [colour for colour in contents.colours if colour.name not in named]
    return contents


def _tables(content: Decoded | bytes, is_header: IsHeader) -> list[Table]:
    if isinstance(content, bytes):
        return [t for sheet in workbook.sheets(content) if (t := find_table(sheet, is_header))]
    if cgats.recognises(text := content.text):
        return cgats.tables(text)
    for sheet in delimited.sheets(text):
        if table := find_table(sheet, is_header):
            return [replace(table, open_line=text.count("\n") + 1)]
    return []


def _response_table(path: Path, encoding: str | None, notify: Notify | None) -> Table:
    if (table := read_table(path, has_responses, encoding=encoding, notify=notify)) is None:
        raise InputError(NO_RESPONSES)
    return table


def _choose(contents: Contents, condition: str | None, extend: bool, mixed: bool) -> None:
    """Keep the spectra of the wanted condition, each covering 400 to 700 nm."""
    if condition and (wanted := conditions.geometry_in(condition)) is not Geometry.UNKNOWN:
        fitting = (c for c in contents.colours if c.geometry in (wanted, Geometry.UNKNOWN))
        contents.colours = [replace(colour, geometry=wanted) for colour in fitting]
    spectra = list(conditions.select(contents.spectra, condition).values())
    if not mixed:
        conditions.require_one(spectra)
        contents.spectra = [_covering(spectrum, extend) for spectrum in spectra]
        return
    namesakes = defaultdict(list)
    for spectrum in spectra:
        namesakes[spectrum.batch_of, spectrum.name].append(spectrum)
    for (_, name), group in namesakes.items():
        conditions.require_one(group, f"'{name}'")
    contents.spectra = []
    for spectrum in spectra:
        with contents.entry():
            contents.spectra.append(_covering(spectrum, extend))


def _accepted(
    path: Path,
    contents: Contents,
    notify: Notify | None,
    *,
    with_colours: bool = False,
    whole: bool = False,
) -> Archive:
    """What can be used, once the rest has been told of. With `whole`, no entry may be damaged."""
    usable = contents.spectra or (with_colours and contents.colours)
    for fault in contents.faults:
        if not usable or not (isinstance(fault, NotReflectanceError) or (notify and not whole)):
            raise fault
    if not usable:
        raise InputError(NO_SPECTRA)
    if notify:
        for fault in contents.faults:
            notify(Notice("Left out of ", *source.in_file(path, fault)))
        if lacking := contents.empty + [c.name for c in contents.colours if not with_colours]:
            notify(Notice(f"{path}: left out, for want of a spectrum: {first_few(lacking)}."))
        if names := first_few(contents.trimmed):
            notify(Notice(f"{path}: left out impossible values outside 400 to 700 nm in {names}."))
    return Archive(contents.spectra, contents.colours)


def _tell_guess(
    path: Path, content: Decoded | bytes, names: Iterable[str], notify: Notify | None
) -> None:
    if not (notify and isinstance(content, Decoded) and content.guessed):
        return
    if name := next((name for name in names if not name.isascii()), None):
        notify(
            Notice(
                f"{path} does not name its code page, so {content.code_page} was guessed, "
                f"which gives '{name}'. If that is wrong, ",
                Option("encoding"),
                " to name the right one, such as cp1252, cp1254 or gbk.",
            )
        )


def _covering(spectrum: Spectrum, extend: bool) -> Spectrum:
    first, last = spectrum.wavelengths[0], spectrum.wavelengths[-1]
    shortfall = max(first - WAVELENGTHS[0], WAVELENGTHS[-1] - last)
    if shortfall <= 0:
        return spectrum
    if extend and shortfall <= FIXED.longest_extension:
        wider = np.union1d(
            spectrum.wavelengths, WAVELENGTHS[(first > WAVELENGTHS) | (last < WAVELENGTHS)]
        )
        values = np.interp(wider, spectrum.wavelengths, spectrum.values)
        return replace(spectrum, wavelengths=wider, values=values)
    short = f"'{spectrum.name}' covers only {first:g} to {last:g} nm, short of 400 to 700 nm; "
    if shortfall <= FIXED.longest_extension:
        raise InputError(short, Option("extend"), " to repeat its end values.")
    raise InputError(
        f"{short}measure it again, since at most {FIXED.longest_extension} nm can be filled."
    )
