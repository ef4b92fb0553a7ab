"""The record of checks and nightly runs. A night's log and report are files beside it."""

from collections.abc import Iterator
from datetime import datetime
from itertools import takewhile
from pathlib import Path
from typing import Literal

from pydantic import Field

from profiles.store import Identity
from station.quality.record import Record, Typed
from station.records.journal import Journal
from station.times import now

KEPT_REPORTS = 60

RunKind = Literal["check", "nightly"]
RunOutcome = Literal["passed", "failed", "promoted", "rejected", "error"]


class Run(Record, frozen=False):
    """One check or night. It is filled in as it goes."""

    IN_REPR = "kind", "outcome", "profile"

    kind: RunKind
    started: datetime = Field(default_factory=now)
    booth: str
    outcome: RunOutcome = "error"
    fault: Literal["input", "hardware"] | None = None  # what kept it from ending as it should
    reasons: list[Typed] = Field(default_factory=list)  # why it did not end well
    notes: list[Typed] = Field(default_factory=list)
    profile: str | None = None  # the one that was active when the run began
    identity: Identity | None = None
    calibrated: datetime | None = None  # when its chart was shot
    calibration_holds: bool | None = None  # where the run could tell
    candidate: str | None = None
    drift_mean: float | None = None
    drift_max: float | None = None
    candidate_delta_e: float | None = None
    active_delta_e: float | None = None
    # Against the last calibration that a person accepted.
    lamp_levels: dict[str, float] = Field(default_factory=dict)

    @property
    def key(self) -> str:
        return f"{self.started:%Y%m%dT%H%M%S%f}-{self.kind}"

    @property
    def summary(self) -> str:
        said = f"{'Check' if self.kind == 'check' else 'Nightly run'}: {self.outcome}."
        if self.drift_mean is not None:
            said += f" Drift ΔE {self.drift_mean:.2f} on average, {self.drift_max:.2f} at worst."
        if self.outcome == "promoted":
            return f"{said} Profile {self.candidate} is now active."
        return f"{said} Profile {self.profile} stays active." if self.profile else said

    def about(self, profile: str, identity: Identity, calibrated: datetime) -> None:
        self.profile, self.identity, self.calibrated = profile, identity, calibrated

    def conclude(self, good: RunOutcome, bad: RunOutcome) -> None:
        self.outcome = bad if self.reasons else good


class Runs:
    def __init__(self, journal: Journal, folder: Path) -> None:
        self._journal, self.folder = journal, folder

    def path(self, run: Run, suffix: str) -> Path:
        """Where its log or report goes."""
        return self.folder / f"{run.key}{suffix}"

    def save(self, run: Run) -> None:
        with self._journal.transaction(write=True) as entries:
            entries.append("run", run.key, run)
        for suffix in ("log", "html"):
            for old in sorted(self.folder.glob(f"2*.{suffix}"))[:-KEPT_REPORTS]:
                old.unlink(missing_ok=True)

    def newest_first(self, booth: str, kind: RunKind | None = None) -> Iterator[Run]:
        query, seen = "SELECT sequence AS number, record FROM entries WHERE kind = 'run'", set()
        for _, record in self._journal.newest_first(query):
            run = Run.from_stored(record)
            if run.key not in seen and run.booth == booth and kind in (None, run.kind):
                seen.add(run.key)
                yield run

    def since(self, booth: str, captured: datetime) -> Iterator[Run]:
        """Those after a calibration, the newest first."""
        return takewhile(lambda run: run.started > captured, self.newest_first(booth))

    def last_check(self, identity: Identity, captured: datetime) -> Run | None:
        """The run that speaks for a calibration, whichever version of it is active.

        A failure speaks against older calibrations too, so a rollback does not undo it.
        """
        for run in self.since(identity.booth, captured):
            passed = run.calibration_holds and run.calibrated == captured
            if run.identity == identity and (passed or run.calibration_holds is False):
                return run
        return None
