"""The answer, readable from across the room."""

from collections.abc import Iterator

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalGroup
from textual.widget import Widget
from textual.widgets import Static

from station.quality.verdict import Verdict
from station.records.measurement import Measurement, Region
from station.reports.result_rows import breaches, probability
from station.spectra.colorimetry import lab_to_lch, swatch
from station.times import local_time
from station.tui.look import BAD, DOUBT, FAINT, MUTED, lines, plain
from station.tui.result.region_rows import has_several_lots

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
_SHORT = {"standard": "std", "batch": "lot"}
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
        names = (name if width > len("standard") else _SHORT[name] for name in self._colours)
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
        if has_several_lots(measurement):
            measurement = measurement.changed(regions=[region])
        outcome, deciding = measurement.outcome, measurement.deciding_region
        standard, verdict = deciding.standard, deciding.verdict
        self.set_classes(f"-judged -{outcome}" if outcome else "-measured")
        names = [outcome and outcome.upper(), measurement.sample]
        names += [measurement.lot and f"lot {measurement.lot}"]
        names += [f"against {standard.name}" if standard else ""]
        names += ["same recipe" * measurement.same_recipe, measurement.override and "OVERRIDE"]
        names += ["VOID" * measurement.void]
        self.border_title = plain(" · ".join(filter(None, names)))
        logged = f"logged as no. {measurement.id}" if measurement.id else "NOT LOGGED"
        self.border_subtitle = f"{local_time(measurement.time)} · {logged}"
        if not (outcome and standard and verdict):
            self._show_colour(measurement, region, observer)
            return
        tolerance = standard.tolerance.applied_to(standard.target)[0]
        self.word.update(_large(outcome))
        self.gauge.update("" if outcome == "withheld" else _gauge(verdict, tolerance.limit))
        self.swatches.show(standard=standard.swatch, batch=swatch(deciding.reading.values))
        chance = probability(verdict) if outcome != "withheld" else ""
        figures = f"ΔE {verdict.delta_e:.2f} ± {verdict.margin:.2f}"
        self.detail.update(
            lines(
                plain(figures, "bold").append(f", limit {tolerance.limit:g}", "not bold"),
                "by the instrument"
                if deciding.instrument_verdict
                else chance and f"{chance} chance it is within",
                plain(f"{tolerance.formula_name}, {tolerance.illuminant}", MUTED),
            )
        )
        self.reasons.update(lines(*_reasons(measurement, deciding, verdict)))

    def _show_colour(self, measurement: Measurement, region: Region, observer: int) -> None:
        reading = region.reading
        lab = reading.lab("D65", observer)
        _, chroma, hue = lab_to_lch(lab)
        self.swatches.show(sample=swatch(reading.values))
        grades = [f"{kind} {grade.label}" for kind, grade in measurement.grades.items()]
        self.detail.update(
            lines(
                plain("L* {:z.2f}  a* {:z.2f}  b* {:z.2f}".format(*lab), "bold"),
                plain(f"C* {chroma:.2f}  h {hue:.1f}°  for D65/{observer}°"),
                plain(f"Grades: {', '.join(grades)}", "bold")
                if grades
                else plain(reading.provenance, MUTED),
            )
        )


def _reasons(measurement: Measurement, region: Region, verdict: Verdict) -> Iterator[Text]:
    """How it differs, which limit it breaks, what the camera said, and what was decided."""
    which = f"Region {region.label}: " * (len(measurement.regions) > 1)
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
    if region.decision:
        decided = (a for a in reversed(measurement.amendments) if a.what.startswith("Decided"))
        own = (a for a in decided if a.what.endswith((region.decision, f" {region.label}")))
        why = next((f", by {each.by}: {each.reason}" for each in own), "")
        yield plain(f"Decision: {region.decision}", "bold").append(plain(why, "not bold"))
