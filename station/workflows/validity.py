"""Whether a calibration may still give verdicts."""

from datetime import UTC, datetime, timedelta

from profiles.store import Identity
from station.workflows.station import Station


def expires(station: Station, captured: datetime) -> datetime:
    return captured + timedelta(days=min(station.settings.limits.valid_days, 36500))


def objection(station: Station, identity: Identity, captured: datetime) -> str | None:
    """Why this profile may not give verdicts now, if it may not."""
    if datetime.now(UTC) > (end := expires(station, captured)):
        return f"The calibration expired on {end.astimezone():%Y-%m-%d at %H:%M}: calibrate again."
    check = station.runs.last_check(identity, captured)
    if check and not check.calibration_holds:
        return (
            f"The calibration failed its check on {check.started.astimezone():%Y-%m-%d}: "
            "clean the chart and check again, or calibrate."
        )
    return None
