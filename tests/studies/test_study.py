import json
import re
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from station.errors import InputError
from station.studies import workers
from station.studies.methods import METHODS, fit_function
from station.studies.report import study_report
from station.studies.significance import anova
from station.studies.study import run_study
from station.studies.tables import comparison_table
from station.studies.trials import CrossValidation, partition, run_trial


def trials_with(errors, measured):
    """Trials with these (repeats, samples) RMSEs."""
    return {
        name: CrossValidation(measured + each[..., None] / 100, measured, 0)
        for name, each in errors.items()
    }


@pytest.fixture
def errors():
    random = np.random.default_rng(0)
    hardness = random.uniform(1, 4, (1, 30))
    shifts = {"a": 0, "b": 0.2, "c": 1}
    return {name: hardness + by + random.normal(0, 0.1, (1, 30)) for name, by in shifts.items()}


def test_anova_and_tukey_agree_with_scipy(errors, make_pairs):
    found = anova(trials_with(errors, make_pairs(30).reflectance), "rmse_percent")
    groups = [each[0] for each in errors.values()]
    assert (found.f, found.p) == pytest.approx(tuple(stats.f_oneway(*groups)))
    interval = stats.tukey_hsd(*groups).confidence_interval()
    assert found.least_difference == pytest.approx(interval.high[0, 0])
    assert [pair.significant for pair in found.tukey] == [False, True, True]
    assert all(pair.significant_paired for pair in found.tukey)


def test_neither_repeats_nor_repeated_patches_add_significance(errors, make_pairs):
    measured = make_pairs(30).reflectance
    once = anova(trials_with(errors, measured), "rmse_percent")
    again = {name: np.tile(each, (10, 2)) for name, each in errors.items()}
    repeated = anova(trials_with(again, np.tile(measured, (2, 1))), "rmse_percent")
    assert (repeated.observations, repeated.p) == (30, pytest.approx(once.p))


def test_exact_methods_do_not_differ(make_pairs):
    exact = {"a": np.zeros((1, 30)), "b": np.zeros((1, 30))}
    found = anova(trials_with(exact, make_pairs(30).reflectance), "delta_e_ab")
    assert (found.p, found.tukey[0].significant_paired) == (1, False)


def test_a_maximum_is_each_repeats_worst_averaged(make_pairs):
    trial = trials_with({"a": np.array([[1, 3], [5, 1]])}, make_pairs(2).reflectance)["a"]
    assert trial.summary()["rmse_percent"] == pytest.approx(2.5)
    assert trial.summary()["rmse_percent_max"] == pytest.approx(4)


@pytest.mark.parametrize("leave_one_out", [False, True])
def test_a_repeated_colour_is_left_out_with_its_twin(leave_one_out, make_pairs):
    repeats = partition(make_pairs(20).take(np.arange(40) % 20), leave_one_out=leave_one_out)
    assert len({tuple(labels) for labels in repeats}) == (1 if leave_one_out else 10)
    for labels in repeats:
        assert len(set(labels)) == (20 if leave_one_out else 10)
        assert list(labels[:20]) == list(labels[20:])


def test_tables_that_can_show_nothing_are_refused(make_pairs):
    with pytest.raises(InputError, match="at least 8 different colours"):
        partition(make_pairs(7))
    with pytest.raises(InputError, match="same camera responses"):
        partition(replace(make_pairs(20), responses=np.ones((20, 3))))


def test_work_spread_over_processes_keeps_its_order(monkeypatch):
    monkeypatch.setattr(workers, "_WORTH_SPREADING", 0)
    assert [result for result, _ in workers.each_timed(abs, range(0, -6, -1))] == list(range(6))


@pytest.mark.slow
def test_the_whole_study_and_its_report(make_pairs):
    pairs = make_pairs(40, dimensions=4)
    positions = np.column_stack(np.divmod(np.arange(40.0), 8))
    pairs = replace(
        pairs,
        names=("<script>$x^{</script>色",) * 40,
        responses=pairs.responses * np.exp(0.3 * positions[:, :1]),
        positions=positions,
    )
    steps, repeats = [], [np.arange(40) % 3]
    study = run_study(pairs, repeats, lambda _, done, total: steps.append(done / total))
    assert steps == sorted(steps) and 0.9 < steps[-1] <= 1

    found = json.loads(json.dumps(study.as_json(), allow_nan=False))
    methods = found["methods"]
    assert set(methods) == {*METHODS, "alwlr-flat"}
    alwlr = pytest.approx(methods["alwlr"]["rmse_percent"])
    assert found["orders"]["order 1"]["rmse_percent"] == alwlr
    assert found["weights"]["lab"]["rmse_percent"] == alwlr
    assert found["weights"]["rgb"]["rmse_percent"] != alwlr
    fixed = run_trial(pairs, fit_function("alwlr", 0.2), repeats, lambda _: None).summary()
    (swept,) = (point for point in found["k_sweep"]["lab"] if point["k"] == 0.2)
    assert swept["delta_e_ab"] == pytest.approx(fixed["delta_e_ab"], rel=1e-4)
    verdicts = {row[0]: row[-2] for row in comparison_table(study.comparisons["methods"]).rows}
    assert (verdicts["alwlr"], verdicts["alwlr-flat"]) == ("", "better")

    page = study_report("<b>.csv", pairs, study)
    assert "&lt;script&gt;$x^{&lt;/script&gt;色" in page
    assert "<script" not in page and "<b>" not in page
    assert set(re.findall(r'(?:src|href)="(.{5})', page)) == {"data:"}
