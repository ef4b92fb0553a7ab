"""The answer, readable from across the room."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import HorizontalGroup
from textual.widgets import Static

from station.quality.log import Measurement, RegionResult
from station.spectra.colorimetry import lab_to_lch, swatch
from station.tui.look import lines, plain
from station.tui.result.pages import telling_region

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


def _large(word: str) -> Text:
    rows = zip(*(_LETTERS[letter] for letter in word.upper()), strict=True)
    return lines(*(" ".join(row) for row in rows))


class Banner(HorizontalGroup):
    """The whole measurement's outcome or, without a standard, the chosen region's colour."""

    def __init__(self) -> None:
        super().__init__()
        self.word, self.detail = Static(classes="word"), Static(classes="detail")

    def compose(self) -> ComposeResult:
        yield self.word
        yield self.detail

    def say(self, text: Text, *, problem: bool = False) -> None:
        self.set_classes("-problem" if problem else "-waiting")
        self.border_title = self.border_subtitle = None
        self.detail.update(text)

    def show(self, measurement: Measurement, region: RegionResult, observer: int) -> None:
        self.set_classes(f"-{measurement.outcome or 'colour'}")
        standard, worst = measurement.standard, measurement.worst
        names = [measurement.outcome and measurement.outcome.upper(), measurement.sample]
        names += [measurement.lot and f"lot {measurement.lot}"]
        names += [f"against {standard.name}" if standard else ""]
        names += [measurement.override and "OVERRIDE"]
        self.border_title = plain(" · ".join(filter(None, names)))
        logged = f"logged as no. {measurement.id}" if measurement.id else "NOT LOGGED: ^s logs it"
        self.border_subtitle = logged
        if standard and worst:
            tolerance = standard.tolerance
            label = telling_region(measurement).label
            which = f"Region {label}: " if len(measurement.regions) > 1 else ""
            self.word.update(_large(worst.outcome))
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
            self.word.update(
                lines(*[Text(" " * _SWATCH_WIDTH, f"on {swatch(reading.values)}")] * 3)
            )
            grades = [f"{kind} {grade.label}" for kind, grade in measurement.grades.items()]
            detail = [
                plain("L* {:z.2f}  a* {:z.2f}  b* {:z.2f}".format(*lab), "bold"),
                plain(f"C* {chroma:.2f}  h {hue:.1f}°  for D65/{observer}°"),
                plain(f"Grades: {', '.join(grades)}", "bold")
                if grades
                else plain(reading.provenance),
            ]
        self.detail.update(lines(*detail))
