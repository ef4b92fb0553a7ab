"""Whether a calibration may still give verdicts."""

from datetime import datetime, timedelta

from profiles.store import Identity
from station.config.limits import Limits
from station.records.runs import Runs
from station.times import now


def expires(captured: datetime, limits: Limits) -> datetime:
    return captured + timedelta(days=min(limits.valid_days, 36500))


def objection(runs: Runs, identity: Identity, captured: datetime, limits: Limits) -> str | None:
    """Why the calibration made at `captured` may not give verdicts now, if it may not."""
    if now() > (end := expires(captured, limits)):
        return f"The calibration expired on {end.astimezone():%Y-%m-%d at %H:%M}: calibrate again."
    check = runs.last_check(identity, captured)
    if check and not check.calibration_holds:
        return (
            f"The calibration failed its check on {check.started.astimezone():%Y-%m-%d}: "
            "clean the chart and check again, or calibrate."
        )
    return None
