"""Whether a reference is of the chart that was photographed.

Each channel of a camera is linear in reflectance. So the responses are fitted as smooth,
non-negative sensitivities times the reference, under smoothly uneven light and glare. What that
leaves over is scaled to about one unit for each unit of L*.
"""

import numpy as np

from station.charts.layout import Chart
from station.config.limits import FIXED
from station.errors import InputError
from station.spectra.colorimetry import lab
from station.spectra.types import WAVELENGTHS, Array
from station.text import first_few

_ROUNDS = 6


class ChangedChartError(InputError):
    """The reference is in the right order, but the chart's colours are not quite its colours."""


def check_fit(chart: Chart, reflectance: Array, responses: Array, positions: Array) -> None:
    """Refuse a reference that is transposed, shifted, misnamed or of another edition."""
    misfit = _misfit(reflectance, responses, positions)
    overall = np.sqrt(np.mean(misfit**2, axis=(1, 2)))
    in_hue = np.sqrt(misfit.var(axis=2).mean(axis=1))
    many = len(reflectance) >= FIXED.many_patches
    severity = np.maximum(overall / FIXED.wrong_patch, in_hue / FIXED.wrong_hue)
    wrong = np.flatnonzero(severity > max(1, severity.max() / 2))
    coloured = np.linalg.norm(lab(reflectance, observer=2)[:, 1:], axis=1) > 10
    opening = f"The reference does not fit the photographed {chart.title}"
    if np.median(overall) > FIXED.reference_order:
        raise InputError(f"{opening}: it is transposed, shifted or of another chart.")
    if len(wrong):
        whole = len(reflectance) == len(chart.patches)
        names = [chart.patches[row] if whole else f"sample {row + 1}" for row in wrong]
        raise ChangedChartError(
            f"{opening} at {first_few(names)}: look for swapped names, or for dirt or glare there."
        )
    noise = in_hue[~coloured].sum() / max(np.count_nonzero(~coloured), 1)
    limit = max(FIXED.other_edition, FIXED.over_greys * noise)
    if many and coloured.any() and in_hue[coloured].mean() > limit:
        raise ChangedChartError(
            f"{opening} closely enough: it is of another edition or copy, or the chart has faded; "
            "measure this very chart."
        )


def _misfit(reflectance: Array, responses: Array, positions: Array) -> Array:
    """(patches, lamps, 3)."""
    count = len(reflectance)
    many = count >= FIXED.many_patches
    x, y = ((positions - positions.mean(axis=0)) / np.maximum(np.ptp(positions, axis=0), 1e-9)).T
    places = np.column_stack([x, y, x * x, x * y, y * y] if many else [x, y])
    centres, step = np.linspace(400, 700, 21 if many else 11, retstep=True)
    bands = np.exp(-0.5 * ((WAVELENGTHS[:, None] - centres) / (0.6 * step)) ** 2)
    # Glare adds to the responses and gloss to the reference, so the offset takes either sign.
    offsets = np.column_stack([np.ones(count), places[:, : 2 * many]])
    design = np.hstack([reflectance @ (bands / bands.sum(axis=0)), offsets, -offsets])
    levels = 0.9 * responses / np.maximum(np.percentile(responses, 98, axis=0), 1e-12)
    lamps = np.split(levels, responses.shape[1] // 3, axis=1)
    return np.stack([_lamp_misfit(design, lamp, places, many) for lamp in lamps], axis=1)


def _lamp_misfit(design: Array, levels: Array, places: Array, tinted: bool) -> Array:
    from scipy.optimize import nnls

    # One gain for all channels; where there are patches enough, a slope of tint as well.
    terms = np.repeat(places[:, None], 3, axis=1)
    if tinted:
        tints = [
            np.multiply.outer(places[:, n], t) for n in (0, 1) for t in ([1, -1, 0], [0, -1, 1])
        ]
        terms = np.dstack([terms, *tints])
    trust = np.ones((len(levels), 1))
    for _ in range(_ROUNDS):
        # Of L*, levelled off in the darks, where glare rules.
        slope = 116 / 3 * (np.maximum(levels, 0) + 0.06) ** (-2 / 3)
        weights = slope * trust
        fitted = np.column_stack(
            [
                design @ nnls(design * weight[:, None], level * weight, maxiter=1000)[0]
                for level, weight in zip(levels.T, weights.T, strict=True)
            ]
        )
        misfit: Array = (levels - fitted) * slope
        # A few wrong patches must not bend the fit, or the blame would fall on others.
        size = np.sqrt(np.mean(misfit**2, axis=1, keepdims=True))
        trust = 1 / np.hypot(1, size / (3 * np.median(size) + 0.1))
        system = (terms * (fitted * weights)[..., None]).reshape(levels.size, -1)
        change = np.linalg.lstsq(system, ((levels - fitted) * weights).ravel())[0]
        levels = levels / np.exp(np.clip(terms @ change, -0.5, 0.5))
    return misfit
