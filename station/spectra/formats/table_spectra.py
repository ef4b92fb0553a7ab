"""The spectra in a table."""

import re
from dataclasses import replace

import numpy as np

from station.config.limits import FIXED
from station.errors import InputError, Option
from station.spectra.colorimetry import weights
from station.spectra.formats import quantities
from station.spectra.formats import scale as scales
from station.spectra.formats.contents import Contents
from station.spectra.formats.grids import resample
from station.spectra.formats.numbers import CUT_SHORT, as_numbers, is_blank, looks_cut, number
from station.spectra.formats.scale import Scale
from station.spectra.formats.source import LineError
from station.spectra.formats.table import ORIGINATOR, Table
from station.spectra.formats.table_colours import colours_in
from station.spectra.formats.table_details import details_in
from station.spectra.spectrum import Spectrum
from station.spectra.types import WAVELENGTHS, Array

_PERCENT = re.compile(r"% ?R\b|\b(R|refl\w*) ?(in )?[(\[]?(%|percent)|^in %$", re.I | re.M)
_QUANTITY_KEYS = r".*(type|mode|quantity|attribute|units?|data|property|function)|"
# A table with more than this share of bad rows has more likely been misread as a whole.


def spectra_in(table: Table, scale: Scale | None) -> Contents:
    """Rows of another quantity, rows without values and a few bad rows are left out."""
    contents = Contents()
    table = _reflectance_rows(table, scale, contents)
    columns, wavelengths = table.bands()
    cells = [[row[column] for column in columns] for row in table.rows]
    values, visible = as_numbers(cells), scales.visible(wavelengths)
    lacking = np.flatnonzero(np.isnan(values).all(axis=1)).tolist()
    if blank := [row for row in lacking if all(map(is_blank, cells[row]))]:
        contents.add(colours_in(table, scale, blank))
    if len(blank) == len(cells):
        return contents
    _refuse_cut(table, columns)
    scale = scale or _scale(table, columns, wavelengths, values)
    fractions = scales.as_fractions(values, scale)
    unusable = np.isnan(fractions)
    bad = sorted(set(np.flatnonzero(unusable[:, visible].any(axis=1)).tolist()) - set(blank))
    for row in bad:
        band = int((unusable[row] & visible).argmax())
        fault = scales.refusal(cells[row], band, scale, row, table.blame(columns))
        if len(bad) > FIXED.unreadable_rows * len(cells):
            raise fault
        contents.faults.append(fault)
    left_out, patchy = {*bad, *blank}, set(np.flatnonzero(unusable.any(axis=1)).tolist())
    for row, details in enumerate(details_in(table)):
        if row not in patchy:
            contents.spectra.append(
                Spectrum(wavelengths=wavelengths, values=fractions[row], **details)
            )
        elif row not in left_out:
            # Programs leave blank the wavelengths that an instrument does not reach.
            read = [not is_blank(cell) for cell in cells[row]]
            contents.keep(
                Spectrum(wavelengths=wavelengths[read], values=fractions[row, read], **details)
            )
    return contents


def _reflectance_rows(table: Table, scale: Scale | None, contents: Contents) -> Table:
    """The table without the samples that it labels as another quantity."""
    columns, _ = table.bands()
    captions = table.other_columns if table.transposed else table.find(_QUANTITY_KEYS)
    first = table.rows[0]
    if not quantities.REFLECTANCE.search(" ".join([*table.header, *(first[n] for n in captions)])):
        # The corner cell may be a title, as in "K/S,400,410".
        corner = "" if table.transposed or number(first[0]) >= 0 else table.header[0]
        quantities.require_reflectance(f"{table.notes}\n{corner}")
    if table.transposed and not scale:
        _refuse_doubtful_caption(table, captions)
    # Other programs list "%R", "K/S" and so on where a sample's name would be.
    ours = "name" in table.keys or table.keywords.get("ORIGINATOR") == ORIGINATOR
    captions = [*captions, *([] if ours or table.transposed else table.name_columns)]
    # "Ambient" could be a shade, but is a label over the only column of a file.
    names = [] if table.transposed and len(table.rows) == 1 else table.name_columns
    kept, block = [], None
    for n, row in enumerate(table.rows):
        if not table.transposed and is_blank(row[columns[len(columns) // 2]]):
            # A label on a row of its own heads the rows below it.
            is_reflectance = quantities.REFLECTANCE.search(row[0])
            block = quantities.quantity_labelled(row[0]) or (None if is_reflectance else block)
        labelled = (quantities.quantity_labelled(row[c], c in names) for c in captions)
        if quantity := block or next(filter(None, labelled), None):
            line = table.line(n, captions[0] if captions else 0)
            contents.faults.append(quantities.NotReflectanceError(quantity, table.names[n], line))
        else:
            kept.append(n)
    if len(kept) == len(table.rows):
        return table
    if not kept:
        raise contents.faults[0]
    lines = table.lines if table.transposed else [table.lines[n] for n in kept]
    return replace(table, rows=[table.rows[n] for n in kept], lines=lines)


def _refuse_doubtful_caption(table: Table, captions: list[int]) -> None:
    """Over every column, "A" is how some programs say absorbance."""
    for column in captions:
        caption, *others = set(table.texts(column))
        if not others and (quantity := quantities.quantity_hinted(caption)):
            raise LineError(
                table.lines[column],
                f"'{caption}' stands for {quantity}, not reflectance; export the reflectance, "
                "or, if that is only the sample's name, ",
                *scales.SAY_WHICH,
            )


def _refuse_cut(table: Table, columns: list[int]) -> None:
    last = len(table.header) - 1
    if table.open_line == table.lines[-1] and last in (columns[0], columns[-1]):
        cells = [table.rows[-1][column] for column in sorted(columns)]
        if looks_cut(cells):
            raise table.blame([last])(len(table.rows) - 1, 0, CUT_SHORT)


def _scale(table: Table, columns: list[int], wavelengths: Array, values: Array) -> Scale:
    if set(table.column("scale")) == {"fraction"}:
        return "fraction"
    if all("%" in row[columns[len(columns) // 2]] for row in table.rows):
        return "percent"
    values = np.where(np.isfinite(values), values, np.nan)
    in_file = resample(wavelengths, np.nan_to_num(values), WAVELENGTHS) @ weights(observer=2)[:, 1]
    stated = _luminance(table)
    scale = table.scale if stated is None else scales.from_luminance(in_file, stated) or table.scale
    values = values[:, scales.visible(wavelengths)]
    if scale or np.isnan(values).all():
        return scale or "percent"  # a table of no numbers is refused on any scale
    headings = [table.header[n].strip() for n in columns]
    is_our_layout = "name" in table.keys and all(number(text) > 0 for text in headings)
    # A label outlives a conversion to fractions, so it only settles what the values leave open.
    labelled = "%" in headings[0] or _PERCENT.search("\n".join([table.notes, *table.header]))
    expected = table.fractions_expected or (is_our_layout and not labelled)
    scale = scales.from_values(values, fractions_expected=expected)
    if scale is None and not labelled:
        raise InputError(
            f"its values, {np.nanmin(values):g} to {np.nanmax(values):g}, could be percent or "
            "fractions; ",
            *scales.SAY_WHICH,
        )
    if scale:
        _refuse_mixed(table, values, scale, columns[0])
    return scale or "percent"


def _refuse_mixed(table: Table, values: Array, scale: Scale, column: int) -> None:
    for row in np.flatnonzero(scales.on_other_scale(values, scale)).tolist():
        own, rest = ("fractions", "percent") if scale == "percent" else ("percent", "fractions")
        raise LineError(
            table.line(row, column),
            f"'{table.names[row]}' seems to be in {own} and the rest in {rest}; correct it, or ",
            Option("scale", scale),
            " if it is right.",
        )


def _luminance(table: Table) -> Array | None:
    """Y from the table's own Lab or XYZ columns, with white at 1."""

    def leading(first: str, second: str) -> Array | None:
        for column in table.find(first):
            if column + 1 in table.find(second):
                return np.array([number(cell) for cell in table.texts(column)])
        return None

    under = r"(star)?(d\d\d.*|[acf]\d*)?"
    if (lightness := leading(f"(cie|lab)*l{under}", f"(cie|lab)*a{under}")) is not None:
        lightness = lightness.clip(0, 1000)
        return np.where(lightness > 8, ((lightness + 16) / 116) ** 3, lightness / 903.3)
    y = leading(f"(xyz)?y{under}", f"(xyz)?z{under}")
    # Some programs put white at Y = 1, so a small Y beside small values settles nothing.
    return y / 100 if y is not None and (y > FIXED.highest_reflectance).any() else None
