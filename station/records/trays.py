"""Templates of trays that are used again."""

from pydantic import Field

from station.errors import InputError, Option
from station.quality.record import Record, Typed
from station.records.journal import Journal
from station.text import first_few, folded

_KIND = "tray"


class TrayPlace(Record):
    label: Typed
    box: tuple[int, int, int, int]  # x, y, width, height
    standard: Typed | None = None
    fixed: bool = False  # measured as this rectangle, and not looked for


class TrayTemplate(Record):
    """Where pieces are laid, and which standard each place is judged against."""

    IN_REPR = ("name",)

    name: Typed
    frame: tuple[int, int]  # the width and height of the frame that the boxes are in
    places: tuple[TrayPlace, ...] = Field(min_length=1)


class Trays:
    """Names match whatever their case."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def add(self, template: TrayTemplate, replace: bool = False) -> None:
        self.require_free(template.name, replace)
        with self._journal.transaction(write=True) as entries:
            entries.append(_KIND, folded(template.name), template)

    def require_free(self, name: str, replace: bool) -> None:
        if not name.strip():
            raise InputError("A tray needs a name.")
        if not replace and folded(name) in (folded(each.name) for each in self.list()):
            problem = f"There is a tray '{name}' already: choose another name, or "
            raise InputError(problem, Option("replace"), ".")

    def get(self, name: str) -> TrayTemplate:
        templates = {folded(each.name): each for each in self.list()}
        if folded(name) not in templates:
            known = first_few([each.name for each in templates.values()])
            raise InputError(f"There is no tray '{name}'" + (f", only {known}." if known else "."))
        return templates[folded(name)]

    def remove(self, name: str) -> None:
        key = folded(self.get(name).name)
        with self._journal.transaction(write=True) as entries:
            entries.append(_KIND, key, None)

    def list(self) -> list[TrayTemplate]:
        with self._journal.transaction() as entries:
            return [*map(TrayTemplate.from_stored, entries.in_force(_KIND).values())]
