"""Fitting an estimator to photographed samples, and using it."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np

from station.estimation.alwlr import Alwlr, choose_k
from station.estimation.sensitivities import fit_sensitivities
from station.estimation.shading import Shading, fit_shading
from station.spectra.metrics import delta_e
from station.spectra.samples import Pairs, Samples
from station.spectra.types import Array, Mask


@dataclass(frozen=True, eq=False)
class Estimate:
    reflectance: Array
    sigma: Array
    delta_e_90: Array
    unfamiliar: Mask
    fluorescent: Mask


@dataclass(frozen=True, eq=False)
class Estimator:
    lamps: tuple[str, ...]
    model: Alwlr
    shading: Shading | None

    def reflectance(self, responses: Array) -> Array:
        return np.maximum(self.model.reflectance(responses), 0)

    def predict(self, samples: Samples) -> Estimate:
        responses = samples.under(self.lamps).responses
        if self.shading and samples.positions is not None:
            responses = responses / self.shading.gain(samples.positions)
        spectra = self.reflectance(responses)
        other = replace(self.model, k=1.0).reflectance(responses)
        none = np.zeros(len(samples), dtype=bool)
        return Estimate(spectra, np.abs(other - spectra), delta_e(other, spectra), none, none)

    def to_arrays(self) -> dict[str, Any]:
        arrays = {"lamps": np.array(self.lamps), "k": np.array(self.model.k)}
        arrays |= {"responses": self.model.responses, "spectra": self.model.spectra}
        return arrays | (vars(self.shading) if self.shading else {})

    @classmethod
    def from_arrays(cls, arrays: dict[str, Any]) -> Self:
        shading = Shading(arrays["bounds"], arrays["coefficients"]) if "bounds" in arrays else None
        model = Alwlr(arrays["responses"], arrays["spectra"], float(arrays["k"]))
        return cls(tuple(arrays["lamps"].tolist()), model, shading)


def fit(
    pairs: Pairs,
    *,
    method: Literal["default", "alwlr"] = "default",
    k: float | None = None,
    library: Array | None = None,
    gain_noise: float = 0.0,
) -> Estimator:
    shading = None
    if method == "default" and pairs.positions is not None:
        shading = fit_shading(pairs)
        pairs = replace(pairs, responses=pairs.responses / shading.gain(pairs.positions))
    model = Alwlr(pairs.responses, pairs.reflectance, k or choose_k(pairs))
    if library is not None:
        model = Alwlr(fit_sensitivities(pairs).responses(library), library, model.k)
    return Estimator(pairs.lamps, model, shading)
