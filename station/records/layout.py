"""Where a measurement's regions were laid, kept so that they can be changed afterwards."""

from typing import Literal

from station.quality.record import Record, Typed


class KeptArea(Record):
    """One rectangle or piece, in sensor pixels."""

    label: Typed
    box: tuple[int, int, int, int]  # x, y, width, height
    drawn: bool = False  # a rectangle that was given, and no piece that was found
    outline: str | None = None  # the piece's shape, as a base64 PNG; by default all of the box
    doubts: tuple[str, ...] = ()  # the finder's, by name
    standard: Typed | None = None  # its own, where it was given one


class RegionLayout(Record):
    """The areas, and those choices of the job that the regions do not show."""

    areas: tuple[KeptArea, ...]
    notes: tuple[str, ...] = ()  # on the view as a whole
    standards: tuple[Typed, ...] = ()
    colours: int | Literal["auto"] | None = None
    threads: bool | None = None
    material: str | None = None
    nearest: bool = False
    grades: bool = False
