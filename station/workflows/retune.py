"""Changing the active profile's materials, which makes its next version."""

from collections.abc import Sequence

from profiles.store import Version
from station.spectra.spectrum import Spectrum
from station.spectra.types import Array
from station.workflows.bench import open_bench
from station.workflows.calibrate import keep
from station.workflows.materials import (
    photograph_swatches,
    with_material,
    without_material,
)
from station.workflows.operator import Operator
from station.workflows.profile import Profile
from station.workflows.station import Station


def add_material(
    station: Station,
    operator: Operator,
    name: str,
    library: Array | None,
    swatches: Sequence[Spectrum] = (),
) -> Version:
    """Make the next version of the active profile, tuned to a material as well."""
    with open_bench(station, operator) as bench:
        active = station.require_profile(bench.identity) if swatches else station.booth_profile()
        pairs = photograph_swatches(bench, active, swatches) if swatches else None
        return _retuned(station, active, with_material(operator, active, name, library, pairs))


def remove_material(station: Station, operator: Operator, name: str) -> Version:
    with open_bench(station, operator):
        active = station.booth_profile()
        return _retuned(station, active, without_material(operator, active, name))


def _retuned(station: Station, parent: Profile, profile: Profile) -> Version:
    """It has seen no new chart, so it is as far from a person's acceptance as its parent was."""
    accepted = station.store.last_attended(parent.identity)
    return keep(station, profile, attended=accepted is not None and accepted.id == parent.id)
