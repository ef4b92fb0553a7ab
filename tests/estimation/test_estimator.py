import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from station.errors import InputError
from station.estimation.estimator import fit
from station.estimation.validation import folds, splits
from station.spectra.formats import read_pairs
from station.spectra.metrics import delta_e, rmse_percent
from station.spectra.types import WAVELENGTHS


def rmse(estimator, tested):
    return rmse_percent(estimator.predict(tested).reflectance, tested.reflectance).mean()


def coverage(estimate, tested):
    return np.mean(delta_e(estimate.reflectance, tested.reflectance) <= estimate.delta_e_90_chart)


@pytest.mark.parametrize(
    ("name", "limits"), [("d5600_booth_three_lamps", (1.0, 0.75)), ("d5600_room", (1.9, 1.07))]
)
def test_a_real_cameras_chart_is_estimated_well_within_its_frame(data, name, limits):
    pairs, scores = read_pairs(data / "pairs" / f"{name}.csv"), []
    for kept, left_out in splits(folds(pairs)):
        found, measured = (
            fit(pairs.take(kept)).predict(pairs.take(left_out)),
            pairs.reflectance[left_out],
        )
        errors = delta_e(found.reflectance, measured)
        scores.append(
            [rmse_percent(found.reflectance, measured), errors, errors <= found.delta_e_90_chart]
        )
    *means, held = np.hstack(scores).mean(axis=1)
    assert np.less(means, limits).all()
    assert 0.85 <= held <= 0.95


@pytest.mark.parametrize("lamps", [1, 3])
def test_the_bound_holds_on_other_real_charts_even_with_their_spectra_as_the_library(data, lamps):
    sg, *others = (
        read_pairs(data / "pairs" / f"d5600_evened_{name}.csv")
        for name in ("sg", "classic", "passport")
    )
    tested = others[0].joined(others[1])
    for library in None, tested.reflectance:
        found = fit(sg.under(sg.lamps[:lamps]), library=library).predict(tested)
        assert np.mean(delta_e(found.reflectance, tested.reflectance) <= found.delta_e_90) >= 0.85


@pytest.mark.parametrize("size", [100, 3000])
def test_a_library_tunes_to_its_material(booth, size):
    chart, cloth = booth.chart(), booth.shoot(booth.dyes(400))
    tuned = fit(chart, library=booth.dyes(size))
    assert rmse(tuned, cloth) < rmse(fit(chart), cloth) / 2.5
    assert 0.8 < coverage(tuned.predict(cloth), cloth) < 0.98


def test_marked_swatches_count_for_more_than_the_chart(booth):
    pairs = booth.shoot(np.vstack([booth.paints(96), booth.dyes(30)])).under(["day"])
    cloth = booth.shoot(booth.dyes(200))
    assert rmse(fit(pairs, swatches=np.arange(126) >= 96), cloth) < 0.7 * rmse(fit(pairs), cloth)


def test_uncertainty_holds_on_the_material_and_widens_on_another(booth):
    estimator = fit(booth.shoot(booth.paints(200)))
    paint, cloth = booth.shoot(booth.paints(500)), booth.shoot(booth.dyes(500))
    own, other = estimator.predict(paint), estimator.predict(cloth)
    assert 0.85 <= coverage(own, paint) <= 0.95
    assert np.mean(np.abs(own.reflectance - paint.reflectance) < 1.645 * own.sigma) >= 0.9
    assert other.delta_e_90_chart.mean() > 1.3 * own.delta_e_90_chart.mean()
    assert own.unfamiliar.mean() < 0.05 < other.unfamiliar.mean()
    assert np.mean(delta_e(other.reflectance, cloth.reflectance) < other.delta_e_90_other) > 0.9


def test_with_gain_noise_three_lamps_still_beat_one(booth):
    chart, spectra = booth.chart(), booth.paints(300)
    later = booth.shoot(spectra, light=np.repeat(booth.random.normal(1, 0.03, (300, 3)), 3, axis=1))
    wary = fit(chart, gain_noise=0.02)
    assert rmse(wary, later) < min(rmse(fit(chart.under(["day"])), later), rmse(fit(chart), later))
    assert coverage(wary.predict(later), later) > 0.8


def test_a_lamp_that_drifts_unannounced_is_not_read_as_colour(booth):
    estimator, spectra = fit(booth.chart()), booth.paints(300)
    drifted = booth.shoot(spectra, light=np.repeat([1, 1.02, 0.98], 3))
    assert rmse(estimator, drifted) < 1.7 * rmse(estimator, booth.shoot(spectra))


@pytest.mark.parametrize("gamma", [1 / 2.2, 0.95, 1.1])
def test_responses_that_follow_a_power_law_do_as_well_as_linear_ones(booth, gamma):
    linear = booth.chart(tilt=0.1), booth.chart(tilt=0.1)
    chart, later = (replace(each, responses=65535 * each.responses**gamma) for each in linear)
    assert rmse(fit(chart), later) < 1.2 * rmse(fit(linear[0]), linear[1])


def test_alwlr_is_blended_in_where_no_camera_model_fits(booth):
    linear = booth.shoot(booth.paints(150)).under(["day"])
    saturated = linear.responses**2 / linear.responses.mean(axis=1, keepdims=True)
    assert fit(linear).model.alwlr_share == 0
    assert fit(replace(linear, responses=saturated)).model.alwlr_share > 0


@pytest.mark.parametrize(
    ("lamps", "base", "glow"), [(1, 0.85, 0.3), (3, 0.85, 0.3), (3, 0.6, 0.15)]
)
def test_a_brightener_is_flagged_and_read_as_under_the_first_lamp(booth, lamps, base, glow):
    estimator = fit(booth.chart().under(booth.lamps[:lamps]))
    emission = glow * np.exp(-0.5 * ((WAVELENGTHS - 437) / 20) ** 2)
    sample = booth.shoot(np.full((1, 31), base))
    sample.responses[:] += emission @ booth.matrix * np.repeat([1, 0.3, 0.1], 3)
    estimate = estimator.predict(sample)
    assert estimate.fluorescent.all()
    assert delta_e(estimate.reflectance, base + emission) < 3


def test_plain_cloth_is_not_fluorescent_even_if_a_lamp_drifts(booth):
    estimator, spectra = fit(booth.chart()), 0.93 * booth.dyes(500)
    assert not estimator.predict(booth.shoot(spectra)).fluorescent.any()
    drifted = booth.shoot(spectra, light=np.repeat([1.03, 1, 0.98], 3))
    assert estimator.predict(drifted).fluorescent.mean() < 0.01


def test_spectra_are_never_negative_and_not_clipped_at_one(booth):
    levels = np.array([0.5, 1.4, 50, 0, -0.3])
    estimate = fit(booth.chart()).predict(booth.shoot(np.outer(levels, np.ones(31))))
    np.testing.assert_allclose(estimate.reflectance[:, 15], levels.clip(0), rtol=0.03, atol=0.005)
    assert (estimate.reflectance >= 0).all()
    assert estimate.unfamiliar[[1, 2, 4]].all()


def test_estimates_change_smoothly_with_the_responses(booth):
    estimator, (first, last) = fit(booth.chart()), booth.shoot(booth.dyes(2)).responses
    spectra = estimator.reflectance(np.linspace(first, last, 400))
    assert np.abs(np.diff(spectra, 2, axis=0)).max() < 5e-4


def test_the_estimator_imports_only_numpy():
    check = "import sys, station.estimation.estimator; sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_repeated_rows_change_neither_estimates_nor_bounds(booth):
    chart, later = booth.chart(6, 4), booth.shoot(booth.paints(50))
    once, often = (fit(chart.take(np.tile(range(24), n))).predict(later) for n in (1, 5))
    assert rmse_percent(once.reflectance, often.reflectance).mean() < 0.3
    assert np.median(often.delta_e_90_chart / once.delta_e_90_chart) == pytest.approx(1, abs=0.25)


@pytest.mark.parametrize("method", ["default", "alwlr"])
@pytest.mark.parametrize("case", ["seven", "greys", "black", "one lamp thrice", "in a line"])
def test_awkward_training_gives_finite_results(booth, method, case):
    chart = booth.chart(6, 4)
    pairs = {
        "seven": chart.take(np.arange(7)),
        "greys": booth.shoot(np.outer(np.linspace(0.05, 0.9, 12), np.ones(31)), noise=0),
        "black": booth.shoot(np.vstack([chart.reflectance, np.full(31, -0.004)])),
        "one lamp thrice": replace(chart, responses=np.tile(chart.responses[:, :3], 3)),
        "in a line": replace(chart, positions=chart.positions * [1, 0]),
    }[case]
    wild = replace(booth.shoot(booth.dyes(30)), responses=booth.random.uniform(-1, 2, (30, 9)))
    estimate = fit(pairs, method=method).predict(wild)
    assert all(np.isfinite(values).all() for values in vars(estimate).values())


def test_what_cannot_be_fitted_is_refused_by_its_cause(booth):
    chart = booth.chart(6, 4)
    gap, constant = chart.responses.copy(), chart.responses.copy()
    gap[3, 1], constant[:, 5] = np.nan, 0.2
    for pairs, options, cause in [
        (chart.take(np.tile(range(4), 6)), {}, "different colours, and these have 4"),
        (replace(chart, responses=gap), {}, "response of 's3' is missing"),
        (replace(chart, responses=constant), {}, "Channel b of lamp warm"),
        (chart, {"k": 0}, "k lies from"),
        (chart, {"library": np.full((5, 31), np.nan)}, "library needs all its values"),
        (chart, {"library": booth.dyes(5), "method": "alwlr"}, "takes no library"),
    ]:
        with pytest.raises(InputError, match=cause):
            fit(pairs, **options)
    with pytest.raises(InputError, match="response of 's3' is missing"):
        fit(chart).predict(replace(chart, responses=gap))
