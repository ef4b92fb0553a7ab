"""Moving spectra to the wavelengths that a format can hold, by linear interpolation."""

from dataclasses import replace

import numpy as np

from station.spectra.spectrum import Spectrum
from station.spectra.types import Array

_USUAL_STEPS = (1, 2, 5, 10, 20)


def resample(wavelengths: Array, rows: Array, target: Array) -> Array:
    """Many spectra at once. Beyond their range, the end values hold."""
    place = np.interp(target, wavelengths, np.arange(len(wavelengths)))
    below = np.minimum(place.astype(int), len(wavelengths) - 2)
    share = place - below
    resampled: Array = rows[:, below] * (1 - share) + rows[:, below + 1] * share
    return resampled


def evenly_spaced(spectrum: Spectrum, *, usual_step: bool = False) -> Spectrum:
    """At equal steps; with `usual_step`, at whole wavelengths and a step that QTX and CxF take."""
    nm = spectrum.wavelengths
    gaps = nm[1:] - nm[:-1]
    allowed = not usual_step or (gaps[0] in _USUAL_STEPS and nm[0] % 1 == 0)
    if allowed and gaps.max() - gaps.min() < 0.01:
        return spectrum
    step = 1 if gaps.min() < 3 else 5
    even = step * np.arange(np.ceil(nm[0] / step), np.floor(nm[-1] / step) + 1)
    return replace(spectrum, wavelengths=even, values=np.interp(even, nm, spectrum.values))
