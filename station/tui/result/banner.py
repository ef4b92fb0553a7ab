"""The answer, readable from across the room."""

import re
from collections.abc import Iterator

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalGroup
from textual.widget import Widget
from textual.widgets import Static

from station.quality.fastness_methods import FastnessResult
from station.quality.verdict import Verdict
from station.records.measurement import Measurement, Region
from station.reports.result_rows import breaches, probability
from station.spectra.colorimetry import lab_to_lch, swatch
from station.times import local_time
from station.tui.look import BAD, DOUBT, FAINT, MUTED, lines, plain
from station.tui.result.pieces import alone, has_pieces

_LETTERS = {
    "A": ("▄▀▀▄", "█▄▄█", "█  █"),
    "D": ("█▀▀▄", "█  █", "█▄▄▀"),
    "E": ("█▀▀", "█▀▀", "█▄▄"),
    "F": ("█▀▀▀", "█▀▀ ", "█   "),
    "G": ("▄▀▀ ", "█ ▀█", "▀▄▄█"),
    "H": ("█  █", "█▀▀█", "█  █"),
    "I": ("█", "█", "█"),
    "L": ("█  ", "█  ", "█▄▄"),
    "M": ("█▄ ▄█", "█ ▀ █", "█   █"),
    "N": ("█▄ █", "█ ▀█", "█  █"),
    "P": ("█▀▀▄", "█▄▄▀", "█   "),
    "R": ("█▀▀▄", "█▄▄▀", "█  █"),
    "S": ("▄▀▀▀", " ▀▀▄", "▄▄▄▀"),
    "T": ("▀█▀", " █ ", " █ "),
    "W": ("█   █", "█ ▄ █", "█▀ ▀█"),
}
_SHORT = {"before": "was", "after": "now", "standard": "std", "batch": "lot"}
_MOST_BREACHES = 2  # the table marks them all
_TO_LIMIT = 12  # cells of the gauge, which ends at twice the limit


def _large(word: str) -> Text:
    rows = zip(*(_LETTERS[letter] for letter in word.upper()), strict=True)
    return lines(*(" ".join(row) for row in rows))


def _gauge(verdict: Verdict, limit: float) -> Text:
    """Where ΔE and its margin lie against the limit."""
    last = 2 * _TO_LIMIT
    low, at, high = (
        min(round((verdict.delta_e + side * verdict.margin) / limit * _TO_LIMIT), last)
        for side in (-1, 0, 1)
    )
    bar = [Text("━") if low <= cell <= high else Text("─", FAINT) for cell in range(last + 1)]
    bar[_TO_LIMIT], bar[at] = Text("┃"), Text("▶" if at == last else "●")
    sides = f"{'within':^{_TO_LIMIT}}╻{'over':^{_TO_LIMIT}}"
    scale = (
        "0".ljust(_TO_LIMIT - 2) + f"{limit:g}".center(5) + f"{2 * limit:g}".rjust(_TO_LIMIT - 2)
    )
    return lines(plain(sides, MUTED), Text().join(bar), plain(scale, MUTED))


class _Swatches(Widget):
    """Edge to edge, as samples are compared. They take the width that they are given."""

    def __init__(self) -> None:
        super().__init__(classes="swatches")
        self._colours: dict[str, str] = {}

    def show(self, **colours: str) -> None:
        self._colours = colours
        self.refresh()

    def render(self) -> Text:
        width = self.size.width // max(len(self._colours), 1)
        row = Text.assemble(*((" " * width, f"on {each}") for each in self._colours.values()))
        if len(self._colours) < 2:
            return lines(row, row, row)
        names = (
            name if width > len("standard") else _SHORT.get(name, name) for name in self._colours
        )
        return lines(row, row, plain("".join(name.center(width) for name in names), MUTED))


class Banner(VerticalGroup):
    """The outcome of the whole, or of the chosen lot of several. With no standard, the colour."""

    def __init__(self) -> None:
        super().__init__()
        self.word, self.detail = Static(classes="word"), Static(classes="detail")
        self.gauge, self.swatches = Static(classes="gauge"), _Swatches()
        self.reasons = Static(classes="reasons")

    def compose(self) -> ComposeResult:
        yield HorizontalGroup(self.word, self.detail, self.gauge, self.swatches)
        yield self.reasons

    def say(self, text: Text, *, problem: bool = False) -> None:
        self.set_classes("-problem" if problem else "-waiting")
        self.border_title = self.border_subtitle = None
        self.detail.update(text)

    def show(self, measurement: Measurement, region: Region, observer: int) -> None:
        piece = f"piece {region.area_label}" * has_pieces(measurement)
        measurement = alone(measurement, region)
        outcome, deciding = measurement.outcome, measurement.deciding_region
        standard, verdict = deciding.standard, deciding.verdict
        self.set_classes(f"-judged -{outcome}" if outcome else "-measured")
        names = [outcome and outcome.upper(), piece, measurement.sample]
        names += [measurement.lot and f"lot {measurement.lot}"]
        names += [f"colour {region.label}" if region.area_fraction and not outcome else ""]
        against = standard.name if standard else ""
        if against and deciding.area_fraction:  # a print's colours are named after it: rose/2
            against = re.sub(r"/\d+$", "", against)
        names += [against and f"against {against}"]
        names += ["same recipe" * measurement.same_recipe, measurement.override and "OVERRIDE"]
        names += ["VOID" * measurement.void]
        self.border_title = plain(" · ".join(filter(None, names)))
        logged = f"logged as no. {measurement.id}" if measurement.id else "NOT LOGGED"
        self.border_subtitle = f"{local_time(measurement.time)} · {logged}"
        self.word.update(_large(outcome or ""))
        self.gauge.update("")
        self._give_reasons(*_failures(measurement), *_decision(measurement, deciding))
        if measurement.fastness:
            self._show_grades(measurement, measurement.fastness, region)
            return
        if not (outcome and standard and verdict):
            self._show_colour(measurement, region, observer)
            return
        tolerance = standard.tolerance.applied_to(standard.target)[0]
        by_colour = outcome == verdict.outcome != "withheld"  # and not by what is missing
        self.gauge.update(_gauge(verdict, tolerance.limit) if by_colour else "")
        self.swatches.show(standard=standard.swatch, batch=swatch(deciding.reading.values))
        chance = probability(verdict) if by_colour else ""
        figures = f"ΔE {verdict.delta_e:.2f} ± {verdict.margin:.2f}"
        self.detail.update(
            lines(
                plain(figures, "bold").append(f", limit {tolerance.limit:g}", "not bold"),
                "by the instrument"
                if deciding.instrument_verdict
                else f"{chance} chance it is within"
                if chance
                else "for the colours that match" * bool(measurement.failures),
                plain(f"{tolerance.formula_name}, {tolerance.illuminant}", MUTED),
            )
        )
        self._give_reasons(*_reasons(measurement, deciding, verdict))

    def _give_reasons(self, *reasons: Text) -> None:
        self.reasons.update(lines(*reasons))
        self.set_class(bool(reasons), "-reasoned")

    def _show_grades(self, measurement: Measurement, test: FastnessResult, tested: Region) -> None:
        untested = next((r for r in measurement.regions if r.label == tested.original), tested)
        self.swatches.show(
            before=swatch(untested.reading.values), after=swatch(tested.reading.values)
        )
        stains = sorted((p for p in test.parts if p.fibre), key=lambda part: part.grade.value)
        said = [f"Change in colour {p.grade.label}" for p in test.parts if not p.fibre]
        said += [f"Staining {p.grade.label}, on {p.fibre}" for p in stains[:1]]
        self.detail.update(
            lines(*(plain(each, "bold") for each in said), plain(test.method.name, MUTED))
        )

    def _show_colour(self, measurement: Measurement, region: Region, observer: int) -> None:
        reading = region.reading
        lab = reading.lab("D65", observer)
        _, chroma, hue = lab_to_lch(lab)
        self.swatches.show(sample=swatch(reading.values))
        nearest = region.suggested and f"Not judged. The nearest standard is {region.suggested}."
        grades = [f"{kind} {grade.label}" for kind, grade in measurement.grades.items()]
        self.detail.update(
            lines(
                plain("L* {:z.2f}  a* {:z.2f}  b* {:z.2f}".format(*lab), "bold"),
                plain(f"C* {chroma:.2f}  h {hue:.1f}°  for D65/{observer}°"),
                plain(f"Grades: {', '.join(grades)}", "bold")
                if grades
                else plain(nearest or reading.provenance, MUTED),
            )
        )


def _reasons(measurement: Measurement, region: Region, verdict: Verdict) -> Iterator[Text]:
    """How it differs, which limit it breaks, what the camera said, and what was decided."""
    yield from _failures(measurement)
    kind = "Colour" if region.area_fraction else "Region"
    which = f"{kind} {region.label}: " * (len(measurement.regions) > 1)
    words = plain(which + verdict.words[:1].upper() + verdict.words[1:], "bold")
    words.highlight_regex("A metamer[^;]*", DOUBT)
    yield words.append(f" · {verdict.strength}" * bool(verdict.strength), "not bold")
    broken = verdict.comparison.breaches if verdict.comparison else ()
    # The main ΔE stands beside its limit already.
    if verdict.outcome != "withheld" and any(each.value != verdict.delta_e for each in broken):
        colour = BAD if verdict.outcome == "fail" else ""
        yield plain(f"Over: {breaches(verdict, _MOST_BREACHES)}", colour)
    if region.instrument_verdict and (camera := region.camera_verdict):
        said = f"{camera.outcome.upper()}, ΔE {camera.delta_e:.2f} ± {camera.margin:.2f}"
        yield plain(f"The camera said {said}", MUTED)
    yield from _decision(measurement, region)


def _failures(measurement: Measurement) -> Iterator[Text]:
    """What fails it besides a difference in colour."""
    if measurement.fastness and (under := measurement.fastness.failures):
        yield plain(f"Under the minimum: {', '.join(p.fibre or p.title for p in under)}", BAD)
    if found := measurement.failures:
        said, more = "; ".join(found[:_MOST_BREACHES]), len(found) - _MOST_BREACHES
        yield plain(said[0].upper() + said[1:] + f"; and {more} more" * (more > 0), BAD)


def _decision(measurement: Measurement, region: Region) -> Iterator[Text]:
    if region.decision:
        decided = (a for a in reversed(measurement.amendments) if a.decides)
        own = (a for a in decided if not a.regions or region.label in a.regions)
        why = next((f", by {each.by}: {each.reason}" for each in own), "")
        yield plain(f"Decision: {region.decision}", "bold").append(plain(why, "not bold"))
