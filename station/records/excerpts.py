"""The parts of a stored measurement that a table needs, read seven times as fast as the whole.

The names are those of `Measurement`, `Region`, `Reading` and `Verdict`. All else is skipped unread.
"""

from datetime import datetime
from functools import lru_cache

from msgspec import DecodeError, Raw, Struct
from msgspec.json import Decoder

from station.errors import InputError
from station.quality.tolerance import Tolerance

_DAMAGED = "A stored measurement is damaged: restore the records from a backup."


class _Excerpt(Struct, gc=False):
    pass


class ReadingExcerpt(_Excerpt):
    wavelengths: Raw  # as JSON, since nearly all are the same
    reflectance: list[float]
    delta_e_90: float
    source: str
    geometry: str
    unfamiliar: bool
    fluorescent: bool
    lamps: list[str]
    material: str | None

    @property
    def origin(self) -> str:
        return "estimated" if self.source == "camera" else "measured"

    @property
    def flags(self) -> str:
        return ", ".join(["unfamiliar"] * self.unfamiliar + ["fluorescent"] * self.fluorescent)


class MetamerismExcerpt(_Excerpt):
    reference: str
    formula: str
    indices: dict[str, float]


class BreachExcerpt(_Excerpt):
    kind: str
    illuminant: str


class IlluminantExcerpt(_Excerpt):
    breaches: list[BreachExcerpt]


class ComparisonExcerpt(_Excerpt):
    rows: list[IlluminantExcerpt]

    @property
    def broken(self) -> str:
        return ", ".join([f"{b.kind} {b.illuminant}" for row in self.rows for b in row.breaches])


class IndexExcerpt(_Excerpt):
    value: float


class StrengthExcerpt(_Excerpt):
    percent: IndexExcerpt


class VerdictExcerpt(_Excerpt):
    outcome: str
    delta_e: float
    margin: float
    dL: float
    dC: float
    dH: float
    da: float
    db: float
    words: str
    notes: list[str]
    metamerism: MetamerismExcerpt | None
    comparison: ComparisonExcerpt | None
    strength: StrengthExcerpt | None


class StandardExcerpt(_Excerpt):
    name: str
    tolerance: Raw

    @property
    def tolerance_text(self) -> str:
        return _tolerance_text(bytes(self.tolerance))


class GradeExcerpt(_Excerpt):
    label: str


class RegionExcerpt(_Excerpt):
    label: str
    lot: str
    area_fraction: float | None
    camera: ReadingExcerpt | None
    instrument: ReadingExcerpt | None
    standard: StandardExcerpt | None
    camera_verdict: VerdictExcerpt | None
    instrument_verdict: VerdictExcerpt | None
    grades: dict[str, GradeExcerpt]
    decision: str | None

    @property
    def reading(self) -> ReadingExcerpt:
        if reading := self.instrument or self.camera:
            return reading
        raise InputError(_DAMAGED)

    @property
    def verdict(self) -> VerdictExcerpt | None:
        return self.instrument_verdict or self.camera_verdict


class AmendmentExcerpt(_Excerpt):
    what: str
    by: str
    reason: str
    time: datetime


class MeasurementExcerpt(_Excerpt):
    id: int | None
    time: datetime
    operator: str
    sample: str
    profile: str | None
    captures: list[dict[str, str]]
    override: str | None
    regions: list[RegionExcerpt]
    notes: list[str]
    failures: list[str]
    simulated: bool
    void: bool
    amendments: list[AmendmentExcerpt]


_DECODER = Decoder(MeasurementExcerpt)


def excerpt(record: str) -> MeasurementExcerpt:
    """From a measurement's stored JSON."""
    try:
        return _DECODER.decode(record)
    except DecodeError as error:
        raise InputError(_DAMAGED) from error


@lru_cache(maxsize=1024)
def _tolerance_text(record: bytes) -> str:
    return str(Tolerance.from_stored(record.decode()))
