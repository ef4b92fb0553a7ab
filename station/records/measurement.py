"""The one model of a measurement: captures, and named regions.

It serves a plain cloth, a print, a tray of pieces and a fastness test alike.
"""

from collections.abc import Sequence
from typing import Literal, Self

from pydantic import AwareDatetime, Field

from station.errors import InputError
from station.quality.fastness import Grade
from station.quality.fastness_methods import FastnessResult
from station.quality.record import Record, Typed
from station.quality.verdict import OUTCOMES, Advice, Outcome, Verdict
from station.quality.whiteness import WhiteIndices
from station.records.layout import RegionLayout
from station.records.reading import Reading, Specimen
from station.records.standards import Standard
from station.spectra.colorimetry import OBSERVER
from station.text import first_few, folded
from station.times import now

Action = Literal["accept", "reject", "re-dye"]


class Amendment(Record):
    """A change to a logged measurement. The log keeps the state before it too."""

    what: Typed
    by: Typed
    reason: Typed = ""
    time: AwareDatetime = Field(default_factory=now)
    regions: tuple[Typed, ...] = ()  # the labels of those that it is about; by default all
    is_correction: bool = False  # it changes what the record says, as a comment does not
    decides: bool = False  # it records what is to be done with its regions
    voids: bool | None = None  # true of a voiding, and false of its undoing


class Unlevelness(Record):
    """The part of a region that differs most from the rest, by more than its texture does."""

    delta_e: float  # from the rest, in the standard's formula, or else in CMC(2:1)
    box: tuple[int, int, int, int]  # x, y, width, height
    place: str  # in words: "top right"

    def __str__(self) -> str:
        return f"ΔE {self.delta_e:.1f} at the {self.place}"


class Region(Specimen):
    """A part of the picture that is one colour, with its own lot, standard and readings."""

    IN_REPR = "label", "lot", "verdict"

    label: Typed
    box: tuple[int, int, int, int] | None = None  # x, y, width, height
    mask: str | None = None  # which of the box was measured, as a base64 PNG; by default all
    area_fraction: float | None = None  # of the box, for one colour of a print
    cover: float | None = None  # the threads' share of the area, for lace, mesh and yarn
    left_out: tuple[str, ...] = ()  # what lay on it: "label or pin", "glint"
    doubts: tuple[str, ...] = ()  # each finishes a sentence that starts with its name
    levelness: Unlevelness | None = None  # None where it is level
    flawed: bool = False  # a stain or unlevel part keeps it from passing, whichever device reads it
    lot: Typed = ""
    suggested: Typed | None = None  # the nearest standard, for a piece that was given none
    standard: Standard | None = None  # as it was at the time
    camera_verdict: Verdict | None = None
    instrument_verdict: Verdict | None = None
    original: str | None = None  # the label of the untested region that it is graded against
    grades: dict[str, Grade] = Field(default_factory=dict)  # "change", "staining"
    decision: Action | None = None  # the operator's; its amendment says who and why
    white: WhiteIndices | None = None  # of a near-white

    @property
    def reading(self) -> Reading:
        """The one that says what colour it is: the instrument's, if there is one."""
        reading = self.instrument or self.camera
        assert reading, "a region has at least one reading"
        return reading

    @property
    def verdict(self) -> Verdict | None:
        """The one that counts: the instrument's, if it has read this lot."""
        return self.instrument_verdict or self.camera_verdict

    @property
    def area_label(self) -> str:
        """Of the piece that it is, or that it is one colour of."""
        return self.label.partition(".")[0]

    @property
    def title(self) -> str:
        share = f", {100 * self.area_fraction:.0f} % of the area" if self.area_fraction else ""
        return self.label + share


class Measurement(Record):
    """What was photographed at one time, and what each region of it was found to be."""

    IN_REPR = "id", "lot", "sample", "outcome"

    id: int | None = None  # given by the log
    time: AwareDatetime = Field(default_factory=now)
    operator: Typed = ""
    sample: Typed = ""
    profile: str | None = None
    captures: tuple[dict[str, str], ...] = ()  # for each placement, raw files' SHA-256 by lamp
    raw_kept: bool = True  # False where the disk had no room for them
    override: Typed | None = None  # the reason for judging on an expired or failed calibration
    regions: tuple[Region, ...] = Field(min_length=1)
    layout: RegionLayout | None = None
    picture: str | None = None  # a small base64 JPEG, with the masks and their numbers drawn
    notes: tuple[Typed, ...] = ()
    same_recipe: bool = False  # the operator stated that the lots have their standards' dyes
    unjudged: bool = False  # part of the sample is in doubt or has no standard, so it cannot pass
    failures: tuple[Typed, ...] = ()  # what fails it besides its regions: a missing colour
    fine_lines: float = 0.0  # the share of a print that is of other colours too fine to measure
    fastness: FastnessResult | None = None
    new: bool = True  # False for a raw file that is on record already, which is not logged again
    simulated: bool = False  # set by the log of the simulated cabinet
    void: bool = False
    amendments: tuple[Amendment, ...] = ()

    @property
    def deciding_region(self) -> Region:
        """The one with the worst verdict, or else the first."""

        def badness(region: Region) -> tuple[int, float]:
            verdict = region.verdict
            return (OUTCOMES.index(verdict.outcome), verdict.delta_e) if verdict else (-1, 0)

        return max(self.regions, key=badness)

    @property
    def worst(self) -> Verdict | None:
        """The deciding region's verdict. It is never better than the whole sample's outcome."""
        verdict = self.deciding_region.verdict
        if not verdict or verdict.outcome == self.outcome:
            return verdict
        words = "; ".join(self.failures) or "not all of it is judged"
        return verdict.changed(outcome=self.outcome, words=words, pass_probability=None)

    @property
    def outcome(self) -> Outcome | None:
        outcome = verdict.outcome if (verdict := self.deciding_region.verdict) else None
        if self.fastness and self.fastness.passed is not None:
            outcome = "pass" if self.fastness.passed else "fail"
        if self.failures:
            return "fail"
        return "withheld" if self.unjudged and outcome == "pass" else outcome

    @property
    def advice(self) -> Advice | None:
        """The one thing to do next, where a verdict is open."""
        regions = () if self.failures or not self.new else (self.deciding_region, *self.regions)
        verdicts = (region.verdict for region in regions)
        return next((each.advice for each in verdicts if each and each.advice), None)

    def with_regions(self, indices: Sequence[int], **fields: object) -> Self:
        """A copy in which these regions have these fields."""
        regions = enumerate(self.regions)
        return self.changed(
            regions=[r.changed(**fields) if n in indices else r for n, r in regions]
        )

    def regions_named(self, label: str | None) -> list[int]:
        """The indices of those with this label, or else this lot; with none given, of all."""
        by_label, by_lot = (
            [n for n, name in enumerate(names) if label is None or folded(label) == folded(name)]
            for names in zip(*((each.label, each.lot) for each in self.regions), strict=True)
        )
        found = by_label or by_lot
        if not found:
            known = first_few([region.label for region in self.regions])
            raise InputError(f"Measurement {self.id} has no region '{label}', only {known}.")
        return found

    @property
    def standard(self) -> Standard | None:
        """That of the deciding region."""
        return self.deciding_region.standard

    @property
    def standards(self) -> list[Standard]:
        return [*{r.standard.name: r.standard for r in self.regions if r.standard}.values()]

    def by_standard(self, names: Sequence[str]) -> list["Measurement"]:
        """Its regions split by their standards' names. Those with none go with the first."""

        def owner(region: Region) -> str:
            return folded(region.standard.name if region.standard else names[0])

        parts = ([r for r in self.regions if owner(r) == folded(name)] for name in names)
        return [self.changed(regions=regions) for regions in parts]

    @property
    def lot(self) -> str:
        """Its regions' lots, each once."""
        return ", ".join(dict.fromkeys(region.lot for region in self.regions if region.lot))

    @property
    def grades(self) -> dict[str, Grade]:
        """The lowest of each kind."""
        grades = [item for region in self.regions for item in region.grades.items()]
        return dict(sorted(grades, key=lambda item: (item[0], -item[1].value)))

    @property
    def raw_hashes(self) -> list[str]:
        return [digest for capture in self.captures for digest in capture.values()]

    @property
    def lamps(self) -> tuple[str, ...]:
        return next((region.camera.lamps for region in self.regions if region.camera), ())

    @property
    def observer(self) -> int:
        """The observer to show its colours for."""
        return self.standard.tolerance.observer if self.standard else OBSERVER

    @property
    def all_notes(self) -> list[str]:
        """Its own notes and those of its verdicts, each once."""
        of_verdicts = [note for r in self.regions if r.verdict for note in r.verdict.notes]
        failures = [f"It fails: {each}." for each in self.failures]
        return list(dict.fromkeys([*failures, *self.notes, *of_verdicts]))
