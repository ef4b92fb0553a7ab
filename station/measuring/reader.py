"""From a region's responses to a spectrum with its uncertainty."""

from collections.abc import Sequence
from math import hypot
from weakref import WeakKeyDictionary

import numpy as np

from station.calibration.profile import GENERAL, Profile
from station.estimation.difference import Repeatability
from station.estimation.estimator import Estimate, Estimator
from station.estimation.uncertainty import RMS_TO_90
from station.records.reading import Reading
from station.spectra.metrics import delta_e
from station.spectra.samples import Samples
from station.spectra.types import Array, Geometry

_TAUGHT = WeakKeyDictionary[Profile, dict[tuple[object, ...], Estimator]]()


def _estimator(
    profile: Profile, lamps: tuple[str, ...], material: str, geometry: Geometry
) -> Estimator:
    """Kept while the profile is, since hundreds of pairs take longer than a verdict to fit."""
    kept, key = _TAUGHT.setdefault(profile, {}), (lamps, material, geometry)
    if key not in kept:
        kept[key] = profile.estimator(lamps, material, geometry)
    return kept[key]


class Reader:
    """A profile's estimator for these lamps and this material, in one geometry."""

    def __init__(
        self,
        profile: Profile,
        lamps: Sequence[str],
        material: str | None,
        geometry: Geometry | None = None,
    ) -> None:
        self.profile, self.lamps = profile, tuple(lamps)
        self.material = profile.material_name(material)
        trained = profile.summary.reference.geometry
        self.geometry = geometry or profile.material(self.material).usual_geometry(trained)
        # One lamp cannot show that a sample is of another material than the one assumed.
        self._of_material = self.material != GENERAL and (material is not None or len(lamps) > 1)
        self.estimator = _estimator(profile, self.lamps, self.material, self.geometry)

    def spread(self, responses: Array) -> float:
        """The RMS ΔE between these responses, such as a region's blocks, and their mean."""
        spectra = self.estimator.reflectance(np.vstack([responses.mean(axis=0), responses]))
        return float(np.sqrt(np.mean(delta_e(spectra[1:], spectra[0]) ** 2)))

    def estimate(self, responses: Array) -> Estimate:
        """For each row."""
        names = ("",) * len(responses)
        return self.estimator.predict(Samples(names=names, lamps=self.lamps, responses=responses))

    def read(self, placements: Array, unevenness: float = 0, light_error: float = 0) -> Reading:
        """One reading from the responses of one or more placements, (n, 3 × lamps)."""
        return self.read_all([placements], unevenness, light_error)[0]

    def read_all(
        self, samples: Sequence[Array], unevenness: float = 0, light_error: float = 0
    ) -> list[Reading]:
        """As `read`, for many samples at once."""
        means = np.array([placements.mean(axis=0) for placements in samples])
        estimate, lit = self.estimate(means), np.zeros(len(means))
        if light_error:
            brighter = self.estimator.reflectance(means * (1 + light_error))
            lit = delta_e(brighter, estimate.reflectance)
        bounds = estimate.delta_e_90 if self._of_material else estimate.delta_e_90_other
        once, readings = Repeatability().delta_e(estimate.reflectance), []
        for row, placements in enumerate(samples):
            count = len(placements)
            scatter = self.spread(placements) / np.sqrt(count - 1) if count > 1 else 0
            reading = Reading(
                reflectance=estimate.reflectance[row].tolist(),
                sigma=estimate.sigma[row].tolist(),
                delta_e_90=hypot(bounds[row], unevenness, RMS_TO_90 * hypot(scatter, lit[row])),
                repeatability=RMS_TO_90 * max(once[row] / np.sqrt(count), np.sqrt(2) * scatter),
                geometry=self.geometry,
                placements=count,
                unfamiliar=bool(estimate.unfamiliar[row]),
                fluorescent=bool(estimate.fluorescent[row]),
                identity=self.profile.identity,
                profile=self.profile.id,
                lamps=self.lamps,
                material=None if self.material == GENERAL else self.material,
                responses=placements.tolist(),
                light_error=light_error,
            )
            readings.append(reading)
        return readings
