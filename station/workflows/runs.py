"""The record of checks and nightly runs: a JSON file each, with its log and report beside it."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from profiles.store import Identity
from station.errors import InputError
from station.files import write_whole

KEPT_RECORDS = 2000
KEPT_REPORTS = 60

Kind = Literal["check", "nightly"]
Outcome = Literal["passed", "failed", "promoted", "rejected", "error"]


class Run(BaseModel):
    format: Literal[1] = 1
    kind: Kind
    started: datetime = Field(default_factory=lambda: datetime.now(UTC))
    booth: str
    outcome: Outcome = "error"
    exit_code: int = 3
    reasons: list[str] = []
    notes: list[str] = []
    profile: str | None = None  # the one that was active when the run began
    station: str = ""  # its camera and booth
    calibrated: datetime | None = None  # when its chart was shot
    calibration_holds: bool | None = None  # where the run could tell
    candidate: str | None = None
    drift_mean: float | None = None
    drift_max: float | None = None
    candidate_delta_e: float | None = None
    active_delta_e: float | None = None
    lamp_levels: dict[str, float] = {}  # against the last calibration that a person accepted

    @property
    def summary(self) -> str:
        said = f"{'Check' if self.kind == 'check' else 'Nightly run'}: {self.outcome}."
        if self.drift_mean is not None:
            said += f" Drift ΔE {self.drift_mean:.2f} on average, {self.drift_max:.2f} at worst."
        if self.outcome == "promoted":
            return f"{said} Profile {self.candidate} is now active."
        return f"{said} Profile {self.profile} stays active." if self.profile else said

    def about(self, profile: str, identity: Identity, calibrated: datetime) -> None:
        self.profile, self.station, self.calibrated = profile, str(identity), calibrated

    def conclude(self, good: Outcome, bad: Outcome) -> None:
        self.outcome, self.exit_code = (bad, 1) if self.reasons else (good, 0)


class Runs:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, run: Run, suffix: str) -> Path:
        return self.folder / f"{run.started:%Y%m%dT%H%M%S%f}-{run.kind}{suffix}"

    def save(self, run: Run) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        write_whole(self.path(run, ".json"), run.model_dump_json(indent=1))
        for suffix, kept in (("json", KEPT_RECORDS), ("log", KEPT_REPORTS), ("html", KEPT_REPORTS)):
            for old in sorted(self.folder.glob(f"2*.{suffix}"))[:-kept]:
                old.unlink(missing_ok=True)

    def newest_first(self, booth: str, kind: Kind | None = None) -> Iterator[Run]:
        for path in sorted(self.folder.glob(f"2*-{kind or '*'}.json"), reverse=True):
            try:
                run = Run.model_validate_json(path.read_bytes())
            except ValidationError:
                # It may have been a failed check, so it cannot be passed over.
                raise InputError(
                    f"{path} is damaged or from a newer release: remove it, or upgrade the station."
                ) from None
            if run.booth == booth:
                yield run

    def last_check(self, identity: Identity, captured: datetime) -> Run | None:
        """The run that speaks for a calibration, whichever version of it is active.

        A failure speaks against older calibrations too, so a rollback does not undo it.
        """
        for run in self.newest_first(identity.booth):
            if run.started < captured:
                break
            passed = run.calibration_holds and run.calibrated == captured
            if run.station == str(identity) and (passed or run.calibration_holds is False):
                return run
        return None
