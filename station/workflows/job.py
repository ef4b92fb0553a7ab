"""A request to measure. Both faces and Python build one, so its rules hold in all three."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from station.acquisition.sample import LampFiles, as_raw_files
from station.config.limits import FIXED
from station.errors import InputError, Option
from station.imaging.box import Box
from station.measuring.print_colours import ColourCount
from station.text import brief


@dataclass(frozen=True, kw_only=True, repr=False)
class Job:
    """What to measure, and what to make of it."""

    # Each is x, y, width and height in sensor pixels. By default, the middle fifth of the frame.
    regions: Sequence[tuple[int, int, int, int]] = ()
    colours: ColourCount | None = None  # split each region into this many
    standard: str | Sequence[str] | None = None  # several are for the colours of a print
    lamps: Sequence[str] = ()  # by default, those that need no hand, or else the main one
    material: str | None = None
    placements: int = 1
    raw_files: Mapping[Any, Path | str] | Path | str = field(default_factory=dict)  # by lamp
    grades: bool = False  # grey-scale grades of the second region against the first
    same_recipe: bool = False  # the operator states that the lot has the standard's dyes
    lot: str = ""
    sample: str = ""
    override: str | None = None  # why a verdict is wanted from an expired or failed calibration

    def __post_init__(self) -> None:
        if not 1 <= self.placements <= FIXED.placements:
            raise InputError(f"Give 1 to {FIXED.placements} placements, not {self.placements}.")
        if self.raw_files and (self.placements > 1 or self.lamps):
            raise InputError("Raw files are one placement, and name their own lamps: LAMP=FILE.")
        if self.grades and self.colours:
            raise InputError("Grades are for two plain regions, not for the colours of a print.")
        if len(self.standards) > 1 and self.colours is None:
            problem = "Several standards are for the colours of a print: "
            raise InputError(problem, Option("colours", "auto"), ".")

    def __repr__(self) -> str:
        return brief(self, "standard", "lot", "sample", "material", "regions")

    @property
    def standards(self) -> list[str]:
        return [self.standard] if isinstance(self.standard, str) else list(self.standard or ())

    @property
    def files(self) -> LampFiles:
        return as_raw_files(self.raw_files)

    @property
    def boxes(self) -> list[Box]:
        try:
            return [Box(*map(int, region)) for region in self.regions]
        except (TypeError, ValueError):
            raise InputError("Give the regions as a list of (x, y, width, height).") from None
