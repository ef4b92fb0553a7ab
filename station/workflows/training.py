"""From a photographed chart and its reference to a fitted, validated profile."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial

import numpy as np

from profiles.store import Identity
from station.charts.layout import Chart, homography, project
from station.charts.patches import require_no_glare
from station.charts.reference_fit import ChangedChartError, check_fit
from station.errors import FrameError, InputError
from station.estimation.estimator import SCENE_NOISE, Estimator, fit
from station.estimation.gloss import looks_specular_included, without_gloss
from station.estimation.shading import Shading, fit_shading
from station.estimation.validation import folds, splits
from station.imaging import flat
from station.imaging.box import Box
from station.imaging.flat import FlatField
from station.imaging.lighting import Lighting
from station.imaging.tile import find_tile, require_tile
from station.spectra.metrics import delta_e, rmse_percent
from station.spectra.samples import Pairs
from station.spectra.types import Array, Geometry, Mask
from station.workflows.chart_shots import ChartFrame, ChartShots
from station.workflows.operator import Operator, Progress
from station.workflows.profile import (
    GENERAL,
    Details,
    Figures,
    Material,
    Method,
    Optics,
    Profile,
    ReferenceDetails,
    lamp_subsets,
)
from station.workflows.references import Reference
from station.workflows.settings import Tile

# Of shutter, iris and lamp together, from frame to frame, where no tile takes it out.
GAIN_NOISE = 0.02
FOLDS = 5


@dataclass(frozen=True)
class Recipe:
    """What a calibration is made from, besides its frames."""

    chart: Chart
    reference: Reference
    tile: Tile = "auto"
    flats: Mapping[str, FlatField] = field(default_factory=dict)  # none: from the chart itself
    materials: Mapping[str, Material] = field(default_factory=dict)
    method: Method = "default"
    k: float | None = None
    had_tile: bool = False
    described: ReferenceDetails | None = None  # where the reference is an earlier profile's


def fit_like(
    details: Details, pairs: Pairs, library: Array | None = None, swatches: Mask | None = None
) -> Estimator:
    gain_noise = 0.0 if details.tile else GAIN_NOISE
    return fit(
        pairs,
        method=details.method,
        k=details.k,
        library=library,
        swatches=swatches,
        gain_noise=gain_noise,
        scene_noise=SCENE_NOISE,
    )


def train(
    operator: Operator, identity: Identity, recipe: Recipe, shots: ChartShots
) -> tuple[Profile, Array]:
    """The profile, and each patch's spectrum as estimated without it, under all lamps."""
    chart, reference = recipe.chart, recipe.reference
    tile = _tile(recipe, shots.main)
    lightings = [
        Lighting.of(
            lamp, shot.frame, recipe.flats.get(lamp) or flat.even(shot.frame.size), tile, shot.white
        )
        for lamp, shot in shots.training.items()
    ]
    pairs, fresh = (
        Pairs(
            names=chart.patches,
            lamps=shots.lamps,
            responses=np.hstack([frames[each.lamp].responses(each) for each in lightings]),
            reflectance=reference.reflectance,
            positions=None if recipe.flats else chart.cells,
        )
        for frames in (shots.training, shots.fresh)
    )
    glossy = chart.glossy and (
        reference.geometry == Geometry.SCI
        or (reference.geometry == Geometry.UNKNOWN and looks_specular_included(pairs.reflectance))
    )
    if glossy:
        pairs = replace(pairs, reflectance=without_gloss(pairs))
    _require_fit(chart, pairs)

    details = Details(
        captured=datetime.now(UTC),
        chart=chart.name,
        reference=recipe.described
        or ReferenceDetails(
            serial=reference.serial,
            geometry=Geometry.SCE if glossy else reference.geometry,
            condition=reference.condition,
            instrument=reference.instrument,
            gloss_removed=glossy,
            fingerprint=reference.fingerprint,
        ),
        optics=Optics.of(shots.main.frame),
        lamps=list(shots.lamps),
        shutters={each.lamp: each.shutter for each in lightings},
        flat="board" if recipe.flats else "chart",
        tile=tile,
        method=recipe.method,
        k=recipe.k,
        materials=[],
        validation={},
    )
    left_out = _validate(operator, details, pairs, fresh)
    if not recipe.flats:
        shading = fit_shading(pairs)
        pairs = _evened(pairs, shading)
        lightings = [
            replace(each, flat=_shading_as_flat(shading, index, chart, shots.training[each.lamp]))
            for index, each in enumerate(lightings)
        ]

    profile = Profile(identity, details, {})
    profile.put_lighting(lightings)
    profile.put_pairs(pairs)
    for subset in lamp_subsets(details.lamps):
        profile.put_estimator(fit_like(details, pairs.under(subset)), GENERAL)
    for name, material in recipe.materials.items():
        tune(operator, profile, name, material)
    return profile, left_out


def tune(operator: Operator, profile: Profile, name: str, material: Material) -> None:
    """Give a profile that is not yet stored its estimators for a material."""
    if profile.details.method != "default":
        raise InputError("Only the default method can be tuned to a material: leave out --method.")
    profile.put_material(name, material)
    pairs, swatches = profile.pairs, None
    library = material.library if len(material.library) else None
    if material.swatches:
        pairs = pairs.joined(material.swatches)
        swatches = np.arange(len(pairs)) >= len(profile.pairs)
    subsets = list(lamp_subsets(pairs.lamps))
    for done, subset in enumerate(subsets):
        operator.checkpoint()
        operator.report(Progress(f"Tuning to {name}", done, len(subsets)))
        estimator = fit_like(profile.details, pairs.under(subset), library, swatches)
        profile.put_estimator(estimator, name)


def _tile(recipe: Recipe, shot: ChartFrame) -> Box | None:
    if recipe.tile == "none":
        return None
    chart = recipe.chart
    border = chart.corner_cells + np.sign(chart.corner_cells - 0.5)
    outline = project(homography(chart.corner_cells, shot.corners), border)
    if recipe.tile != "auto":
        require_tile(shot.frame, recipe.tile, shot.white, outline)
        return recipe.tile
    tile = find_tile(shot.frame, shot.white, outline)
    if tile is None and recipe.had_tile:
        raise FrameError(
            "The last calibration had a white tile, and now none is in view: uncover it, "
            "or say where it is with --tile X,Y,W,H, or do without with --tile none."
        )
    return tile


def _require_fit(chart: Chart, pairs: Pairs) -> None:
    """A grid or reference out of order looks like glare too, so that is ruled out first."""
    try:
        check_fit(chart, pairs.reflectance, pairs.responses, chart.cells)
    except ChangedChartError:
        require_no_glare(chart, pairs)
        raise
    except InputError as error:
        raise InputError(
            f"{error} If you placed the corners, they are the centres of patches "
            f"{', '.join(chart.patches[each] for each in chart.corner_patches)}, in that order."
        ) from None
    require_no_glare(chart, pairs)


def _evened(pairs: Pairs, shading: Shading) -> Pairs:
    assert pairs.positions is not None
    return replace(pairs, responses=pairs.responses / shading.gain(pairs.positions), positions=None)


def _validate(operator: Operator, details: Details, pairs: Pairs, fresh: Pairs) -> Array:
    """Fill in the figures. Shading and tuning are done anew without each fold."""
    subsets = list(lamp_subsets(pairs.lamps))
    estimates = np.empty((len(subsets), *pairs.reflectance.shape))
    # A small chart cannot spare a fifth of its patches.
    parts = list(splits(folds(pairs, FOLDS if len(pairs) > 60 else 12)))
    for done, (kept, left_out) in enumerate(parts):
        operator.report(Progress("Fitting and validating", done, len(parts)))
        training, tested = pairs.take(kept), fresh.take(left_out)
        if training.positions is not None:
            training, tested = map(
                partial(_evened, shading=fit_shading(training)), (training, tested)
            )
        for index, subset in enumerate(subsets):
            operator.checkpoint()
            estimator = fit_like(details, training.under(subset))
            estimates[index, left_out] = estimator.reflectance(tested.under(subset).responses)
    for subset, spectra in zip(subsets, estimates, strict=True):
        errors = delta_e(spectra, pairs.reflectance)
        details.validation["+".join(subset)] = Figures(
            rmse_percent=round(rmse_percent(spectra, pairs.reflectance).mean(), 3),
            delta_e=round(errors.mean(), 3),
            delta_e_max=round(errors.max(), 3),
        )
    under_all: Array = estimates[0]
    return under_all


def _shading_as_flat(shading: Shading, lamp: int, chart: Chart, shot: ChartFrame) -> FlatField:
    """Shading is fitted in the chart's own columns and rows; this lays it over the frame."""
    left, top, right, bottom = shading.area
    to_frame = homography(chart.corner_cells, shot.corners)
    reach = np.array([[left - 1, top - 1], [right + 1, bottom + 1]])

    def gain(points: Array) -> Array:
        cells = np.clip(project(homography(shot.corners, chart.corner_cells), points), *reach)
        return shading.gain(cells)[:, 3 * lamp : 3 * lamp + 3]

    across = gain(shot.centres)
    if across.max() > 2.5 * across.min():
        raise FrameError(
            f"The light varies {across.max() / across.min():.1f}-fold across the chart, too much "
            "to correct from the chart alone: light it more evenly, or use a flat board."
        )
    area = np.array([[left, top], [right, top], [right, bottom], [left, bottom]])
    return flat.from_function(shot.frame.size, gain, project(to_frame, area))
