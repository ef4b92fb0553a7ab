"""A table with a sample in each row, whichever kind of file it came from."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from station.errors import InputError
from station.spectra.formats import numbers
from station.spectra.formats.scale import Scale
from station.spectra.formats.source import LineError
from station.spectra.types import Array

NO_SPECTRA = "it holds no spectra; export it again with the reflectance at each wavelength."

_WAVELENGTH = re.compile(
    r"(?:spec(?:tral|trum)?|refl(?:ectance)?|r|wl|w|wavelength|lambda|λ|x|nm|pct|dec|[\s_.%@(\[])*"
    r"(\d{3,4}(?:[.,]\d+)?)(?:nm|r|[\s_%()\[\]])*",
    re.IGNORECASE,
)
# In order of preference.
_NAME_KEYS = (
    r"(sample|data|patch|colou?r|object|batch|trial|specimen)?name|名称|名前|データ名|nom|nombre",
    r"sampleloc",
    r"sample|patch|label|specimen|swatch|colou?r|probe|muster|bezeichnung",
    r"(sample|patch)?id",
)
_LAST_RESORTS = ("position|location", "(?!file|user|operator|illum|instrument|device).*name.*")


@lru_cache(maxsize=4096)
def wavelength_in(heading: str) -> float | None:
    """The nanometres of a heading such as 400, 400nm, R400 or SPECTRAL_NM_400."""
    found = _WAVELENGTH.fullmatch(heading.strip()) if len(heading) < 40 else None
    nm = numbers.number(found[1] if found else heading)
    return nm if 200 <= nm <= 2600 else None


def key(heading: str) -> str:
    """A heading without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", heading.lower())


@dataclass(frozen=True, eq=False)
class Table:
    header: list[str]
    rows: Sequence[Sequence[str]]  # each as long as the header
    lines: Sequence[int]  # where each row stands in the file; each column, if transposed
    transposed: bool = False
    notes: str = ""  # what the file says of all its samples
    instrument: str = ""
    scale: Scale | None = None  # where the file states it
    fractions_expected: bool = False  # where its program writes them, but it may have been edited

    @cached_property
    def keys(self) -> list[str]:
        return [key(heading) for heading in self.header]

    def find(self, pattern: str) -> list[int]:
        """The columns whose key is this."""
        return [column for column, name in enumerate(self.keys) if re.fullmatch(pattern, name)]

    def texts(self, column: int) -> list[str]:
        return [row[column].strip() for row in self.rows]

    def first_filled(self, columns: Sequence[int]) -> list[str]:
        """For each row, the first of these cells that is not empty."""
        cells = zip(*map(self.texts, columns), [""] * len(self.rows), strict=True)
        return [next(filter(None, row), "") for row in cells]

    @cached_property
    def name_columns(self) -> list[int]:
        if named := [column for pattern in _NAME_KEYS for column in self.find(pattern)]:
            return list(dict.fromkeys(named))
        if named := [column for pattern in _LAST_RESORTS for column in self.find(pattern)]:
            return named[:1]
        is_data = wavelength_in(self.header[0]) or re.fullmatch(
            r"(.*[._ ])?[rgb]|[xy]", self.header[0].strip(), re.IGNORECASE
        )
        return [] if is_data else [0]

    @cached_property
    def names(self) -> list[str]:
        """A sample without a name goes by its number."""
        return [name or str(n) for n, name in enumerate(self.first_filled(self.name_columns), 1)]

    def blame(self, columns: Sequence[int]) -> numbers.Blame:
        def refusal(row: int, index: int, problem: str) -> InputError:
            column = columns[index]
            nm = wavelength_in(self.header[column])
            what = f"the value at {nm:g} nm" if nm else f"'{self.header[column].strip()}'"
            line = self.lines[column if self.transposed else row]
            return LineError(line, f"{what} of '{self.names[row]}' {problem}")

        return refusal

    def numbers(self, columns: Sequence[int], optional: Sequence[bool] = ()) -> Array:
        cells = [[row[column] for column in columns] for row in self.rows]
        return numbers.parse(cells, self.blame(columns), optional)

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
