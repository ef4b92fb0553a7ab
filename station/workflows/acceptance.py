"""Whether a new profile is good enough, and what its user should know of it."""

from station.imaging.glare import DARK_SURROUND
from station.spectra.types import Array
from station.workflows.profile import Details, Profile
from station.workflows.settings import Limits


def over_limits(
    errors: Array, profile: Profile, active: Profile | None, limits: Limits
) -> list[str]:
    limit = limits.calibration_delta_e or _usual_limit(profile.details, active, len(errors))
    if errors.mean() <= limit:
        return []
    return [
        f"Left-out patches miss by ΔE {errors.mean():.2f} on average, over the limit of "
        f"{limit:.2g} (worst: {profile.pairs.names[errors.argmax()]}): clean the chart, shade any "
        "glare and check that the reference is of this very chart, or set "
        "limits.calibration_delta_e."
    ]


def _usual_limit(details: Details, active: Profile | None, patches: int) -> float:
    """What a sound calibration of this kind stays under, here and anywhere."""
    # Left out of a small chart, a colour has no neighbours, and errs more for that alone.
    limit = (3.0 if len(details.lamps) == 1 else 2.0) * (1 if patches > 60 else 2)
    if details.method != "default":
        limit *= 1.5
    if active and _kind(active.details) == _kind(details):
        return min(limit, 2 * active.details.figures.delta_e + 0.4)
    return limit


def _kind(details: Details) -> object:
    return (
        details.reference,
        details.lamps,
        details.flat,
        details.method,
        details.k,
        not details.tile,
    )


def caveats(profile: Profile) -> list[str]:
    details, notes = profile.details, []
    if details.tile is None:
        notes.append(
            "No white tile is in use, so a change in a lamp's level or colour, the wrong lamp "
            "or glare cannot be seen in later frames."
        )
    elif profile.arrays["surround"].max() > DARK_SURROUND:
        notes.append("The white tile has no black mount, so glare cannot be seen in later frames.")
    if details.flat == "chart":
        notes.append("Uneven light was fitted from the chart: measure only where the chart lay.")
    if details.reference.gloss_removed:
        notes.append("The reference counts the chart's gloss (SCI), which was taken out.")
    return notes
