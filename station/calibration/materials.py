"""Tuning a profile to a material, by a library of its spectra or by swatches that were shot."""

from dataclasses import replace

import numpy as np

from station.calibration.profile import GENERAL, Material, OnProgress, Profile, lamp_subsets
from station.calibration.training import fit_like
from station.errors import InputError


def require_material_name(name: str) -> str:
    if name.strip().casefold() in ("", GENERAL):
        raise InputError(f"A material cannot be called '{name}': choose another name.")
    return name.strip()


def with_material(on_progress: OnProgress, profile: Profile, name: str, more: Material) -> Profile:
    """The next version of a profile. Spectra and swatches join those that the material has."""
    if profile.summary.method != "default":
        raise InputError("Only the default method can be tuned to a material: use that one.")
    name = require_material_name(name)
    name = next((old for old in profile.materials if old.casefold() == name.casefold()), name)
    material = profile.materials.get(name, Material()).joined(more)
    pairs, swatches = profile.pairs, None
    if material.swatches:
        pairs = pairs.joined(material.swatches)
        swatches = np.arange(len(pairs)) >= len(profile.pairs)
    estimators, subsets = dict(profile.estimators), list(lamp_subsets(pairs.lamps))
    for done, lamps in enumerate(subsets):
        on_progress(f"Tuning to {name}", done, len(subsets))
        tuned = fit_like(profile.summary, pairs.under(lamps), material.library, swatches)
        estimators[name, lamps] = tuned
    materials = {**profile.materials, name: material}
    return replace(profile, materials=materials, estimators=estimators, id="")


def without_material(profile: Profile, name: str) -> Profile:
    kept = dict(profile.materials)
    if kept.pop(profile.material_name(name), None) is None:
        raise InputError("The general estimator is the profile itself, and cannot be removed.")
    return replace(profile, materials=kept, id="")


def carried_over(old: Profile, new: Profile) -> tuple[dict[str, Material], list[str]]:
    """The last calibration's materials as a new one would see them, and notes on what was lost."""
    if old.materials and new.summary.method != "default":
        return {}, [f"Method {new.summary.method} has no materials, so this version has none."]
    materials, notes = dict(old.materials), []
    same_chart = old.summary.reference.serial == new.summary.reference.serial
    for name, material in old.materials.items():
        if (swatches := material.swatches) and same_chart and old.pairs.lamps == new.pairs.lamps:
            # The chart, seen in both calibrations, tells how the swatches would look now.
            mix = np.linalg.lstsq(old.pairs.responses, new.pairs.responses)[0]
            now_seen = replace(swatches, responses=swatches.responses @ mix)
            materials[name] = replace(material, swatches=now_seen)
        elif swatches:
            materials[name] = Material(np.vstack([material.library, swatches.reflectance]))
            notes.append(
                f"With other lamps or another chart, swatches of {name} serve as a library only."
            )
    return materials, notes
