"""From a region's responses to a spectrum with its uncertainty."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from station.calibration.profile import GENERAL, Profile
from station.calibration.training import GAIN_NOISE
from station.estimation.estimator import Estimator
from station.imaging.capture import RegionResponses
from station.records.reading import Reading
from station.spectra.metrics import delta_e
from station.spectra.samples import Samples
from station.spectra.types import Array

# What is left after the tile and the flat field, as shares of a response.
_CHANNEL_NOISE, _LAMP_NOISE, _PLACE_NOISE = 0.0005, 0.001, 0.003


class Reader:
    """A profile's estimator for these lamps and this material."""

    def __init__(self, profile: Profile, lamps: Sequence[str], material: str | None) -> None:
        self.profile, self.lamps = profile, tuple(lamps)
        self.material = profile.material_name(material)
        # One lamp cannot show that a sample is of another material than the one assumed.
        self._of_material = self.material != GENERAL and (material is not None or len(lamps) > 1)
        self.estimator: Estimator = profile.estimator(self.lamps, self.material)

    def unevenness(self, region: RegionResponses) -> float:
        """The RMS ΔE between a region's blocks and its mean."""
        return self._spread(region.blocks)

    def read(self, placements: Array, unevenness: float = 0.0) -> Reading:
        """One reading from the responses of one or more placements, (n, 3 × lamps)."""
        responses = placements.mean(axis=0)
        sample = Samples(names=("",), lamps=self.lamps, responses=responses[None])
        estimate = self.estimator.predict(sample)
        count, summary = len(placements), self.profile.summary
        scatter = 1.65 * self._spread(placements) / np.sqrt(max(count - 1, 1))
        variation = float(np.hypot(scatter, unevenness))
        bound = estimate.delta_e_90 if self._of_material else estimate.delta_e_90_other
        return Reading(
            reflectance=tuple(estimate.reflectance[0]),
            sigma=tuple(estimate.sigma[0]),
            delta_e_90=float(np.hypot(bound[0], variation)),
            repeatability=max(self._noise(responses, count), variation),
            geometry=summary.reference.geometry,
            lamps=self.lamps,
            material=None if self.material == GENERAL else self.material,
            profile=self.profile.id,
            basis=self._basis,
            light=self._light,
            identity=self.profile.identity,
            responses=placements.tolist(),
            unfamiliar=bool(estimate.unfamiliar[0]),
            fluorescent=bool(estimate.fluorescent[0]),
        )

    @cached_property
    def _basis(self) -> str:
        return self.profile.basis(self.material)

    @cached_property
    def _light(self) -> tuple[float, ...]:
        whites = np.log([self.profile.lightings[lamp].white for lamp in self.lamps])
        return tuple((whites[:, [0, 2]] - whites[:, [1]]).round(3).ravel())

    def _apart(self, centre: Array, others: Array) -> Array:
        """The ΔE of each of these responses from the centre's."""
        spectra = self.estimator.reflectance(np.vstack([centre, others]))
        return delta_e(spectra[1:], spectra[0])

    def _spread(self, responses: Array) -> float:
        return float(np.sqrt(np.mean(self._apart(responses.mean(axis=0), responses) ** 2)))

    def _noise(self, responses: Array, placements: int) -> float:
        """The 90 % bound on the ΔE between two readings, by passing their noise through the fit."""
        normal, draws = np.random.default_rng(0).normal, 64
        by_lamp = _LAMP_NOISE if self.profile.summary.tile else GAIN_NOISE
        errors = (
            normal(0, _CHANNEL_NOISE, (draws, len(responses)))
            + normal(0, by_lamp, (draws, len(self.lamps))).repeat(3, axis=1)
            + normal(0, _PLACE_NOISE, (draws, 1))
        )
        # The other reading, the standard, may be of one placement only.
        noisy = responses * (1 + errors * np.sqrt(1 + 1 / placements))
        return float(np.quantile(self._apart(responses, noisy), 0.9))
