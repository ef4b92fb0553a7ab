"""What is known of one material: a library of its spectra, and pairs seen by both devices."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from station.estimation.disagreement import counts_gloss_differently
from station.records.reading import Reading
from station.spectra.samples import Pairs
from station.spectra.types import WAVELENGTHS, Array, Geometry


@dataclass(frozen=True, eq=False)
class Material:
    """A library gives the shape of an estimate, and only pairs give its colour.

    A swatch read in two geometries is two pairs. Responses are NaN under lamps it was not shot in.
    """

    library: Array = field(default_factory=lambda: np.empty((0, len(WAVELENGTHS))))
    swatches: Pairs | None = None
    geometries: tuple[Geometry, ...] = ()  # of each swatch's spectrum

    @classmethod
    def of_sample(
        cls, name: str, lamps: Sequence[str], camera: Reading, measured: Sequence[Reading]
    ) -> Self:
        """One sample's pairs, for a profile with these lamps."""
        seen = dict(
            zip(camera.lamps, np.mean(camera.responses, axis=0).reshape(-1, 3), strict=True)
        )
        responses = np.concatenate([seen.get(lamp, np.full(3, np.nan)) for lamp in lamps])
        pairs = Pairs(
            names=(name,) * len(measured),
            lamps=tuple(lamps),
            responses=np.tile(responses, (len(measured), 1)),
            reflectance=np.array([each.values for each in measured]),
        )
        return cls(swatches=pairs, geometries=tuple(each.geometry for each in measured))

    @property
    def samples(self) -> int:
        """How many were seen by both devices."""
        seen = self.swatches.responses if self.swatches else np.empty((0, 1))
        return len(np.unique(np.nan_to_num(seen), axis=0))

    def joined(self, more: "Material") -> "Material":
        """A spectrum given twice counts once."""
        both = np.vstack([self.library, more.library]).astype(np.float32)  # as they are stored
        swatches = self.swatches or more.swatches
        if self.swatches and more.swatches:
            swatches = self.swatches.joined(more.swatches)
        library = np.unique(both, axis=0).astype(float)
        return Material(library, swatches, self.geometries + more.geometries)

    def pairs(self, lamps: Sequence[str], geometry: Geometry) -> Pairs | None:
        """Those shot under all these lamps, whose spectra count gloss as this geometry does."""
        if not self.swatches:
            return None
        pairs = self.swatches.under(lamps)
        alike = [not counts_gloss_differently(each, geometry) for each in self.geometries]
        rows = np.flatnonzero(np.isfinite(pairs.responses).all(axis=1) & np.array(alike))
        return pairs.take(rows) if len(rows) else None

    def usual_geometry(self, trained: Geometry) -> Geometry:
        """The chart's, unless the material was taught only in another."""
        if all(counts_gloss_differently(trained, each) for each in self.geometries):
            return next(iter(self.geometries), trained)
        return trained

    def spectra(self, trained: Geometry) -> Array:
        """All that tell the shape of its spectra."""
        pairs = self.pairs((), self.usual_geometry(trained))
        return np.vstack([self.library, pairs.reflectance]) if pairs else self.library
