"""A table with a sample in each row, whichever kind of file it came from."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np

from station.errors import InputError
from station.spectra.formats import names, numbers
from station.spectra.formats.scale import Scale
from station.spectra.formats.source import LineError
from station.spectra.types import Array

ORIGINATOR = "spectral-station"
UNITS = "units"  # heads the captions of a table in columns, where they are not names
NO_SPECTRA = "it holds no spectra; export it again with the reflectance at each wavelength."

_WAVELENGTH = re.compile(
    r"(?:spec(?:tral|trum)?|refl(?:ectance)?|r|wl|w|wavelength|lambda|λ|x|nm|pct|dec|[\s_.%@(\[])*"
    r"(\d{3,4}(?:[.,]\d+)?)(?:nm|r|[\s_%()\[\]])*",
    re.IGNORECASE,
)


@lru_cache(maxsize=4096)
def wavelength_in(heading: str) -> float | None:
    """The nanometres of a heading such as 400, 400nm, R400 or SPECTRAL_NM_400."""
    found = _WAVELENGTH.fullmatch(heading.strip()) if len(heading) < 40 else None
    nm = numbers.number(found[1] if found else heading)
    return nm if 150 <= nm <= 3400 else None


def key(heading: str) -> str:
    """A heading without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", heading.lower())


@dataclass(frozen=True, eq=False)
class Table:
    """Rows of text under their headings, whichever format they came from."""

    header: list[str]
    rows: Sequence[Sequence[str]]  # each as long as the header
    lines: Sequence[int]  # where each row stands in the file; each column, if transposed
    transposed: bool = False
    notes: str = ""  # what the file says of all its samples
    instrument: str = ""
    scale: Scale | None = None  # where the file states it
    fractions_expected: bool = False  # where its program writes them, but it may have been edited
    viewing: str = ""  # what the file says of the illuminant and observer of its Lab or XYZ
    dialect: str = ""  # the format into which its keywords and other columns can go back
    keywords: Mapping[str, str] = field(default_factory=dict)
    open_line: int | None = None  # the file's last line, if no line end closes it

    @cached_property
    def keys(self) -> list[str]:
        return [key(heading) for heading in self.header]

    def find(self, pattern: str) -> list[int]:
        """The columns whose key is this."""
        return [column for column, name in enumerate(self.keys) if re.fullmatch(pattern, name)]

    def texts(self, column: int) -> list[str]:
        return [row[column].replace("\xa0", " ").strip() for row in self.rows]

    def first_filled(self, columns: Sequence[int]) -> list[str]:
        """For each row, the first of these cells that is not empty."""
        cells = zip(*map(self.texts, columns), [""] * len(self.rows), strict=True)
        return [next(filter(None, row), "") for row in cells]

    @cached_property
    def other_columns(self) -> list[int]:
        """Those that are not wavelengths."""
        return [n for n, heading in enumerate(self.header) if not wavelength_in(heading)]

    def column(self, pattern: str) -> list[str]:
        return self.first_filled(self.find(pattern))

    @cached_property
    def name_columns(self) -> list[int]:
        return names.name_columns(self)

    @cached_property
    def typed_names(self) -> list[str]:
        """Empty where a sample has none. A dash stands only if no other column has a name."""
        cells = zip(*map(self.texts, self.name_columns), [""] * len(self.rows), strict=True)
        # Our own files name a sample with a dash only if that is its name.
        edited = self.keywords.get("ORIGINATOR") != ORIGINATOR
        return [
            max(row, key=lambda cell: (edited and bool(cell.strip("-–—")), bool(cell)))
            for row in cells
        ]

    @cached_property
    def names(self) -> list[str]:
        """A sample without a name goes by its number."""
        return [name or str(n) for n, name in enumerate(self.typed_names, 1)]

    def line(self, row: int, column: int) -> int:
        return self.lines[column if self.transposed else row]

    def blame(self, columns: Sequence[int]) -> numbers.Blame:
        def refusal(row: int, index: int, problem: str) -> InputError:
            column = columns[index]
            nm = wavelength_in(self.header[column])
            what = f"the value at {nm:g} nm" if nm else f"'{self.header[column].strip()}'"
            return LineError(self.line(row, column), f"{what} of '{self.names[row]}' {problem}")

        return refusal

    def numbers(self, columns: Sequence[int]) -> Array:
        cells = [[row[column] for column in columns] for row in self.rows]
        return numbers.parse(cells, self.blame(columns))

    def bands(self) -> tuple[list[int], Array]:
        """The spectral columns and their wavelengths, ascending."""
        found = sorted((nm, n) for n, text in enumerate(self.header) if (nm := wavelength_in(text)))
        if len(found) < 2:
            raise InputError(NO_SPECTRA)
        columns, wavelengths = [n for _, n in found], np.array([nm for nm, _ in found])
        steps = np.diff(wavelengths)
        if not steps.all():
            raise InputError(
                f"{wavelengths[steps.argmin()]:g} nm is there twice; keep one set of wavelengths."
            )
        for band, column in self._mistyped(columns, wavelengths):
            raise InputError(
                f"'{self.header[column].strip()}', beside {wavelengths[band]:g} nm, "
                "is not a wavelength; correct it."
            )
        return columns, wavelengths

    def _mistyped(self, columns: list[int], wavelengths: Array) -> Iterator[tuple[int, int]]:
        """A band, and the column next to it that stands where a wavelength is missing."""
        steps = np.diff(wavelengths)
        skips = (np.abs(np.diff(columns)) == 2) & (steps > 1.5 * steps.min())
        for band in np.flatnonzero(skips).tolist():
            yield band, (columns[band] + columns[band + 1]) // 2
        for band, inner, short in (0, 1, wavelengths[0] > 400), (-1, -2, wavelengths[-1] < 700):
            outer = 2 * columns[band] - columns[inner]
            if short and 0 <= outer < len(self.header) and not self.keys[outer].endswith("b"):
                pairs = (map(numbers.number, (row[outer], row[columns[band]])) for row in self.rows)
                if all(0.5 * own <= beyond <= 2 * own for beyond, own in pairs):
                    yield band, outer
