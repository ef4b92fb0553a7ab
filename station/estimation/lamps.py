"""Matching the lamps of a table of responses with those of the training table."""

from dataclasses import replace
from typing import TypeVar

from station.errors import InputError
from station.spectra.formats.responses import ONLY_LAMP
from station.spectra.samples import Pairs, Samples

S = TypeVar("S", bound=Samples)


def under_shared_lamps(pairs: Pairs, samples: Samples) -> tuple[Pairs, Samples]:
    """Both under the lamps that both have. Bare r,g,b columns match a single lamp of any name."""
    if _bare(pairs, samples):
        return pairs, replace(samples, lamps=pairs.lamps)
    lamps = tuple(map(pairs.lamp_named, samples.lamps))
    if unknown := [lamp for lamp in lamps if lamp not in pairs.lamps]:
        named = "no named lamp" if unknown == [ONLY_LAMP] else f"lamp {', '.join(unknown)}"
        if len(unknown) == len(lamps) or len(lamps) - len(unknown) < len(pairs.lamps):
            raise InputError(
                f"The responses are for {named}, and training is for {', '.join(pairs.lamps)}: "
                f"head their columns with those lamps, as in {pairs.lamps[0]}.r."
            )
    shared = [lamp for lamp in pairs.lamps if lamp in lamps]
    return pairs.under(shared), replace(samples, lamps=lamps).under(shared)


def under_lamps_of(pairs: Pairs, samples: S) -> S:
    """`samples` under just the lamps of `pairs`, all of which they must have."""
    lamps = tuple(map(pairs.lamp_named, samples.lamps))
    if _bare(pairs, samples):
        lamps = pairs.lamps
    return replace(samples, lamps=lamps).under(pairs.lamps)


def _bare(pairs: Pairs, samples: Samples) -> bool:
    both = pairs.lamps + samples.lamps
    return len(both) == 2 and ONLY_LAMP in both
