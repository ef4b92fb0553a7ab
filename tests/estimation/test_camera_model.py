from dataclasses import replace

import numpy as np
import pytest

from station.errors import InputError
from station.estimation.estimator import fit
from station.estimation.gloss import looks_specular_included, without_gloss
from station.estimation.sensitivities import fit_sensitivities
from station.estimation.shading import fit_shading
from station.estimation.validation import cross_validate
from station.spectra.metrics import delta_e


@pytest.mark.parametrize(("patches", "error"), [(96, 0.003), (24, 0.006)])
def test_sensitivities_predict_another_material(booth, patches, error):
    camera = fit_sensitivities(booth.shoot(booth.paints(patches)))
    cloth = booth.shoot(booth.dyes(100), noise=0)
    assert np.abs(camera.responses(cloth.reflectance) - cloth.responses).mean() < error


def test_swapped_patches_do_not_bend_the_sensitivities(booth):
    pairs, cloth = booth.shoot(booth.paints(96)), booth.shoot(booth.dyes(100), noise=0)
    pairs.responses[[3, 40]] = pairs.responses[[40, 3]]
    predicted = fit_sensitivities(pairs).responses(cloth.reflectance)
    assert np.abs(predicted - cloth.responses).mean() < 0.004


@pytest.mark.parametrize("size", [(12, 8), (6, 4)])
@pytest.mark.parametrize("tilt", [0, 0.15])
def test_shading_is_what_lit_the_chart(booth, size, tilt):
    pairs = booth.chart(*size, tilt)
    light = pairs.responses / booth.shoot(pairs.reflectance, noise=0).responses
    assert np.abs(fit_shading(pairs).gain(pairs.positions) / light - 1).mean() < 0.005


def test_a_hot_spot_is_followed_and_does_not_run_wild_beyond_the_chart(booth):
    even = booth.chart(14, 10)
    light = 1 + 0.3 * np.exp(-((even.positions - [8, 3]) ** 2).sum(axis=1, keepdims=True) / 16)
    shading = fit_shading(replace(even, responses=even.responses * light))
    assert np.log(shading.gain(even.positions) / light).std() < 0.01
    assert np.abs(np.log(shading.gain(shading.corners))).max() < 0.4


def test_positions_may_be_in_any_unit(booth):
    pairs = booth.chart(tilt=0.15)
    pixels = replace(pairs, positions=900 + 250 * pairs.positions)
    gains = (fit_shading(each).gain(each.positions) for each in (pairs, pixels))
    np.testing.assert_allclose(*gains, atol=1e-6)


@pytest.mark.parametrize("size", [(12, 8), (6, 4)])
def test_an_edge_row_may_be_left_out_but_a_place_further_off_is_refused(booth, size):
    pairs = booth.chart(*size, 0.15)
    estimates = cross_validate(pairs, fit, pairs.positions[:, 1].astype(int))
    assert delta_e(estimates, pairs.reflectance).mean() < 1
    with pytest.raises(InputError, match=r"'s0' .*outside"):
        fit(pairs).predict(replace(pairs, positions=pairs.positions - [3, 0]))


def test_a_sample_of_unknown_place_gets_a_wider_bound_that_holds(booth):
    estimator, later = fit(booth.chart(tilt=0.15)), booth.chart(tilt=0.15)
    placed, lost = estimator.predict(later), estimator.predict(replace(later, positions=None))
    assert lost.delta_e_90.mean() > 2 * placed.delta_e_90.mean()
    assert np.mean(delta_e(lost.reflectance, later.reflectance) < lost.delta_e_90) > 0.85


def test_gloss_is_recognised_and_taken_out(booth):
    spectra = np.vstack([booth.paints(60), np.full(31, 0.012)])
    glossy = replace(booth.shoot(spectra), reflectance=spectra + 0.04)
    assert looks_specular_included(glossy.reflectance)
    assert not looks_specular_included(spectra)
    np.testing.assert_allclose(without_gloss(glossy), spectra, atol=0.004)
