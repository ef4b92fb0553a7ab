import numpy as np
import pytest

from station.estimation.alwlr import Alwlr, choose_k
from station.estimation.estimator import fit
from station.estimation.polynomial import polynomial
from station.estimation.validation import colour_groups, cross_validate, folds, splits
from station.spectra.formats import read_pairs, read_set
from station.spectra.metrics import delta_e, rmse_percent
from tests.support.alwlr_by_loop import alwlr_by_loop


@pytest.mark.parametrize(
    ("name", "rmse", "colour"), [("d5600_room", 2.22, 1.46), ("d5600_booth_d65", 3.71, 2.92)]
)
def test_leave_one_out_gives_the_check_figures(data, name, rmse, colour):
    pairs = read_pairs(data / "pairs" / f"{name}.csv")
    model = Alwlr(pairs.responses, pairs.reflectance, 0.22)
    estimates = model.left_out(np.arange(len(pairs))[None], [0.22])[0, :, 0]
    assert rmse_percent(estimates, pairs.reflectance).mean() == pytest.approx(rmse, abs=0.005)
    assert delta_e(estimates, pairs.reflectance).mean() == pytest.approx(colour, abs=0.015)


def test_the_chosen_k_is_near_the_papers(data):
    assert 0.16 <= choose_k(read_pairs(data / "pairs" / "d5600_room.csv")) <= 0.24


@pytest.mark.parametrize("lamps", [1, 3])
def test_the_method_is_the_papers_equations_and_ignores_positions(booth, lamps):
    pairs = booth.chart(tilt=0.1).under(booth.lamps[:lamps])
    tested = booth.shoot(booth.dyes(20)).under(pairs.lamps)
    expected = alwlr_by_loop(pairs.responses, pairs.reflectance, 0.25, tested.responses)
    found = fit(pairs, method="alwlr", k=0.25).predict(tested).reflectance
    np.testing.assert_allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize(("order", "space"), [(1, "lab"), (2, "lab"), (1, "rgb")])
def test_validation_at_one_go_equals_a_fit_for_each_fold(booth, order, space):
    pairs, k_values = booth.chart().under(["day"]), [0.3, 0.5]
    labels = np.array([folds(pairs, 5, seed) for seed in range(2)])
    found = Alwlr(pairs.responses, pairs.reflectance, 1, order, space).left_out(labels, k_values)
    for repeat, each in enumerate(labels):
        for kept, rows in splits(each):
            model = Alwlr(pairs.responses[kept], pairs.reflectance[kept], 1, order, space)
            expected = model.sweep(pairs.responses[rows], k_values)
            np.testing.assert_allclose(found[repeat, rows], expected, atol=1e-7)


def test_polynomials_have_the_papers_numbers_of_terms():
    assert [polynomial(np.ones((1, 3)), order).size for order in (1, 2, 3, 4)] == [4, 10, 20, 35]


@pytest.mark.parametrize("name", ["sg_sce", "sg_sci", "sg_beyondrgb"])
def test_the_sg_border_repeats_three_colours(data, name):
    spectra = np.array([each.on_grid() for each in read_set(data / "spectra" / f"{name}.csv")])
    sizes = np.sort(np.bincount(colour_groups(spectra)))
    assert sizes[-3:].sum() >= 44
    assert len(sizes) >= 95


def test_repeats_share_a_fold(booth):
    spectra = booth.paints(30)
    labels = folds(booth.shoot(np.vstack([spectra, spectra * 1.005])))
    assert (labels[:30] == labels[30:]).all()
    assert set(labels) == set(range(10))


def test_the_left_out_side_comes_from_the_fresh_capture(booth):
    pairs = booth.shoot(booth.paints(40))
    dimmer = booth.shoot(pairs.reflectance, light=0.8)
    estimates = cross_validate(pairs, fit, folds(pairs, 3), fresh=dimmer)
    assert estimates.mean() / pairs.reflectance.mean() == pytest.approx(0.8, abs=0.02)
