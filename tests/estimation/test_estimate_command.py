import csv
from dataclasses import replace

import numpy as np
import pytest

from station.errors import InputError
from station.estimation.estimator import SCENE_NOISE, fit
from station.estimation.lamps import under_shared_lamps
from station.spectra.formats import csv_text, read_spectra

BANDS = [str(nm) for nm in range(400, 701, 10)]


def write_table(path, names, header, values):
    rows = ([name, *row] for name, row in zip(names, values.tolist(), strict=True))
    path.write_text(csv_text([["name", *header], *rows]))
    return path


@pytest.fixture
def job(booth, tmp_path):
    chart, cloth = booth.shoot(booth.paints(40)), booth.shoot(booth.dyes(3))
    channels = [f"{lamp}.{channel}" for lamp in booth.lamps for channel in "rgb"]
    both = np.hstack([chart.responses, chart.reflectance])
    train = write_table(tmp_path / "pairs.csv", chart.names, channels + BANDS, both)
    source = write_table(tmp_path / "in.csv", ["b", "a", "b"], channels, cloth.responses)
    return chart, cloth, ["estimate", "--train", train, "--input", source, "--out"]


def test_it_writes_the_estimators_spectra_then_bounds_and_flags(cli, booth, job, tmp_path):
    (chart, cloth, command), library, out = job, booth.dyes(30), tmp_path / "out.csv"
    path = write_table(tmp_path / "library.csv", range(30), BANDS, library)
    assert cli(*command, out, "--library", path, "--json").json["samples"] == 3
    expected = fit(chart, library=library, scene_noise=SCENE_NOISE).predict(cloth)
    rows = list(csv.DictReader(out.read_text().splitlines()))
    assert [row["name"] for row in rows] == ["b", "a", "b"]
    assert list(rows[0])[:33] == ["name", *BANDS, "delta_e_90"]
    bounds = [float(row["delta_e_90"]) for row in rows]
    np.testing.assert_allclose(bounds, expected.delta_e_90, atol=1e-3)
    spectra = [spectrum.values for spectrum in read_spectra(out)]
    np.testing.assert_allclose(spectra, expected.reflectance, atol=1e-5)


def test_a_librarys_scale_is_not_taken_for_the_training_tables(cli, booth, job, tmp_path):
    (chart, cloth, command), library, out = job, booth.dyes(30), tmp_path / "out.csv"
    path = write_table(tmp_path / "library.csv", range(30), BANDS, 100 * library)
    cli(*command, out, "--library", path, "--scale", "percent")
    expected = fit(chart, library=library, scene_noise=SCENE_NOISE).predict(cloth)
    spectra = [spectrum.values for spectrum in read_spectra(out)]
    np.testing.assert_allclose(spectra, expected.reflectance, atol=1e-5)


def test_a_library_without_the_charts_gloss_is_noticed(booth):
    matt, library = booth.chart(), np.vstack([booth.dyes(20), np.full(31, 0.015)])
    glossy = fit(replace(matt, reflectance=matt.reflectance + 0.04))
    assert glossy.gloss_missing_from(library) == pytest.approx(0.04, abs=0.005)
    assert glossy.gloss_missing_from(library + 0.04) == fit(matt).gloss_missing_from(library) == 0


def test_it_does_not_write_over_its_input(cli, job):
    command = job[2]
    before = command[4].read_bytes()
    assert "also an input" in cli(*command, command[4], code=2).stderr
    assert command[4].read_bytes() == before


def test_tables_are_matched_by_lamp_name(booth):
    pairs = booth.chart(6, 4)
    some = replace(pairs.under(["tube", "day"]), lamps=("TUBE", "day"))
    training, samples = under_shared_lamps(pairs, some)
    assert training.lamps == samples.lamps == ("day", "tube")
    np.testing.assert_array_equal(training.responses, samples.responses)

    bare = replace(pairs.under(["day"]), lamps=("main",))
    assert under_shared_lamps(pairs.under(["day"]), bare)[1].lamps == ("day",)
    for unclear in bare, replace(some, lamps=("tub", "day")):
        with pytest.raises(InputError, match="training is for day, warm, tube"):
            under_shared_lamps(pairs, unclear)


@pytest.fixture
def judge(cli, booth, job, tmp_path):
    """Judges three lots against a grey: on shade, far off, and one that names no standard."""
    channels = [f"{lamp}.{channel}" for lamp in booth.lamps for channel in "rgb"]
    swatches, grey = booth.shoot(booth.dyes(24)), booth.shoot(np.full((1, 31), 0.3), noise=0)
    both = np.hstack([swatches.responses, swatches.reflectance])
    taught = write_table(tmp_path / "swatches.csv", swatches.names, channels + BANDS, both)
    lots = booth.shoot(np.outer([0.3, 0.4, 0.5], np.ones(31)), noise=0).responses.tolist()
    kinds = {
        "spectra": (BANDS, grey.reflectance),
        "responses": (channels, grey.responses),
        "pairs": (channels + BANDS, np.hstack([grey.responses, grey.reflectance])),
    }

    def run(kind="spectra", names=("Grey",), heading="standard", code=0):
        header, values = kinds[kind]
        table = write_table(tmp_path / "std.csv", names, header, values.repeat(len(names), axis=0))
        rows = [["lot", name, *lot] for name, lot in zip(["Grey", "grey", ""], lots, strict=True)]
        job[2][4].write_text(csv_text([["name", heading, *channels], *rows]))
        out = tmp_path / "out.csv"
        result = cli(*job[2], out, "--swatches", taught, "--standards", table, code=code)
        return result.stderr if code else list(csv.DictReader(out.read_text().splitlines()))

    return run


@pytest.mark.parametrize("kind", ["spectra", "responses", "pairs"])
def test_each_row_is_judged_against_the_standard_that_it_names(judge, kind):
    good, off, unnamed = judge(kind)
    assert [row["verdict"] for row in (good, off, unnamed)] == ["pass", "fail", ""]
    assert float(good["pass_probability"]) >= 0.95
    assert float(off["delta_e"]) == pytest.approx(3.2, abs=0.3)


def test_standards_that_cannot_be_told_are_refused(judge):
    assert "'Grey' is not in" in judge(names=["Navy"], code=2)
    assert "2 times" in judge(names=["Grey", "Grey"], code=2)
    assert "headed standard" in judge(heading="note", code=2)
