"""What came of holding a batch against its standard."""

from collections.abc import Sequence
from typing import Literal, get_args

from station.config.limits import FIXED
from station.quality.comparison import ToleranceComparison
from station.quality.conformity import Conformity, conformity, drawn_spectra
from station.quality.metamerism import Metamerism, metamerism, metamerisms
from station.quality.record import Record
from station.quality.strength import DyeStrength, strength, strengths
from station.quality.tolerance import LabStandard, Tolerance
from station.quality.words import ON_SHADE, describe, describe_all
from station.spectra.colorimetry import illuminant_label
from station.spectra.types import Array

Outcome = Literal["pass", "marginal", "withheld", "fail"]  # from best to worst
OUTCOMES = get_args(Outcome)
_VAGUEST_STRENGTH = 25  # ± percent: a dyer could not correct a recipe by more


class Advice(Record):
    """The one step that is most likely to settle an open verdict."""

    step: Literal["lamp", "placement", "instrument"]
    lamp: str | None = None

    def __str__(self) -> str:
        return {
            "lamp": f"Measure it under lamp {self.lamp} too, without moving it.",
            "placement": "Move or turn it, and measure it once more.",
            "instrument": "Read it with the instrument.",
        }[self.step]


class Verdict(Record):
    """Differences are batch minus standard, under the tolerance's main illuminant."""

    IN_REPR = ("summary",)

    outcome: Outcome
    delta_e: float  # in the tolerance's formula, as is the margin
    margin: float  # the true difference lies within this of delta_e nine times in ten
    pass_probability: float | None = None
    dL: float
    dC: float
    dH: float
    da: float
    db: float
    words: str
    notes: tuple[str, ...] = ()  # only what is unusual
    metamerism: Metamerism | None = None
    comparison: ToleranceComparison | None = None  # each illuminant, and the limits broken
    strength: DyeStrength | None = None
    advice: Advice | None = None

    @property
    def summary(self) -> str:
        return f"{self.outcome.upper()}: ΔE {self.delta_e:.2f} ± {self.margin:.2f}, {self.words}"

    @property
    def components(self) -> str:
        names = ("dL", "dC", "dH", "da", "db")
        return "  ".join(f"{name}* {getattr(self, name):+z.2f}" for name in names)

    @property
    def is_open(self) -> bool:
        return self.outcome in ("marginal", "withheld")


def verdict_on(
    tolerance: Tolerance,
    standard: Array | LabStandard,
    batch: Array,
    covariance: Array | None,
    *,
    sees_metamers: bool = True,
) -> Verdict:
    """By the probability that the batch keeps every limit, given the covariance of its error.

    Under one lamp, metamers get the same estimate: then `sees_metamers` is False.
    """
    found = conformity(tolerance, standard, batch, covariance)
    comparison = tolerance.compare(standard, batch)
    applied, target = tolerance.applied_to(standard)
    words, index, dye = describe(target, applied.lab(batch)), None, None
    if not isinstance(standard, LabStandard):
        draws = None if covariance is None else drawn_spectra(batch, covariance)
        dye = strength(standard, batch, tolerance, draws=draws)
        if dye and (dye.percent.margin or 0) > _VAGUEST_STRENGTH:
            dye = None
        index = metamerism(standard, batch, tolerance) if sees_metamers else None
    return _verdict(tolerance, comparison, found, words, index, dye)


def exact_verdicts(
    tolerance: Tolerance, standard: Array | LabStandard, batches: Array
) -> list[Verdict]:
    """As `verdict_on` with no covariance, for (n, 31) of an instrument's readings at once."""
    applied, target = tolerance.applied_to(standard)
    comparisons = tolerance.compare_all(standard, batches)
    words = describe_all(target, applied.lab(batches))
    indices: Sequence[Metamerism | None] = [None] * len(batches)
    dyes: Sequence[DyeStrength | None] = [None] * len(batches)
    if not isinstance(standard, LabStandard):
        indices = metamerisms(standard, batches, tolerance)
        dyes = strengths(standard, batches, tolerance)
    return [
        _verdict(
            tolerance,
            each,
            Conformity(each.rows[0].delta_e, 0, float(each.passed)),
            said,
            index,
            dye,
        )
        for each, said, index, dye in zip(comparisons, words, indices, dyes, strict=True)
    ]


def _verdict(
    tolerance: Tolerance,
    comparison: ToleranceComparison,
    found: Conformity,
    words: str,
    index: Metamerism | None,
    dye: DyeStrength | None,
) -> Verdict:
    if index:
        light, worst = max(index.indices.items(), key=lambda item: item[1])
        # Far off shade, a difference that changes with the light is no news.
        if worst > max(FIXED.metamer * tolerance.limit, found.delta_e / 2):
            called = f"a metamer, off by {worst:.1f} under {illuminant_label(light)}"
            words = called if words == ON_SHADE else f"{called}; {words}"
    return Verdict(
        outcome=found.outcome,
        margin=found.margin,
        pass_probability=found.probability,
        **comparison.rows[0].model_dump(include={"delta_e", "dL", "dC", "dH", "da", "db"}),
        words=words,
        metamerism=index,
        comparison=comparison,
        strength=dye,
    )
