"""The answer, readable from across the room."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import HorizontalGroup
from textual.widgets import Static

from station.quality.verdict import Verdict
from station.records.measurement import Measurement, Region
from station.spectra.colorimetry import lab_to_lch, swatch
from station.times import local_time
from station.tui.look import FAINT, MUTED, lines, plain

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
_SWATCH_WIDTH = 12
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


def _swatches(rows: int, *colours: str) -> Text:
    """Edge to edge, as samples are compared."""
    row = Text.assemble(*((" " * _SWATCH_WIDTH, f"on {each}") for each in colours))
    return lines(*[row] * rows)


class Banner(HorizontalGroup):
    """The whole measurement's outcome or, without a standard, the chosen region's colour."""

    def __init__(self) -> None:
        super().__init__()
        self.word, self.detail = Static(classes="word"), Static(classes="detail")
        self.gauge, self.swatches = Static(classes="gauge"), Static(classes="swatches")

    def compose(self) -> ComposeResult:
        yield from (self.word, self.detail, self.gauge, self.swatches)

    def say(self, text: Text, *, problem: bool = False) -> None:
        self.set_classes("-problem" if problem else "-waiting")
        self.border_title = self.border_subtitle = None
        self.detail.update(text)

    def show(self, measurement: Measurement, region: Region, observer: int) -> None:
        self.set_classes(f"-judged -{measurement.outcome}" if measurement.outcome else "")
        standard, worst = measurement.standard, measurement.worst
        names = [measurement.outcome and measurement.outcome.upper(), measurement.sample]
        names += [measurement.lot and f"lot {measurement.lot}"]
        names += [f"against {standard.name}" if standard else ""]
        names += [measurement.override and "OVERRIDE"]
        self.border_title = plain(" · ".join(filter(None, names)))
        logged = f"logged as no. {measurement.id}" if measurement.id else "NOT LOGGED: ^s logs it"
        self.border_subtitle = f"{local_time(measurement.time)} · {logged}"
        if standard and worst:
            tolerance = standard.tolerance
            deciding = measurement.deciding_region
            which = f"Region {deciding.label}: " if len(measurement.regions) > 1 else ""
            self.word.update(_large(worst.outcome))
            self.gauge.update("" if worst.outcome == "withheld" else _gauge(worst, tolerance.limit))
            labels = plain(f"{'standard':^{_SWATCH_WIDTH}}{'batch':^{_SWATCH_WIDTH}}", MUTED)
            self.swatches.update(
                lines(_swatches(2, standard.swatch, swatch(deciding.reading.values)), labels)
            )
            detail = [
                plain(
                    f"ΔE {worst.delta_e:.2f} ± {worst.margin:.2f}, limit {tolerance.limit:g} "
                    f"{tolerance.formula_name}",
                    "bold",
                ),
                plain(which + worst.words, "bold"),
                plain(f"dL* {worst.dL:+z.2f}  dC* {worst.dC:+z.2f}  dH* {worst.dH:+z.2f}"),
            ]
        else:
            reading = region.reading
            lab = reading.lab("D65", observer)
            _, chroma, hue = lab_to_lch(lab)
            self.word.update(_swatches(3, swatch(reading.values)))
            grades = [f"{kind} {grade.label}" for kind, grade in measurement.grades.items()]
            detail = [
                plain("L* {:z.2f}  a* {:z.2f}  b* {:z.2f}".format(*lab), "bold"),
                plain(f"C* {chroma:.2f}  h {hue:.1f}°  for D65/{observer}°"),
                plain(f"Grades: {', '.join(grades)}", "bold")
                if grades
                else plain(reading.provenance),
            ]
        self.detail.update(lines(*detail))
