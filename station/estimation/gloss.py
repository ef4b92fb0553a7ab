"""Taking the gloss out of a specular-included reference, since the camera does not see it."""

import numpy as np

from station.estimation.sensitivities import fit_sensitivities
from station.estimation.shading import fit_with_shading
from station.spectra.samples import Pairs
from station.spectra.types import Array

# A glossy surface mirrors about 4 %, so with the gloss counted no patch reads much below that.
_LEAST_WITH_GLOSS = 0.038
_BLACKEST = 0.003


def looks_specular_included(reflectance: Array) -> bool:
    """For the reference of a glossy chart that has a black patch."""
    return bool(reflectance.mean(axis=1).min() > _LEAST_WITH_GLOSS)


def without_gloss(pairs: Pairs) -> Array:
    camera = (
        fit_sensitivities(pairs) if pairs.positions is None else fit_with_shading(pairs)[1].camera
    )
    gloss = min(camera.gloss, pairs.reflectance.mean(axis=1).min() - _BLACKEST)
    matt: Array = np.maximum(pairs.reflectance - max(gloss, 0), 0)
    return matt
