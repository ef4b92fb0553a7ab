"""CGATS.17 and its dialects: i1Profiler, ProfileMaker, BabelColor, Argyll's .ti3 and .cie."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain, groupby

import numpy as np

from station.spectra.colorimetry import xyz
from station.spectra.formats import numbers
from station.spectra.formats.grids import evenly_spaced, resample
from station.spectra.formats.scale import Scale
from station.spectra.formats.source import LineError, check_count
from station.spectra.formats.table import Table, wavelength_in
from station.spectra.formats.table_spectra import details
from station.spectra.spectrum import Spectrum
from station.spectra.types import WAVELENGTHS, Array, Geometry
from station.text import printable

Line = tuple[int, str]

_ORIGINATOR = "spectral-station"
_FORMAT = re.compile(r'^[ \t"]*BEGIN_DATA_FORMAT\b"?([,;]?)', re.IGNORECASE | re.MULTILINE)
_TOKEN = re.compile(r'"((?:[^"]|"")*)"(?!\S)|(#.*)|(\S+)')
_SETTINGS = re.compile(r"MEASUREMENT_?(GEOMETRY|SOURCE|CONDITION|MODE)|FILTER|SPECULAR\w*")
_GEOMETRY_WORDS = {
    Geometry.SCI: "di:8, specular included",
    Geometry.SCE: "de:8, specular excluded",
    Geometry.DIRECTIONAL: "45/0",
    Geometry.UNKNOWN: "unknown",
}


def recognises(text: str) -> bool:
    return _FORMAT.search(text, 0, 1_000_000) is not None


def tables(text: str) -> list[Table]:
    """Its tables. Where some hold spectra, the rest, such as calibration curves, are left out."""
    found = []
    keywords: dict[str, str] = {}
    fields: list[str] = []
    lines = _lines(text)
    for number, line in lines:
        word, *rest = line.split(maxsplit=1)
        word = word.upper()
        if word == "BEGIN_DATA_FORMAT":
            block = _block(chain([(number, "".join(rest))], lines), "END_DATA_FORMAT", number)
            fields = [field.upper() for _, part in block for field in _tokens(part)]
        elif word == "BEGIN_DATA":
            if block := _block(lines, "END_DATA", number):
                found.append(_table(keywords, fields, block))
        else:
            keywords[word] = " ".join(_tokens("".join(rest)))
    return [table for table in found if any(map(wavelength_in, table.header))] or found[:1]


def _lines(text: str) -> Iterator[Line]:
    lines = text.split("\n")
    marker = _FORMAT.search(text)
    # A spreadsheet that saved the file has put its own separator and quotes around each cell.
    separator = marker[1] if marker else ""
    requoted = separator or re.search(
        r'^\w+\t"""|^"\w+ ""', text[: marker and marker.start()], re.M
    )
    for number, line in enumerate(lines, 1):
        if requoted:
            line = "\t".join(next(csv.reader([line], delimiter=separator or "\t"), []))
        if line.strip() and not line.lstrip().startswith("#"):
            yield number, line


def _block(lines: Iterator[Line], end: str, start: int) -> list[Line]:
    block: list[Line] = []
    for number, line in lines:
        before, found, after = line.upper().rpartition(end)
        if (
            found
            and re.fullmatch(r"\s*(#.*)?", after)
            and (end != "END_DATA" or not before.strip())
        ):
            return [*block, (number, line[: len(before)])] if before.strip() else block
        block.append((number, line))
        check_count(len(block))
    raise LineError(start, f"no {end} follows, so the file is cut short; export it again.")


def _tokens(line: str) -> list[str]:
    if '"' not in line and "#" not in line:
        return line.split()
    return [
        bare or quoted.replace('""', '"')
        for quoted, comment, bare in _TOKEN.findall(line)
        if not comment
    ]


def _row(line: str, width: int) -> list[str]:
    if '"' not in line and "\t" in line:
        # With tabs between cells, names have spaces without quotes, and cells may be empty.
        cells = line.split("\t")
        if len(cells) >= width and cells[width - 1].strip() and not "".join(cells[width:]).strip():
            return cells[:width]
    tokens = _tokens(line)
    if len(tokens) != width and len(cells := line.rstrip().split("\t")) == width:
        return [cell.strip().strip('"') for cell in cells]
    return tokens


def _table(keywords: dict[str, str], fields: list[str], block: list[Line]) -> Table:
    rows, lines = [], []
    pending = iter(block)
    for number, line in pending:
        row = _row(line, len(fields))
        count = len(row)
        while len(row) < len(fields) and (more := next(pending, None)):  # a long row may wrap
            row += _tokens(more[1])
        if len(row) != len(fields):
            raise LineError(
                number,
                f"there are {count} values for {len(fields)} fields; "
                "look for a missing value, or a name with spaces and no quotes.",
            )
        rows.append(row)
        lines.append(number)
    originator = keywords.get("ORIGINATOR", "")
    if "SAMPLE_NAME" in fields and originator != _ORIGINATOR:
        named = fields.index("SAMPLE_NAME")
        for row in rows:  # i1Profiler's word for no name
            row[named] = "" if row[named].strip() == "-" else row[named]
    notes = [f"{word} {value}" for word, value in keywords.items() if _SETTINGS.fullmatch(word)]
    instrument = keywords.get("INSTRUMENTATION", keywords.get("TARGET_INSTRUMENT", ""))
    return Table(
        _headings(keywords, fields, rows, lines),
        rows,
        lines,
        notes="\n".join(notes),
        instrument="" if instrument.lower() == "unknown" else instrument,
        scale=_stated_scale(keywords, fields),
        fractions_expected="SPECTRAL_DEC" in fields
        or "i1Profiler" in originator
        or "LGOROWLENGTH" in keywords,
    )


def _headings(
    keywords: dict[str, str], fields: list[str], rows: list[list[str]], lines: list[int]
) -> list[str]:
    headings = list(fields)
    # The standard's own layout: each value follows a column that holds its wavelength.
    for column, field in enumerate(fields[:-1]):
        if field == "SPECTRAL_NM":
            headings[column + 1] = rows[0][column]
            for line, row in zip(lines, rows, strict=True):
                if numbers.number(row[column]) != numbers.number(rows[0][column]):
                    raise LineError(line, "its wavelengths differ from the first sample's.")
    # Argyll rounds the wavelengths in its field names.
    bands = {n: nm for n, heading in enumerate(headings) if (nm := wavelength_in(heading))}
    start, end = (numbers.number(keywords.get(f"SPECTRAL_{e}_NM", "")) for e in ("START", "END"))
    exact = np.linspace(start, end, len(bands))
    if np.all(np.abs(exact - list(bands.values())) <= 0.5):
        for column, nm in zip(bands, exact, strict=True):
            headings[column] = f"{nm:g}"
    return headings


def _stated_scale(keywords: dict[str, str], fields: list[str]) -> Scale | None:
    norm = numbers.number(keywords.get("SPECTRAL_NORM", ""))
    if norm == 1:
        return "fraction"
    return "percent" if norm == 100 or "SPECTRAL_PCT" in fields or "CTI3" in keywords else None


def write(spectra: Sequence[Spectrum]) -> str:
    """CGATS.17 in fractions, with i1Profiler's field names."""
    parts = []
    for start, run, wavelengths, values in _runs(spectra):
        columns = {
            "SAMPLE_ID": [str(start + n + 1) for n in range(len(run))],
            "SAMPLE_NAME": [_quoted(s.name) for s in run],
        }
        fields = [f"SPECTRAL_NM{nm:g}" for nm in wavelengths]
        parts.append(_written("CGATS.17", {"SPECTRAL_NORM": "1.0"}, run, columns, fields, values))
    return "\n".join(parts)


def write_argyll(spectra: Sequence[Spectrum]) -> str:
    """A .ti3 or .cie file in percent, with XYZ under D50. Its required device values are zero."""
    parts = []
    for _, run, wavelengths, values in _runs([evenly_spaced(s) for s in spectra]):
        keywords = {
            "DEVICE_CLASS": "INPUT",
            "COLOR_REP": "XYZ_RGB",
            "SPECTRAL_BANDS": str(len(wavelengths)),
            "SPECTRAL_START_NM": f"{wavelengths[0]:f}",
            "SPECTRAL_END_NM": f"{wavelengths[-1]:f}",
            "SPECTRAL_NORM": "100.0",
        }
        columns = {"SAMPLE_ID": [_quoted(s.name) for s in run]}
        fields = ["RGB_R", "RGB_G", "RGB_B", "XYZ_X", "XYZ_Y", "XYZ_Z"]
        fields += [f"SPEC_{int(nm + 0.5)}" for nm in wavelengths]
        colours = xyz(resample(wavelengths, values, WAVELENGTHS), "D50", 2)
        cells = 100 * np.hstack([np.zeros_like(colours), colours, values])
        parts.append(_written("CTI3   ", keywords, run, columns, fields, cells, decimals=6))
    return "\n".join(parts)


def _runs(spectra: Sequence[Spectrum]) -> Iterator[tuple[int, list[Spectrum], Array, Array]]:
    """A table has one set of wavelengths, so another table starts where they change."""
    start = 0
    for _, group in groupby(spectra, key=lambda s: s.wavelengths.tobytes()):
        run = list(group)
        yield start, run, run[0].wavelengths, np.array([s.values for s in run])
        start += len(run)


def _quoted(text: str) -> str:
    return '"' + printable(text).replace('"', '""') + '"'


def _written(
    kind: str,
    keywords: dict[str, str],
    spectra: list[Spectrum],
    columns: dict[str, list[str]],
    fields: list[str],
    values: Array,
    decimals: int = 8,
) -> str:
    extra = details(spectra) | {"origin": [s.origin for s in spectra]}
    columns = columns | {name.upper(): list(map(_quoted, cells)) for name, cells in extra.items()}
    keywords = {"ORIGINATOR": _ORIGINATOR, **keywords}
    geometry, *others = {s.geometry for s in spectra}
    keywords["MEASUREMENT_GEOMETRY"] = "various" if others else _GEOMETRY_WORDS[geometry]
    rows = zip(*columns.values(), (numbers.written(v, "\t", decimals) for v in values), strict=True)
    lines = [
        kind,
        *(f'{word} "{value}"' for word, value in keywords.items()),
        *(f'KEYWORD "{name.upper()}"' for name in extra),
        f"NUMBER_OF_FIELDS {len(columns) + len(fields)}",
        "BEGIN_DATA_FORMAT",
        "\t".join([*columns, *fields]),
        "END_DATA_FORMAT",
        f"NUMBER_OF_SETS {len(spectra)}",
        "BEGIN_DATA",
        *map("\t".join, rows),
        "END_DATA\n",
    ]
    return "\n".join(lines)
