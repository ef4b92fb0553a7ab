"""A batch held against a tolerance: a row for each illuminant, and the limits that it breaks."""

from typing import Literal

from station.quality.record import Record
from station.spectra.colorimetry import illuminant_label

LimitKind = Literal["delta_e", "metamerism", "dL", "dC", "dH"]


class Breach(Record):
    """A limit that was not kept. Of a range, `limit` is the end that was passed."""

    kind: LimitKind
    illuminant: str
    value: float
    limit: float

    def __str__(self) -> str:
        name = {"delta_e": "ΔE", "metamerism": "metamerism"}.get(self.kind, f"{self.kind}*")
        sign = "+" if name.endswith("*") else ""
        # A narrow miss must not read as "1.00, limit 1".
        digits = 3 if round(self.value, 2) == self.limit else 2
        return (
            f"{name} {self.value:{sign}.{digits}f} under {illuminant_label(self.illuminant)}, "
            f"limit {self.limit:{sign}zg}"
        )


class IlluminantRow(Record):
    """Batch minus standard under one illuminant."""

    illuminant: str
    observer: int
    delta_e: float  # in the tolerance's formula, as is the metamerism index
    limit: float | None  # None where only metamerism is limited
    dL: float
    dC: float
    dH: float
    da: float
    db: float
    metamerism: float | None  # from the main illuminant, so None in its own row
    breaches: tuple[Breach, ...] = ()


class ToleranceComparison(Record):
    """The main illuminant's row comes first. No uncertainty is counted here."""

    rows: tuple[IlluminantRow, ...]
    unchecked: tuple[str, ...] = ()  # limits that a standard given as Lab cannot be held to

    @property
    def breaches(self) -> tuple[Breach, ...]:
        return tuple(breach for row in self.rows for breach in row.breaches)

    @property
    def passed(self) -> bool:
        return not self.breaches
