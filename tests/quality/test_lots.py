from itertools import permutations

import numpy as np
import pytest
from scipy import stats
from sklearn.cluster import AgglomerativeClustering

from hardware_mocks.cabinet.dyes import dyed_spectra
from station.config.limits import FIXED
from station.errors import InputError
from station.quality.ellipse import lightness_range, outline
from station.quality.ranking import nearest_standards
from station.quality.run_chart import mann_kendall, run_chart, theil_sen
from station.quality.shade_boxes import box_size, shade_boxes
from station.quality.shade_groups import pair_differences, shade_groups
from station.quality.tapering import cutting_order
from station.quality.tolerance import LabStandard, Tolerance
from station.spectra.colorimetry import lab
from station.spectra.difference import lch_differences

CMC = Tolerance()
RED, GREY = np.array([45.0, 40, 0]), np.array([50.0, 0, 0])
FORMULAS = [Tolerance(formula=name) for name in ("cmc", "de2000", "deab")]


def scattered(count, spread, seed=0):
    return RED + np.random.default_rng(seed).normal(0, spread, (count, 3))


def test_nearest_standards_of_both_kinds():
    spectra = dyed_spectra(30)
    as_lab = LabStandard(lab=tuple(lab(spectra[7], "A", 2)), illuminant="A", observer=2)
    found = nearest_standards(spectra[7], [as_lab, *(1.01 * spectra)], count=3)
    assert [place for place, _ in found[:2]] == [0, 8]
    assert found[0][1] == pytest.approx(0, abs=1e-6)
    assert found[1][1] == pytest.approx(CMC.delta_e(lab(1.01 * spectra[7]), lab(spectra[7])))
    assert nearest_standards(spectra[7], []) == []


@pytest.mark.parametrize("tolerance", FORMULAS)
@pytest.mark.parametrize("standard", [RED, GREY, np.array([85.0, 5, 110]), np.array([30.0, 2, -2])])
def test_the_outline_lies_on_the_limit(tolerance, standard):
    edge = standard + np.pad(outline(tolerance, standard), ((0, 0), (1, 0)))
    ends = standard + np.outer(lightness_range(tolerance, standard), [1, 0, 0])
    assert tolerance.delta_e(standard, np.vstack([edge, ends])) == pytest.approx(1, abs=1e-5)


def test_component_limits_cut_the_outline():
    tolerance = Tolerance(dL=(-0.5, 0.3), dC=(-0.2, 0.6))
    edge = RED + np.pad(outline(tolerance, RED), ((0, 0), (1, 0)))
    d_c = lch_differences(RED, edge)[:, 1]
    assert (d_c.min(), d_c.max()) == pytest.approx((-0.2, 0.6), abs=1e-5)
    assert lightness_range(tolerance, RED) == pytest.approx((-0.5, 0.3), abs=1e-5)


def test_trend_statistics_agree_with_scipy():
    series = np.random.default_rng(0).normal(size=30) + np.arange(30) / 20
    assert theil_sen(series) == pytest.approx(stats.theilslopes(series).slope)
    theirs = stats.kendalltau(np.arange(30), series, method="asymptotic")
    score = theirs.statistic * 30 * 29 / 2  # scipy makes no correction for continuity
    assert mann_kendall(series) * score / (score - 1) == pytest.approx(
        stats.norm.isf(theirs.pvalue / 2)
    )


@pytest.mark.parametrize("noise", [0, 0.08])
def test_a_drift_is_shown_before_it_fails_despite_a_misfiled_lot(noise):
    lots = scattered(20, noise) + np.outer(np.arange(20), [-0.08, 0, 0])
    lots[3] = [80, -20, 30]
    chart = run_chart(RED, lots, CMC)
    assert chart.passed[4:].all()
    assert chart.drift.words == "darker"
    assert chart.drift.lots_left == pytest.approx(7, abs=2)  # the limit is at dL* -2.06
    assert (run_chart(RED, lots[:15], CMC).drifting == chart.drifting[:15]).all()


def test_a_drift_towards_a_component_limit_counts():
    lots = RED + np.outer(np.arange(12), [0.02, 0, 0])
    assert run_chart(RED, lots, CMC).drift is None
    assert run_chart(RED, lots, Tolerance(dL=(-1, 0.31))).drift.lots_left == 5


def test_steady_or_recovering_lots_are_no_drift():
    assert run_chart(RED, scattered(1000, 0.3) + np.array([1, 0, 0]), CMC).drifting.mean() < 0.015
    assert not run_chart(RED, RED + np.outer(np.arange(15, 0, -1), [0.3, 0, 0]), CMC).drifting.any()
    assert not run_chart(RED, np.tile(RED + 3, (30, 1)), CMC).drifting.any()


def test_555_boxes():
    steps = np.array([[0, 0, 0], [0.5, 0, 0], [0.6, 0, 0], [-2, 0.5, 0], [0, 0, -0.4], [4.6, 0, 0]])
    size = np.array([1, 0.5, 0.2])
    assert shade_boxes(RED, RED + steps, size) == ["555", "555", "655", "365", "553", None]
    casts = np.array([[0, 0.5, 0], [0, -0.5, 0]])
    assert shade_boxes(GREY, GREY + casts, size) == ["565", "545"]


def test_lots_in_one_box_keep_the_limit():
    lots = scattered(600, 0.6)
    boxes = np.array(shade_boxes(RED, lots, box_size(RED, CMC, 0.8)))
    together = (boxes[:, None] == boxes) & boxes.astype(bool)
    assert 0.6 < pair_differences(lots, CMC)[together].max() < 0.8


@pytest.mark.parametrize("tolerance", FORMULAS)
def test_groups_keep_the_limit_both_ways_and_beat_complete_linkage(tolerance):
    saved = []
    for seed in range(4):
        lots = scattered(40, 0.6, seed)
        one_way = tolerance.delta_e(lots[:, None], lots)
        differences = pair_differences(lots, tolerance)
        assert differences == pytest.approx(np.maximum(one_way, one_way.T))
        groups = shade_groups(differences, 0.9)
        assert one_way[groups[:, None] == groups].max() <= 0.9
        assert (np.diff(np.bincount(groups)[1:]) <= 0).all()
        linkage = AgglomerativeClustering(
            None, metric="precomputed", linkage="complete", distance_threshold=0.9
        )
        saved.append(linkage.fit(differences).n_clusters_ - groups.max())
    assert min(saved) >= 0
    assert sum(saved) > 0


def test_a_chain_that_misleads_complete_linkage():
    lots = GREY + np.outer([0, 0.9, 1.5, 2.4], [1, 0, 0])
    assert shade_groups(pair_differences(lots, FORMULAS[2]), 1).tolist() == [1, 1, 2, 2]


def test_the_cutting_order_is_the_best_of_all_for_a_few_lots():
    every = np.array(list(permutations(range(7))))
    for seed in range(10):
        differences = pair_differences(scattered(7, 1, seed), CMC)
        order = cutting_order(differences)
        best = (differences[every[:, :-1], every[:, 1:]] ** 2).sum(axis=1).min()
        assert (differences[order[:-1], order[1:]] ** 2).sum() == pytest.approx(best)


def test_the_cutting_order_takes_each_lot_once_and_group_by_group():
    differences = pair_differences(scattered(150, 1), CMC)
    groups = shade_groups(differences, 1.5)
    order = cutting_order(differences, groups)
    assert sorted(order) == list(range(150))
    assert (np.diff(groups[order]) >= 0).all()


@pytest.mark.parametrize("count", [0, 1, 2])
def test_hardly_any_lots(count):
    lots = np.tile(RED, (count, 1))
    differences = pair_differences(lots, CMC)
    assert shade_groups(differences, 1).tolist() == [1] * count
    assert sorted(cutting_order(differences)) == list(range(count))
    assert shade_boxes(RED, lots, np.ones(3)) == ["555"] * count
    assert run_chart(RED, lots, CMC).drift is None


def test_refusals():
    with pytest.raises(InputError):
        pair_differences(np.zeros((FIXED.sorted_lots + 1, 3)), CMC)
    for limit in (0, np.nan):
        with pytest.raises(InputError):
            shade_groups(np.zeros((2, 2)), limit)
        with pytest.raises(InputError):
            shade_boxes(RED, scattered(2, 1), box_size(RED, CMC, limit))
