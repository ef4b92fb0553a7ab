"""Grey-scale grades for change in colour (ISO 105-A05) and staining (ISO 105-A04)."""

import re
from bisect import bisect_right
from math import exp, floor, hypot, log, log2

from station.errors import InputError
from station.quality.record import Record
from station.spectra.colorimetry import lab
from station.spectra.difference import lch_differences, mean_lch
from station.spectra.types import Array

_LABELS = ("5", "4-5", "4", "3-4", "3", "2-3", "2", "1-2", "1")
_CHANGE_LIMITS = (0.40, 1.25, 2.10, 2.95, 4.10, 5.80, 8.20, 11.60)


class Grade(Record):
    value: float  # from 1 to 5, before rounding to a half step
    label: str

    @property
    def step(self) -> float:
        """The half step that is reported, and held against a minimum: 4.5 for 4-5."""
        return parse_grade(self.label)


def parse_grade(typed: str) -> float:
    """A step of the grey scale as people write it: 4, 4-5, 4/5, 4.5 or 4,5."""
    text = "".join(typed.split())
    grade = 0.0
    if between := re.fullmatch(r"(\d)[-–—−/](\d)", text):
        first, second = map(int, between.groups())
        grade = (first + second) / 2 if abs(first - second) == 1 else 0
    elif re.fullmatch(r"\d([.,][05]0*)?", text):
        grade = float(text.replace(",", "."))
    if not 1 <= grade <= 5:
        raise InputError(f"'{typed}' is not a grade: give 1 to 5 in half steps, such as 4 or 4-5.")
    return grade


def grade_label(step: float) -> str:
    """A half step as it is reported: 4-5 for 4.5."""
    return _LABELS[10 - round(2 * step)]


def change_grade(original: Array, tested: Array) -> Grade:
    return change_from_lab(lab(original, "D65", 10), lab(tested, "D65", 10))


def staining_grade(original: Array, tested: Array) -> Grade:
    return staining_from_lab(lab(original, "D65", 10), lab(tested, "D65", 10))


def change_from_lab(original: Array, tested: Array) -> Grade:
    d_l, d_c, d_h = lch_differences(original, tested)
    _, chroma, hue = mean_lch(original, tested)
    from_blue = min(abs(hue - 280), 360 - abs(hue - 280))
    blue_term = d_c * chroma * exp(-((from_blue / 30) ** 2)) / 100
    change = hypot(
        d_l,
        (d_c - blue_term) / (1 + (0.02 * chroma) ** 2),
        (d_h - blue_term) / (1 + (0.01 * chroma) ** 2),
    )
    value = 5 - change / 1.7 if change <= 3.4 else 5 - log2(change / 0.85)
    return Grade(value=max(value, 1), label=_LABELS[bisect_right(_CHANGE_LIMITS, change)])


def staining_from_lab(original: Array, tested: Array) -> Grade:
    d_l, d_a, d_b = tested - original
    stain = hypot(d_l, d_a, d_b) - 0.4 * hypot(d_a, d_b)
    value = 6.1 - 1.45 * log(stain) if stain else 5
    value = max(5 - 0.23 * stain if value > 4 else value, 1)
    half_steps = floor(2 * round(value, 2) + 0.5)
    return Grade(value=value, label=grade_label(half_steps / 2))
