"""Tuning a profile to a material, by a library of its spectra or by photographing swatches."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from station.errors import InputError
from station.imaging.box import Box
from station.spectra.formats import Scale, read_set
from station.spectra.samples import Pairs
from station.spectra.spectrum import Spectrum
from station.spectra.types import Array, Geometry
from station.workflows.bench import Bench
from station.workflows.capture import shoot_sample
from station.workflows.operator import Operator, Place
from station.workflows.profile import GENERAL, Material, Profile
from station.workflows.readings import see
from station.workflows.training import tune


def read_library(
    path: Path,
    scale: Scale | None = None,
    condition: str | None = None,
    extend: bool = False,
    notify: Callable[[str], None] = lambda note: None,
) -> Array:
    spectra = read_set(
        path, scale=scale, condition=condition, extend=extend, mixed=True, notify=notify
    )
    return np.array([spectrum.on_grid() for spectrum in spectra])


def require_material_name(name: str) -> str:
    if name.strip().casefold() in ("", GENERAL):
        raise InputError(f"A material cannot be called '{name}': choose another name.")
    return name.strip()


def with_material(
    operator: Operator, active: Profile, name: str, library: Array | None, swatches: Pairs | None
) -> Profile:
    """The next version of a profile. Spectra and swatches join those that the material has."""
    name = require_material_name(name)
    name = next(
        (old for old in active.details.materials if old.casefold() == name.casefold()), name
    )
    material = active.materials.get(name, Material())
    if library is not None:
        material = material.with_library(library)
    if swatches:
        earlier = material.swatches
        material = replace(material, swatches=earlier.joined(swatches) if earlier else swatches)
    profile = Profile(active.identity, active.details.model_copy(deep=True), dict(active.arrays))
    tune(operator, profile, name, material)
    return profile


def without_material(operator: Operator, active: Profile, name: str) -> Profile:
    kept = active.materials
    if kept.pop(active.material_name(name), None) is None:
        raise InputError("The general estimator is the profile itself, and cannot be removed.")
    profile = active.untuned()
    for other, material in kept.items():
        tune(operator, profile, other, material)
    return profile


def photograph_swatches(bench: Bench, profile: Profile, spectra: Sequence[Spectrum]) -> Pairs:
    if any(spectrum.geometry == Geometry.SCI for spectrum in spectra):
        raise InputError(
            "The swatches' spectra count their gloss (SCI), which the camera does not see: "
            "measure them with SCE or 45/0, or give them as a library."
        )
    lamps, responses = tuple(profile.details.lamps), []
    for spectrum in spectra:
        text = f"Lay swatch {spectrum.name} in the middle of the cabinet."
        bench.ask(Place(spectrum.name, text=text))
        capture = shoot_sample(bench, profile, lamps)
        responses.append(see(capture, Box.central(capture.main.size)).responses)
    return Pairs(
        names=tuple(spectrum.name for spectrum in spectra),
        lamps=lamps,
        responses=np.array(responses),
        reflectance=np.array([spectrum.on_grid() for spectrum in spectra]),
    )


def carried_over(operator: Operator, old: Profile, new: Profile) -> list[str]:
    """Tune a new calibration to the materials of the last. Returns notes on what was lost."""
    if old.details.materials and new.details.method != "default":
        return [f"Method {new.details.method} has no materials, so this version has none."]
    notes, given = [], {name.casefold(): name for name in new.details.materials}
    same_chart = old.details.reference.serial == new.details.reference.serial
    for name, material in old.materials.items():
        if name.casefold() in given:
            name = given[name.casefold()]
            material = material.with_library(new.materials[name].library)
        if (swatches := material.swatches) and same_chart and old.pairs.lamps == new.pairs.lamps:
            # The chart, seen in both calibrations, tells how the swatches would look now.
            mix = np.linalg.lstsq(old.pairs.responses, new.pairs.responses)[0]
            material = replace(
                material, swatches=replace(swatches, responses=swatches.responses @ mix)
            )
        elif swatches:
            material = Material(np.vstack([material.library, swatches.reflectance]))
            notes.append(
                f"With other lamps or another chart, swatches of {name} serve as a library only."
            )
        tune(operator, new, name, material)
    return notes
