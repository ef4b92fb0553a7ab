"""Estimators: fitting one to photographed samples, using it, and keeping it as plain arrays."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from station.errors import InputError
from station.estimation.alwlr import choose_k
from station.estimation.checks import require_numbers, require_trainable
from station.estimation.fluorescence import too_blue
from station.estimation.inversion import Inversion
from station.estimation.training import FittedModel, train_default, train_published
from station.estimation.uncertainty import (
    RMS_TO_90,
    Uncertainty,
    distance_uncertainty,
    joined,
    posterior_uncertainty,
)
from station.spectra.metrics import delta_e
from station.spectra.samples import Pairs, Samples
from station.spectra.types import Array, Mask

SCENE_NOISE = 0.0025  # for `fit`, where samples are photographed in the chart's place
_GLOSS_DOUBT = 0.005


@dataclass(frozen=True, eq=False, repr=False)
class Estimate:
    """The spectra of m samples, and how far each can be trusted."""

    reflectance: Array  # (m, 31)
    sigma: Array  # (m, 31): standard deviation at each wavelength
    delta_e_90: Array  # (m,): holds for 90 % of samples of the material trained on
    delta_e_90_other: Array  # (m,): the same where the material is another, or unknown
    unfamiliar: Mask
    fluorescent: Mask

    def __repr__(self) -> str:
        return f"<Estimate: {len(self.reflectance)} spectra>"


@dataclass(frozen=True, eq=False, repr=False)
class Estimator:
    """Turns responses under these lamps into spectra. `fit` makes one."""

    lamps: tuple[str, ...]
    model: FittedModel

    def __repr__(self) -> str:
        return f"<Estimator under {', '.join(self.lamps)}>"

    def reflectance(self, responses: Array) -> Array:
        """Spectra alone, from evenly lit responses. It is continuous in them."""
        inversion = self.model.inversion
        if inversion is None:
            return self.model.alwlr.reflectance(responses)
        return self._blend(inversion.reflectance(responses), responses)

    def predict(self, samples: Samples) -> Estimate:
        samples = samples.under(self.lamps)
        require_numbers(samples)
        alwlr, _, inversion, shading, error_scale = self.model
        responses = shading.evened(samples) if shading else samples.responses
        shifted = None
        if inversion is None:
            spectra, uncertainty = (
                alwlr.reflectance(responses),
                distance_uncertainty(alwlr, responses),
            )
            disagree = np.zeros(len(samples), dtype=bool)
        else:
            if shading and samples.positions is None:
                # Validation knew each sample's place, so what not knowing it costs is added below.
                inversion = inversion.with_gain_error(shading.variation)
                brighter = responses * np.exp(np.sqrt(shading.variation.diagonal()))
                shifted = self._blend(inversion.reflectance(brighter), brighter)
            spectra, uncertainty, disagree = _assess(inversion, responses)
            spectra = self._blend(spectra, responses)
        sigma, bound = (
            error_scale.sigma_scale * uncertainty.sigma,
            error_scale.bound_scale * uncertainty.colour,
        )
        if shifted is not None:
            sigma = np.hypot(sigma, shifted - spectra)
            bound = np.hypot(bound, RMS_TO_90 * delta_e(shifted, spectra))
        return Estimate(
            reflectance=spectra,
            sigma=sigma,
            delta_e_90=bound,
            delta_e_90_other=np.hypot(bound, uncertainty.foreign),
            unfamiliar=uncertainty.surprise > error_scale.surprise_limit,
            fluorescent=too_blue(spectra) | disagree,
        )

    def gloss_missing_from(self, library: Array) -> float:
        """The training spectra's gloss, if `library` is too dark to count it too; otherwise 0."""
        if self.model.inversion is None or not len(library):
            return 0.0
        gloss = self.model.inversion.camera.gloss
        return gloss if np.median(library, axis=1).min() < gloss - _GLOSS_DOUBT else 0.0

    def _blend(self, spectra: Array, responses: Array) -> Array:
        if share := self.model.alwlr_share:
            local = np.maximum(self.model.alwlr.reflectance(responses), 0)
            return spectra + share * (local - spectra)
        return spectra


def _assess(inversion: Inversion, responses: Array) -> tuple[Array, Uncertainty, Mask]:
    spectra, uncertainties, disagree = [], [], []
    for posterior in inversion.posteriors(responses):
        spectra.append(posterior.reflectance)
        uncertainties.append(posterior_uncertainty(posterior))
        disagree.append(posterior.lamps_disagree)
    return np.concatenate(spectra), joined(uncertainties), np.concatenate(disagree)


def fit(
    pairs: Pairs,
    *,
    method: Literal["default", "alwlr"] = "default",
    k: float | None = None,
    library: Array | None = None,
    swatches: Mask | None = None,
    gain_noise: float = 0.0,
    scene_noise: float = 0.0,
) -> Estimator:
    """Fit to `pairs`, correcting uneven light by default where they have positions.

    The material to be measured is that of the `library` spectra and of the rows of `pairs` marked
    in `swatches`; with neither, it is that of all the pairs. `gain_noise` is the relative standard
    deviation of each frame's gain, in training and afterwards. `scene_noise` is that of the flare
    and gain by which a scene of the library's material will differ from the chart's.
    """
    if library is not None and not len(library):
        library = None
    require_trainable(pairs, k, library)
    if method == "default":
        model = train_default(pairs, k, library, swatches, gain_noise, scene_noise)
        return Estimator(pairs.lamps, model)
    if library is not None:
        raise InputError("ALWLR as published takes no library: use the default method.")
    return Estimator(pairs.lamps, train_published(pairs, k or choose_k(pairs)))
