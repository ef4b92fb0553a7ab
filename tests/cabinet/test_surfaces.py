"""The charts and samples are what their names promise."""

import numpy as np
import pytest

from hardware_mocks.cabinet import Cabinet, built_in, dyed_spectra
from hardware_mocks.cabinet.bands import VISIBLE
from hardware_mocks.cabinet.items import LAYOUTS
from hardware_mocks.scenario import Scenario
from station.spectra.colorimetry import lab
from station.spectra.difference import delta_e_cmc
from station.spectra.metrics import delta_e


@pytest.fixture(scope="module")
def cabinet():
    return Cabinet()


def sg(cabinet):
    return np.array([cabinet.reflectance("sg", patch) for patch in LAYOUTS["sg"].patches])


def beyond_components(spectra, count):
    """The RMS that is left after this many principal components."""
    values = np.linalg.svd(spectra - spectra.mean(axis=0), compute_uv=False)
    return np.sqrt((values[count:] ** 2).sum() / spectra.size)


@pytest.mark.parametrize(
    ("standard", "batch", "illuminant", "low", "high"),
    [
        ("navy", "navy-near-match", "D65", 0.1, 0.4),
        ("navy", "navy-off-shade", "D65", 2.5, 3),
        ("grey", "grey-metamer", "D65", 0, 0.1),
        ("grey", "grey-metamer", "A", 2.5, 5),
        ("crimson", "crimson-faded", "D65", 1.5, 3),
    ],
)
def test_named_pairs_differ_as_promised(cabinet, standard, batch, illuminant, low, high):
    colours = (lab(cabinet.reflectance(name), illuminant, 10) for name in (standard, batch))
    assert low <= delta_e_cmc(*colours, 2, 1) <= high


def test_the_sg_has_its_border_and_gloss_and_the_classic_is_matt(cabinet):
    border = [cabinet.reflectance("sg", patch)[15] for patch in ("A1", "B1", "C1", "A2", "N2")]
    assert border == pytest.approx([0.91, 0.18, 0.009, 0.009, 0.18], rel=0.05)
    for chart, gloss in [("sg", 0.04), ("classic", 0.002)]:
        included, excluded = (cabinet.reflectance(chart, "C1", each) for each in ("SCI", "SCE"))
        assert included - excluded == pytest.approx(gloss)


def test_the_sg_has_the_colours_and_the_variety_of_a_real_one(cabinet, data):
    real = sg(Cabinet(Scenario(sg=data / "spectra/sg_beyondrgb.csv")))
    assert delta_e(sg(cabinet), real).mean() < 2
    for count in (3, 6, 9):
        ours = beyond_components(sg(cabinet), count)
        assert ours == pytest.approx(beyond_components(real, count), rel=0.2)


def test_dyes_have_the_variety_of_real_cotton(data):
    real = Cabinet(Scenario(samples=data / "spectra/cotton.csv"))
    cotton = np.array([real.reflectance(name) for name in real.swatches])
    for count in (6, 9):
        ours = beyond_components(dyed_spectra(204), count)
        assert ours == pytest.approx(beyond_components(cotton, count), rel=0.2)


def test_the_library_is_seeded_and_physical():
    library = dyed_spectra(50, seed=3)
    assert library.shape == (50, 31)
    assert 0 < library.min() < library.max() < 1
    assert np.array_equal(library, dyed_spectra(50, seed=3))
    assert not np.allclose(library, dyed_spectra(50, seed=4))


def test_swatches_are_many_and_distinct(cabinet):
    colours = lab(np.array([cabinet.reflectance(name) for name in cabinet.swatches]))
    distances = np.linalg.norm(colours[:, None] - colours, axis=2)
    assert len(colours) >= 24
    assert distances[np.triu_indices(len(colours), 1)].min() > 8


def test_the_print_is_its_solid_dyes_by_area(cabinet):
    areas = cabinet.print_colours
    assert len(areas) == 5
    assert sum(areas.values()) == pytest.approx(1)
    mixed = sum(area * cabinet.reflectance(dye) for dye, area in areas.items())
    assert cabinet.reflectance("print") == pytest.approx(mixed)


def test_the_instrument_sees_the_brightener(cabinet):
    spectrum = cabinet.reflectance("brightened-white")
    assert spectrum.max() > 1.05
    assert VISIBLE[spectrum.argmax()] in (430, 440)


def test_dirt_grows_with_soil_and_is_uneven():
    cabinet = Cabinet()
    clean, errors = sg(cabinet), []
    for soil in (0.1, 1):
        cabinet.age(0, soil)
        errors.append(delta_e(sg(cabinet), clean))
    assert errors[0].mean() < 0.6
    assert errors[1].mean() > 3
    assert errors[1].max() > 5 * errors[1].min()


def test_the_cache_is_used_mended_and_optional(tmp_path, monkeypatch):
    from hardware_mocks.cabinet import published

    load, expected, derivations = built_in.built_in.__wrapped__, published.derive(), []
    monkeypatch.setattr(published, "derive", lambda: derivations.append(1) or expected)
    monkeypatch.setattr(built_in, "user_cache_path", lambda _: tmp_path / "cache")
    load()
    assert np.array_equal(load()["sg"], expected["sg"])
    assert len(derivations) == 1

    (file,) = (tmp_path / "cache").iterdir()
    whole = file.read_bytes()
    for damaged in (b"", whole[:999], whole[:50_000] + b"rot" + whole[50_003:]):
        file.write_bytes(damaged)
        assert np.array_equal(load()["sg"], expected["sg"])
    assert len(derivations) == 4

    monkeypatch.setattr(built_in, "user_cache_path", lambda _: file / "not a folder")
    assert np.array_equal(load()["sg"], expected["sg"])
