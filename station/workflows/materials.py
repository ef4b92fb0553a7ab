"""Changing the active profile's materials, which makes its next version."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from profiles.store import Version
from station.acquisition.bench import Bench
from station.acquisition.requests import Place
from station.acquisition.sample import shoot_sample
from station.calibration.materials import with_material, without_material
from station.calibration.profile import Material, Profile
from station.errors import InputError
from station.imaging.box import Box
from station.spectra.formats.reading import read_set
from station.spectra.formats.scale import Scale
from station.spectra.samples import Pairs
from station.spectra.spectrum import Spectrum
from station.spectra.types import Array, Geometry
from station.workflows.calibrate import keep
from station.workflows.operator import Operator
from station.workflows.station import Station, operator_optional


def read_library(
    path: Path | str,
    scale: Scale | None = None,
    condition: str | None = None,
    extend: bool = False,
    notify: Callable[[str], None] = lambda note: None,
) -> Array:
    """A material's spectra from any spectral file, on the station's wavelengths."""
    spectra = read_set(
        path, scale=scale, condition=condition, extend=extend, mixed=True, notify=notify
    )
    return np.array([spectrum.on_grid() for spectrum in spectra])


@operator_optional
def add_material(
    station: Station,
    operator: Operator,
    name: str,
    library: Array | None = None,
    swatches: Sequence[Spectrum] = (),
) -> Version:
    """Make the next version of the active profile, tuned to a material as well."""
    with station.bench(operator) as bench:
        active = station.require_profile(bench.identity) if swatches else station.booth_profile()
        more = Material() if library is None else Material(library)
        if swatches:
            more = replace(more, swatches=_photograph_swatches(bench, active, swatches))
        return _retuned(station, active, with_material(operator.progress, active, name, more))


@operator_optional
def remove_material(station: Station, operator: Operator, name: str) -> Version:
    with station.bench(operator):
        active = station.booth_profile()
        return _retuned(station, active, without_material(active, name))


def _retuned(station: Station, parent: Profile, profile: Profile) -> Version:
    """It has seen no new chart, so it is as far from a person's acceptance as its parent was."""
    accepted = station.store.last_attended(parent.identity)
    return keep(station, profile, attended=accepted is not None and accepted.id == parent.id)


def _photograph_swatches(bench: Bench, profile: Profile, spectra: Sequence[Spectrum]) -> Pairs:
    if any(spectrum.geometry == Geometry.SCI for spectrum in spectra):
        raise InputError(
            "The swatches' spectra count their gloss (SCI), which the camera does not see: "
            "measure them with SCE or 45/0, or give them as a library."
        )
    lamps, responses = tuple(profile.summary.lamps), []
    for spectrum in spectra:
        text = f"Lay swatch {spectrum.name} in the middle of the cabinet."
        bench.ask(Place(spectrum.name, text=text))
        capture = shoot_sample(bench, profile, lamps)
        responses.append(capture.responses(Box.central(capture.main.size)).responses)
    return Pairs(
        names=tuple(spectrum.name for spectrum in spectra),
        lamps=lamps,
        responses=np.array(responses),
        reflectance=np.array([spectrum.on_grid() for spectrum in spectra]),
    )
