from dataclasses import replace

import numpy as np
import pytest

from station.charts.layout import load_chart
from station.charts.matching import arrange, suspect_reading
from station.charts.patches import patch_means
from station.charts.reference_fit import ChangedChartError, check_fit
from station.errors import InputError, Option
from station.imaging import raw
from station.spectra.formats import read_pairs, read_set
from station.spectra.types import WAVELENGTHS
from tests.support.refusals import refused

SG, CLASSIC = load_chart("sg"), load_chart("classic")
CLASSICS = [
    "spectra/classic.csv",
    "files/classic_before2014_5nm.cie",
    "files/babelcolor_classic_avg30.txt",
]


def values(spectra):
    return np.array([spectrum.on_grid() for spectrum in spectra])


def reference(path, chart, **options):
    return values(arrange(read_set(path), chart, **options))


def swapped(rows, first, second):
    order = list(range(len(rows)))
    order[first], order[second] = second, first
    return [rows[n] for n in order]


@pytest.fixture(scope="module")
def classic(data):
    return read_set(data / "spectra/classic.csv")


NAMINGS = {
    "padded": lambda row, column: f"{'ABCDEF'[column]}{row + 1:02}",
    "colon": lambda row, column: f"{'abcdef'[column]}:{row + 1} (SCE)",
    "letter as row": lambda row, column: f"{'ABCD'[row]}{column + 1}",
    "words": lambda row, column: CLASSIC.aliases[f"{'ABCDEF'[column]}{row + 1}"][-1].title(),
    "serial by rows": lambda row, column: str(6 * row + column + 1),
    "serial by columns": lambda row, column: f"Sample {4 * column + row}",
}


@pytest.mark.parametrize("naming", NAMINGS)
def test_patches_are_found_by_name_in_any_order(classic, naming):
    named = [replace(s, name=NAMINGS[naming](*divmod(n, 6))) for n, s in enumerate(classic)]
    arranged = arrange([named[n] for n in np.random.default_rng(1).permutation(24)], CLASSIC)
    assert tuple(s.name for s in arranged) == CLASSIC.patches
    assert np.array_equal(values(arranged), values(classic))


def test_real_references_agree(data, classic):
    for file in CLASSICS:
        assert np.abs(reference(data / file, CLASSIC) - values(classic)).mean() < 0.02
    numbered = read_set(data / "files/sg_sp64_sci_sce_rows.csv", condition="SCI")
    assert values(arrange(numbered, SG)) == pytest.approx(
        reference(data / "spectra/sg_sci.csv", SG)
    )


def test_a_repeated_name_is_named_and_can_be_settled(data, classic):
    mislabelled = data / "files/classic_columns.csv"
    with refused(Option("repeats", "order")) as refusal:
        reference(mislabelled, CLASSIC)
    assert "B:3" in str(refusal.value) and "B2" in str(refusal.value)
    in_order = reference(mislabelled, CLASSIC, repeats="order")
    assert np.abs(in_order - values(classic)).mean() < 0.02
    again = [*classic, replace(classic[0], values=classic[0].values + 0.002)]
    with refused(Option("repeats", "average")):
        arrange(again, CLASSIC)
    assert arrange(again, CLASSIC, "average")[0].values == pytest.approx(
        classic[0].on_grid() + 0.001
    )
    with pytest.raises(InputError, match="readings of A1 differ"):
        arrange([*classic, replace(classic[1], name="A1")], CLASSIC, "average")


def test_other_wrong_names(data, classic):
    def named(spectra, names):
        return [replace(s, name=str(name)) for s, name in zip(spectra, names, strict=True)]

    for spectra, words in [
        (classic[:-1], "lacks patch F4"),
        (named(classic, swapped(CLASSIC.patches, 6, 7)), "at A2, B2"),
        (named(classic, np.roll(range(24), 1)), "transposed, shifted"),
        (named(classic, "x" * 24), "not named as the 24 patches"),
        (read_set(data / "spectra/sg_sce.csv"), "another chart"),
    ]:
        with pytest.raises(InputError, match=words):
            arrange(spectra, CLASSIC)


@pytest.mark.parametrize("file", ["d5600_booth_three_lamps.csv", "d5600_room.csv"])
def test_real_responses_fit_their_own_chart_alone(data, file):
    pairs = read_pairs(data / "pairs" / file)
    for each in [pairs, *(pairs.under([lamp]) for lamp in pairs.lamps)]:
        check_fit(SG, each.reflectance, each.responses, each.positions)
    inner = [SG.patches.index(name) for name in pairs.names]
    own = pairs.reflectance
    for wrong, words in [
        (own.reshape(8, 12, 31).transpose(1, 0, 2).reshape(96, 31), "transposed"),
        (np.roll(own, 1, axis=0), "shifted"),
        (np.array(swapped(own, 2, 3)), "sample 3, sample 4"),
        (reference(data / "spectra/sg_sce.csv", SG)[inner], "does not fit"),
    ]:
        with pytest.raises(InputError, match=words):
            check_fit(SG, wrong, pairs.responses, pairs.positions)


def test_another_edition_is_caught_but_gloss_and_noise_are_not(data):
    def curves(file):
        table = np.loadtxt(data / file, delimiter=",", skiprows=1)
        return np.array([np.interp(WAVELENGTHS, table[:, 0], column) for column in table.T[1:]])

    camera = curves("cameras/nikon_d7000.csv")
    lamps = np.vstack([camera * curves(f"lamps/booth_{lamp}.csv") for lamp in ("d65", "a")])
    old, new = (reference(data / f, SG) for f in ("spectra/sg_sce.csv", "files/sg_after2014.cie"))
    light = 0.85 + 0.3 * SG.cells[:, 1:] / 9
    for photographed, other in (old, new), (new, old):
        with pytest.raises(ChangedChartError, match="another edition"):
            check_fit(SG, other, light * (photographed @ lamps.T), SG.cells)
    noise = np.random.default_rng(0).normal(1, 0.015, (140, 6))
    check_fit(
        SG, reference(data / "spectra/sg_sci.csv", SG), noise * light * (old @ lamps.T), SG.cells
    )


def test_a_real_raw_of_a_passport_fits_any_classic(data):
    corners = np.array([[714.7, 625.5], [1251.4, 613.8], [1257.3, 920.4], [702.7, 929.9]])
    frame = raw.decode((data / "raw/colorchart.dng").read_bytes())
    responses = patch_means(frame, CLASSIC, corners).rgb
    for file in CLASSICS:
        spectra = reference(data / file, CLASSIC)
        check_fit(CLASSIC, spectra, responses, CLASSIC.cells)
        with pytest.raises(ChangedChartError, match="B4, C4"):
            check_fit(CLASSIC, np.array(swapped(spectra, 19, 20)), responses, CLASSIC.cells)


@pytest.mark.parametrize("file", ["sg_sce.csv", "sg_sci.csv", "sg_beyondrgb.csv"])
def test_only_a_reading_of_the_wrong_patch_is_queried(data, file):
    spectra = reference(data / "spectra" / file, SG)
    assert not any(suspect_reading(SG, n, spectrum) for n, spectrum in enumerate(spectra))
    assert suspect_reading(SG, 15, spectra[16]) == "That looks like C2, not B2."
    assert suspect_reading(SG, 2, spectra[3]) == "That looks like D1, not C1."
