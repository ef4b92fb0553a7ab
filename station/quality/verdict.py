"""What came of holding a batch against its standard."""

from typing import Literal, get_args

from station.quality.metamerism import Metamerism
from station.quality.record import Record

Outcome = Literal["pass", "marginal", "withheld", "fail"]  # from best to worst
OUTCOMES = get_args(Outcome)


class Verdict(Record):
    IN_REPR = ("summary",)

    outcome: Outcome
    delta_e: float  # in the tolerance's formula, as is the margin
    margin: float
    dL: float
    dC: float
    dH: float
    da: float
    db: float
    words: str
    notes: tuple[str, ...] = ()
    metamerism: Metamerism | None = None

    @property
    def summary(self) -> str:
        return f"{self.outcome.upper()}: ΔE {self.delta_e:.2f} ± {self.margin:.2f}, {self.words}"

    @property
    def components(self) -> str:
        names = ("dL", "dC", "dH", "da", "db")
        return "  ".join(f"{name}* {getattr(self, name):+z.2f}" for name in names)
