"""A profile in use: the light it was made in, what it was trained on, and its estimators."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from pydantic import AwareDatetime, BaseModel, Field

from profiles.store import Identity, Store, Version
from station.errors import FrameError, InputError
from station.estimation.estimator import Estimator
from station.imaging.box import Box
from station.imaging.flat import FlatField
from station.imaging.lighting import Lighting
from station.imaging.raw import Frame
from station.spectra.samples import Pairs
from station.spectra.types import WAVELENGTHS, Array, Geometry
from station.workflows.references import Reference, fingerprint
from station.workflows.settings import MAX_LAMPS

GENERAL = "general"  # the material of the chart alone
Method = Literal["default", "alwlr"]


class Optics(BaseModel, frozen=True):
    lens: str
    focal_length: float
    aperture: float
    iso: int
    frame_size: tuple[int, int]

    @classmethod
    def of(cls, frame: Frame) -> Self:
        return cls(
            lens=frame.lens,
            focal_length=frame.focal_length,
            aperture=frame.aperture,
            iso=frame.iso,
            frame_size=frame.size,
        )

    def require(self, frame: Frame, whose: str) -> None:
        found = Optics.of(frame)
        differences = [
            f"{'ISO' if name == 'iso' else name.replace('_', ' ')} {value or 'unknown'} "
            f"instead of {getattr(self, name) or 'unknown'}"
            for name, value in found
            if value != getattr(self, name)
        ]
        if differences:
            raise FrameError(
                f"The frame does not match {whose}, having {', '.join(differences)}: "
                "set the camera as it was, or calibrate again."
            )


class ReferenceDetails(BaseModel):
    serial: str
    geometry: Geometry
    condition: str
    instrument: str
    gloss_removed: bool
    fingerprint: str  # of its spectra as they were measured


class Figures(BaseModel):
    """On patches left out of the fit and its tuning. They say little of other materials."""

    rmse_percent: float
    delta_e: float
    delta_e_max: float


class Details(BaseModel):
    """The station's part of the manifest."""

    captured: AwareDatetime
    chart: str
    reference: ReferenceDetails
    optics: Optics
    lamps: list[str] = Field(min_length=1, max_length=MAX_LAMPS)
    shutters: dict[str, float]
    flat: Literal["board", "chart"]
    tile: Box | None
    method: Method
    k: float | None
    materials: list[str]
    validation: dict[str, Figures]  # by subset of lamps, all lamps first

    @property
    def figures(self) -> Figures:
        return self.validation["+".join(self.lamps)]


@dataclass(frozen=True, eq=False)
class Material:
    """Spectra that tune a profile: a library, and swatches that were photographed too."""

    library: Array = field(default_factory=lambda: np.empty((0, len(WAVELENGTHS))))
    swatches: Pairs | None = None

    def with_library(self, more: Array) -> "Material":
        """A spectrum given twice counts once."""
        both = np.vstack([self.library, more]).astype(np.float32)  # as they are stored
        return replace(self, library=np.unique(both, axis=0).astype(float))


def describe(identity: Identity) -> str:
    camera = f"{identity.camera_model} {identity.camera_serial}".strip()
    return f"camera {camera} in booth '{identity.booth}'"


def require_same_camera(first: Frame, frame: Frame, path: Path) -> None:
    if (frame.camera_model, frame.camera_serial) != (first.camera_model, first.camera_serial):
        raise InputError(f"{path} is from another camera than the first file: use one camera.")
    Optics.of(first).require(frame, "the first file")


def lamp_subsets(lamps: Sequence[str]) -> Iterator[tuple[str, ...]]:
    for count in range(len(lamps), 0, -1):
        yield from combinations(lamps, count)


@dataclass(frozen=True, eq=False)
class Profile:
    identity: Identity
    details: Details
    arrays: dict[str, Any]
    id: str = ""  # none until it is stored

    @classmethod
    def load(cls, store: Store, version: Version) -> Self:
        try:
            details = Details.model_validate(version.details)
            profile = cls(version.identity, details, store.arrays(version), version.id)
            profile._require_parts()
        except (LookupError, ValueError, TypeError):
            raise InputError(
                f"Profile {version.id} lacks parts that the station needs: calibrate again."
            ) from None
        return profile

    def _require_parts(self) -> None:
        """Hashes show that an imported profile is unchanged, not that it was ever whole."""
        lamps = self.details.lamps
        for lamp in lamps:
            self.lighting(lamp).flat.at(np.zeros((1, 2)))
        for material in (GENERAL, *self.materials):
            for subset in lamp_subsets(lamps):
                self.estimator(subset, material)
        if self.pairs.responses.shape != (len(self.pairs.reflectance), 3 * len(lamps)):
            raise ValueError

    def lamps(self, typed: Sequence[str]) -> tuple[str, ...]:
        """These lamps in the profile's spelling and order."""
        known = {lamp.casefold(): lamp for lamp in self.details.lamps}
        if unknown := [lamp for lamp in typed if lamp.casefold() not in known]:
            raise InputError(
                f"The profile has no lamp {', '.join(unknown)}: choose from "
                f"{', '.join(known.values())}, or calibrate with it."
            )
        wanted = {lamp.casefold() for lamp in typed}
        return tuple(lamp for folded, lamp in known.items() if folded in wanted)

    def material_name(self, typed: str | None) -> str:
        """With none named, the only material that the profile is tuned to, or else the general."""
        materials = self.details.materials
        if typed is None:
            return materials[0] if len(materials) == 1 else GENERAL
        known = {name.casefold(): name for name in (GENERAL, *materials)}
        if typed.casefold() not in known:
            raise InputError(
                f"The profile has no material '{typed}': choose from {', '.join(known.values())}, "
                "or add it with station materials add."
            )
        return known[typed.casefold()]

    def lighting(self, lamp: str) -> Lighting:
        index, details = self.details.lamps.index(lamp), self.details
        flat = FlatField(
            details.optics.frame_size,
            self.arrays["flat"][index].astype(float),
            self.arrays[f"outline.{index}"],
        )
        white, surround = self.arrays["white"][index], float(self.arrays["surround"][index])
        return Lighting(lamp, details.shutters[lamp], flat, white, details.tile, surround)

    @property
    def pairs(self) -> Pairs:
        """The chart's patches, evenly lit."""
        return self._pairs("")

    @property
    def reference(self) -> Reference:
        """The spectra that it was trained on, gloss already taken out."""
        pairs = self.pairs
        return Reference(
            **self.details.reference.model_dump(exclude={"gloss_removed", "fingerprint"}),
            chart=self.details.chart,
            patches=list(pairs.names),
            spectra=dict(zip(pairs.names, pairs.reflectance.tolist(), strict=True)),
        )

    @property
    def materials(self) -> dict[str, Material]:
        return {
            name: Material(
                self.arrays[f"material.{index}.library"].astype(float),
                self._pairs(f"material.{index}.")
                if f"material.{index}.names" in self.arrays
                else None,
            )
            for index, name in enumerate(self.details.materials, 1)
        }

    def basis(self, material: str) -> str:
        """Equal for two profiles whose systematic errors on this material are much the same."""
        details, tuned = self.details, self.materials.get(material, Material())
        how = details.reference.fingerprint, details.method, details.flat, not details.tile
        swatches = tuned.swatches.reflectance.tobytes() if tuned.swatches else b""
        return fingerprint(repr(how).encode() + tuned.library.tobytes() + swatches)

    def estimator(self, lamps: Sequence[str], material: str = GENERAL) -> Estimator:
        prefix = self._model_prefix(lamps, material)
        return Estimator.from_arrays(
            {
                name.removeprefix(prefix): array
                for name, array in self.arrays.items()
                if name.startswith(prefix)
            }
        )

    def _model_prefix(self, lamps: Sequence[str], material: str) -> str:
        number = [GENERAL, *self.details.materials].index(material)
        return f"model.{number}.{''.join(str(self.details.lamps.index(lamp)) for lamp in lamps)}."

    def _pairs(self, prefix: str) -> Pairs:
        return Pairs(
            names=tuple(self.arrays[f"{prefix}names"].tolist()),
            lamps=tuple(self.details.lamps),
            responses=self.arrays[f"{prefix}responses"],
            reflectance=self.arrays[f"{prefix}reflectance"],
        )

    def untuned(self) -> "Profile":
        """A copy without the materials, not yet stored."""
        tuned = re.compile(r"material\.|model\.[1-9]")
        arrays = {name: array for name, array in self.arrays.items() if not tuned.match(name)}
        return Profile(self.identity, self.details.model_copy(update={"materials": []}), arrays)

    # A profile is filled in through these, before it is stored.

    def put_lighting(self, lightings: Sequence[Lighting]) -> None:
        self.arrays["flat"] = np.array([each.flat.gain for each in lightings], np.float32)
        self.arrays["white"] = np.array([each.white for each in lightings])
        self.arrays["surround"] = np.array([each.surround for each in lightings])
        self.arrays.update({f"outline.{n}": each.flat.outline for n, each in enumerate(lightings)})

    def put_pairs(self, pairs: Pairs, prefix: str = "") -> None:
        self.arrays[f"{prefix}names"] = np.array(pairs.names)
        self.arrays[f"{prefix}responses"] = pairs.responses
        self.arrays[f"{prefix}reflectance"] = pairs.reflectance

    def put_material(self, name: str, material: Material) -> None:
        if name not in self.details.materials:
            self.details.materials.append(name)
        prefix = f"material.{self.details.materials.index(name) + 1}."
        self.arrays[f"{prefix}library"] = material.library.astype(np.float32)
        if material.swatches:
            self.put_pairs(material.swatches, prefix)

    def put_estimator(self, estimator: Estimator, material: str) -> None:
        prefix = self._model_prefix(estimator.lamps, material)
        for stale in [name for name in self.arrays if name.startswith(prefix)]:
            del self.arrays[stale]
        self.arrays.update({prefix + name: array for name, array in estimator.to_arrays().items()})
