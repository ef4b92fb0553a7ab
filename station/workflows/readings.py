"""From the regions of a capture to spectra with their uncertainty."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from station.estimation.estimator import Estimator
from station.imaging import checks
from station.imaging.box import Box
from station.imaging.means import block_means, region_means
from station.quality.reading import Reading
from station.spectra.metrics import delta_e
from station.spectra.samples import Samples
from station.spectra.types import Array
from station.workflows.capture import Capture
from station.workflows.profile import GENERAL, Profile, describe
from station.workflows.training import GAIN_NOISE

_BLOCKS = 4
# What is left after the tile and the flat field, as shares of a response.
_CHANNEL_NOISE, _LAMP_NOISE, _PLACE_NOISE = 0.0005, 0.001, 0.003
# Unlike the rest of a fabric's weave, blocks this far apart in ΔE are seen as two colours.
_UNEVEN = 1.5


@dataclass(frozen=True, eq=False)
class Seen:
    """A region's corrected responses, as a whole and in blocks."""

    responses: Array  # (3 × lamps,)
    blocks: Array  # (blocks, 3 × lamps)


def see(capture: Capture, box: Box) -> Seen:
    """Refuses a region that is clipped, uncorrected, or not the same under each lamp."""
    size = capture.main.size
    box.require_inside(size)
    blocks_a_side = min(_BLOCKS, max(1, min(box.width, box.height) // 24))
    points, whole, blocks = box.grid(blocks_a_side), [], []
    for lamp, frame in capture.frames.items():
        lighting = capture.lightings[lamp]
        lighting.require_covered(box.corners, f"Region {box}")
        means = region_means(frame, [box])
        checks.require_unclipped(
            means, [f"Region {box}"], lamp, "turn the sample out of any glare, or use a white tile"
        )
        gain = lighting.flat.at(points) * capture.whites[lamp]
        whole.append(means.rgb[0] / gain.mean(axis=0))
        blocks.append(block_means(frame, box, blocks_a_side) / gain)
    around = box.grown(max(2, size[0] / 3 / box.width), size)
    checks.require_still(capture.frames, around, "sample", pixels=max(3, box.width / 50))
    return Seen(np.concatenate(whole), np.hstack(blocks))


class Reader:
    """A profile's estimator for these lamps and this material."""

    def __init__(self, profile: Profile, lamps: Sequence[str], material: str | None) -> None:
        self.profile, self.lamps = profile, tuple(lamps)
        self.material = profile.material_name(material)
        # One lamp cannot show that a sample is of another material than the one assumed.
        self._of_material = self.material != GENERAL and (material is not None or len(lamps) > 1)
        self.estimator: Estimator = profile.estimator(self.lamps, self.material)

    def unevenness(self, seen: Seen) -> float:
        """The RMS ΔE between a region's blocks and its mean, where that shows; otherwise 0."""
        spread = self._spread(seen.blocks)
        return spread if spread > _UNEVEN else 0.0

    def read(self, placements: Array, unevenness: float = 0.0) -> Reading:
        """One reading from the responses of one or more placements, (n, 3 × lamps)."""
        responses = placements.mean(axis=0)
        sample = Samples(names=("",), lamps=self.lamps, responses=responses[None])
        estimate = self.estimator.predict(sample)
        count, details = len(placements), self.profile.details
        scatter = 1.65 * self._spread(placements) / np.sqrt(max(count - 1, 1))
        doubt = float(np.hypot(scatter, unevenness))
        bound = estimate.delta_e_90 if self._of_material else estimate.delta_e_90_other
        return Reading(
            reflectance=tuple(estimate.reflectance[0]),
            sigma=tuple(estimate.sigma[0]),
            delta_e_90=float(np.hypot(bound[0], doubt)),
            repeatability=max(self._noise(responses, count), doubt),
            geometry=details.reference.geometry,
            lamps=self.lamps,
            material=None if self.material == GENERAL else self.material,
            profile=self.profile.id,
            basis=self._basis,
            light=self._light,
            station=describe(self.profile.identity),
            unfamiliar=bool(estimate.unfamiliar[0]),
            fluorescent=bool(estimate.fluorescent[0]),
        )

    @cached_property
    def _basis(self) -> str:
        return self.profile.basis(self.material)

    @cached_property
    def _light(self) -> tuple[float, ...]:
        whites = np.log([self.profile.lighting(lamp).white for lamp in self.lamps])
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
        by_lamp = _LAMP_NOISE if self.profile.details.tile else GAIN_NOISE
        errors = (
            normal(0, _CHANNEL_NOISE, (draws, len(responses)))
            + normal(0, by_lamp, (draws, len(self.lamps))).repeat(3, axis=1)
            + normal(0, _PLACE_NOISE, (draws, 1))
        )
        # The other reading, the standard, may be of one placement only.
        noisy = responses * (1 + errors * np.sqrt(1 + 1 / placements))
        return float(np.quantile(self._apart(responses, noisy), 0.9))
