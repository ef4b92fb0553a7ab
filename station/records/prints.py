"""Approved prints: standards that have several colours."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from pydantic import Field

from station.errors import InputError, Option
from station.quality.record import Record, Typed
from station.records.journal import Journal
from station.records.standards import Standard
from station.records.tolerances import Tolerances
from station.text import first_few, folded

_KIND = "print"


class ApprovedColour(Record):
    standard: Standard  # named after the print and its rank: "rose/2"
    area: float  # its share of the print


class PrintStandard(Record):
    """A strike-off with all its colours, the largest first."""

    IN_REPR = ("name",)

    name: Typed
    colours: tuple[ApprovedColour, ...] = Field(min_length=1)
    unmeasured: float = 0.0  # the share of lines and dots of other colours, too fine to measure
    measurement: int | None = None  # in the log, with the picture that numbers the colours

    @property
    def standards(self) -> list[Standard]:
        return [colour.standard for colour in self.colours]

    def colour(self, number: int) -> Standard:
        if not 1 <= number <= len(self.colours):
            raise InputError(f"Print '{self.name}' has colours 1 to {len(self.colours)}.")
        return self.standards[number - 1]

    def with_colour(self, new: Standard) -> "PrintStandard":
        """With the colour of that name replaced."""
        colours = [
            c.changed(standard=new) if c.standard.name == new.name else c for c in self.colours
        ]
        return self.changed(colours=colours)


class Prints:
    """Names match whatever their case. Replaced and removed prints stay on record."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def add(self, approved: PrintStandard, replace: bool = False) -> None:
        self.require_free(approved.name, replace)
        with self._journal.transaction(write=True) as entries:
            entries.append(_KIND, folded(approved.name), approved)

    def require_free(self, name: str, replace: bool) -> None:
        if not name.strip():
            raise InputError("A print needs a name.")
        if self.find(name) and not replace:
            problem = f"There is a print '{name}' already: choose another name, or "
            raise InputError(problem, Option("replace"), ".")

    def find(self, name: str) -> PrintStandard | None:
        with self._journal.transaction() as entries:
            record = entries.latest(_KIND, folded(name))
        return self._opened(record) if record else None

    def get(self, name: str) -> PrintStandard:
        if not (approved := self.find(name)):
            known = first_few([each.name for each in self.list()])
            raise InputError(f"There is no print '{name}'" + (f", only {known}." if known else "."))
        return approved

    def owning(self, colour: str) -> PrintStandard | None:
        """The print that has a colour of this name."""
        approved = self.find(colour.rpartition("/")[0])
        return approved if approved and colour in (s.name for s in approved.standards) else None

    def remove(self, name: str) -> None:
        key = folded(self.get(name).name)
        with self._journal.transaction(write=True) as entries:
            entries.append(_KIND, key, None)

    def list(self) -> list[PrintStandard]:
        with self._journal.transaction() as entries:
            records = [*entries.in_force(_KIND).values()]
        return [*map(self._opened, records)]

    def served_by(self, tolerance: str) -> Sequence[PrintStandard]:
        """Those with a colour that has this named tolerance."""
        return [
            each
            for each in self.list()
            if any(folded(colour.tolerance.name) == folded(tolerance) for colour in each.standards)
        ]

    def _opened(self, record: Any) -> PrintStandard:
        """With each named tolerance as it is now. A logged verdict keeps its own copy."""
        approved, named = PrintStandard.from_stored(record), cache(Tolerances(self._journal).find)
        for colour in approved.standards:
            today = colour.tolerance.name and named(colour.tolerance.name)
            if today and today != colour.tolerance:
                approved = approved.with_colour(colour.changed(tolerance=today))
        return approved
