"""Holding logged readings against a standard as it is today."""

from collections.abc import Container, Sequence
from functools import cache
from typing import TYPE_CHECKING

from station.measuring.logged_readings import verdicts_on_spectra, withheld
from station.records.measurement import Measurement, Region
from station.records.reading import Reading
from station.records.standards import Standard
from station.workflows.station import Station

if TYPE_CHECKING:
    from station.measuring.judging import Judge


def judged_again(
    station: Station,
    standard: Standard,
    logged: Sequence[tuple[Measurement, Region]],
    later: Container[int] = (),
) -> list[Region]:
    """Each region with its new verdict. Nothing is stored.

    A camera's reading is worked out again from its responses, by the profile that made it. That is
    slow, so those at the places in `later` get their figures and no verdict.
    """

    profile_of = cache(station.stored_profile)

    @cache
    def judge(profile_id: str, same_recipe: bool) -> "Judge | None":
        from station.workflows.job import Job
        from station.workflows.measure import judge_for

        profile = profile_of(profile_id)
        return judge_for(station, profile, Job(same_recipe=same_recipe)) if profile else None

    def with_responses(seen: Reading) -> Reading:
        from station.calibration.carrying import recovered_responses

        if seen.responses or not (profile := profile_of(seen.profile or "")):
            return seen
        return seen.changed(responses=[recovered_responses(profile, seen).tolist()])

    regions = []
    verdicts = verdicts_on_spectra(standard, [region.reading for _, region in logged])
    for place, ((m, old), verdict) in enumerate(zip(logged, verdicts, strict=True)):
        fields = {"standard": standard, "camera_verdict": None, "instrument_verdict": None}
        region = old.model_copy(update=fields | {f"{old.reading.source}_verdict": verdict})
        if verdict.is_open and (seen := old.camera) and seen.profile:
            # The operator's word on the recipe was about the standard that was named then.
            same = bool(m.same_recipe and old.standard and old.standard.name == standard.name)
            if place in later:
                why = "the standard has changed since; a report on this lot judges it anew"
                region = region.changed(**{f"{old.reading.source}_verdict": withheld(verdict, why)})
            elif found := judge(seen.profile, same):
                region = found(
                    old.model_copy(update=fields | {"camera": with_responses(seen)}), standard
                )
        regions.append(_with_its_doubts(region, old))
    return regions


def _with_its_doubts(region: Region, old: Region) -> Region:
    """What kept a piece from a verdict, such as a stain or glare, does so against any standard."""
    verdict, source = region.verdict, region.reading.source
    assert verdict
    in_doubt = (
        source == "camera" and old.doubts and old.verdict and old.verdict.outcome == "withheld"
    )
    unlevel = (
        old.levelness and region.standard and old.levelness.delta_e > region.standard.applied.limit
    )
    if (old.flawed or unlevel) and verdict.outcome != "fail":
        why = "it is stained or unlevel"
    elif in_doubt and not old.flawed:
        why = "its colour is in doubt"
    else:
        return region
    return region.changed(**{f"{source}_verdict": withheld(verdict, why).changed(advice=None)})
