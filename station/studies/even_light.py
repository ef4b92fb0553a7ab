"""Taking uneven light out of an experiment, using its training samples alone."""

from dataclasses import dataclass, replace
from typing import Self, TypeVar

from station.estimation.shading import Shading, fit_shading
from station.estimation.validation import Predicted, Predictor
from station.spectra.samples import Pairs, Samples
from station.studies.methods import Fit

S = TypeVar("S", bound=Samples)


def shading_of(pairs: Pairs) -> Shading | None:
    return None if pairs.positions is None else fit_shading(pairs)


def evened(samples: S, shading: Shading | None) -> S:
    """The samples as if each lay in the middle of the chart."""
    if shading is None or samples.positions is None:
        return samples
    responses = samples.responses / shading.gain(samples.positions)
    return replace(samples, responses=responses, positions=None)


@dataclass(frozen=True, eq=False)
class EvenlyLit:
    """Any method, with a flat field fitted from the chart."""

    shading: Shading | None
    model: Predictor

    @classmethod
    def fit(cls, method: Fit, pairs: Pairs) -> Self:
        shading = shading_of(pairs)
        return cls(shading, method(evened(pairs, shading)))

    def predict(self, samples: Samples) -> Predicted:
        return self.model.predict(evened(samples, self.shading))
