"""Trays, textures, prints and fastness tests: their frames agree with their stated truth."""

import cv2
import numpy as np
import pytest

from hardware_mocks.cabinet import (
    Cabinet,
    floral,
    heather,
    lace,
    multifibre,
    stained,
    swatch,
    tray,
    yarn,
)
from hardware_mocks.cabinet.bands import VISIBLE
from hardware_mocks.scenario import ScenarioError
from station.quality.fastness import change_grade, staining_grade
from station.spectra.colorimetry import lab
from station.spectra.difference import delta_e_cmc
from tests.cabinet.pixels import lit, rgb

NAVY = swatch("navy")


def cmc(standard, batch):
    return float(delta_e_cmc(lab(standard, "D65", 10), lab(batch, "D65", 10), 2, 1))


def greens(frame, mask, trim=0):
    mask = cv2.erode(mask.view(np.uint8), np.ones((2 * trim + 1,) * 2, np.uint8)) > 0
    return frame[::2, 1::2][mask[::2, 1::2]]


def colours(cabinet, item):
    return {part: cabinet.reflectance(item, part) for part in cabinet.parts(item)}


@pytest.mark.parametrize(
    "item", ["tray-6", "tray-48", "floral", "multifibre-tv", "rubbing", "sky-stained", "mesh-30"]
)
def test_each_mask_shows_its_true_colour(item):
    cabinet = lit("flat-board", ideal=True)
    board = cabinet.responses(cabinet.reflectance("flat-board"), VISIBLE, "D65")[1]
    flat = cabinet.expose(0.2) / board
    cabinet.place(item)
    frame = cabinet.expose(0.2) / flat
    for part in cabinet.in_view():
        truth = cabinet.responses(part.reflectance, VISIBLE, "D65")[1]
        seen = np.median(greens(frame, part.mask, trim=2))
        assert seen == pytest.approx(truth, rel=0.025, abs=0.001), part.name


@pytest.mark.parametrize("count", [2, 7, 48])
def test_a_tray_s_pieces_lie_apart_in_reading_order_and_clear_of_the_tile(count):
    cabinet = lit(f"tray-{count}")
    parts = cabinet.in_view()
    assert len(parts) == count
    covered = np.any([part.mask for part in parts], axis=0).view(np.uint8)
    closed = cv2.morphologyEx(covered, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    areas = cv2.connectedComponentsWithStats(closed)[2][1:, cv2.CC_STAT_AREA]
    assert (areas > areas.max() / 4).sum() == count
    steps = np.diff([part.outline.mean(axis=0) for part in parts], axis=0)
    assert all(abs(y) < 50 if x > 0 else y > 50 for x, y in steps)
    assert np.flatnonzero(covered.any(axis=0))[0] > cabinet.tile_box[0] + 1.6 * cabinet.tile_box[2]


def test_clutter_is_seen_and_labels_are_left_out_of_the_mask():
    def piece(clutter):
        cabinet = lit("empty")
        cabinet.add("one", tray([NAVY], clutter=clutter))
        cabinet.place("one")
        mask = cabinet.in_view()[0].mask
        seen = greens(cabinet.expose(0.2), mask, trim=3)
        return mask.sum(), seen.max() / seen.mean(), np.quantile(seen, 0.01) / seen.mean()

    (area, brightest, darkest), (left, glint, fold) = piece(0), piece(1)
    assert 0.85 < left / area < 0.95
    assert glint > 3 * brightest
    assert fold < darkest - 0.1


def test_a_light_neighbour_brightens_the_near_edge_of_a_piece():
    def edges(neighbour):
        cabinet = lit("empty")
        cabinet.add("two", tray([swatch("silver"), swatch(neighbour)], gap=0.02, clutter=0))
        cabinet.place("two", (0, 0, 0))
        frame = cabinet.expose(0.2)
        return rgb(frame, (582, 300, 8, 200))[1] / rgb(frame, (500, 300, 8, 200))[1]

    assert 1.004 < edges("white") / edges("navy") < 1.03


def test_the_named_trays_hold_what_they_promise():
    cabinet = Cabinet()
    dips = [
        cmc(cabinet.reflectance("navy"), dip) for dip in colours(cabinet, "tray-lab-dips").values()
    ]
    assert max(dips[:3]) < 0.5
    assert dips[3] == pytest.approx(1, abs=0.05)
    assert min(dips[4:]) > 1.15
    rolls = list(colours(cabinet, "tray-rolls").values())
    assert len(rolls) == 40
    assert np.mean(list(map(cmc, rolls, rolls[1:]))) < 0.3 < 1.2 < cmc(rolls[0], rolls[-1])
    match = cabinet.reflectance("tray-near-matches", "floor-match")
    assert cmc(cabinet.reflectance("empty"), match) < 0.3


@pytest.mark.parametrize("pattern", ["lace", "mesh"])
@pytest.mark.parametrize("cover", [0.3, 0.7])
def test_lace_has_its_cover_and_shows_the_floor(pattern, cover):
    cabinet = lit("empty", floor="light")
    cabinet.add("net", lace(NAVY, cover=cover, thread_pixels=6, pattern=pattern))
    cabinet.place("net")
    (threads,), middle = cabinet.in_view(), np.s_[200:600, 320:880]
    assert threads.mask[middle].mean() == pytest.approx(cover, abs=0.025)
    frame = cabinet.expose(0.2)[middle]
    mask = threads.mask[middle]
    assert greens(frame, ~mask).mean() > 3 * greens(frame, mask).mean()


@pytest.mark.parametrize(
    "item", ["yarn", "pile-coarse", "heather-fine", "twill", "twill-coarse", "teal-unlevel"]
)
def test_a_texture_has_the_mean_of_its_flat_twin(item):
    cabinet = lit("flat-board", ideal=True)
    flat = cabinet.expose(0.2)

    def seen(name):
        cabinet.place(name, (0, 0, 0))
        return greens(cabinet.expose(0.2) / flat, cabinet.in_view()[0].mask, trim=3)

    textured, twin = seen(item), seen(f"{item}/cloth")
    assert textured.mean() == pytest.approx(twin.mean(), rel=0.006)
    assert textured.std() > 1.5 * twin.std()


def test_a_print_lies_anywhere_and_keeps_its_shares():
    cabinet, middles = lit("empty"), []
    for _ in range(5):
        cabinet.place("floral")
        areas = np.array([part.mask.sum() for part in cabinet.in_view()])
        assert areas.sum() == pytest.approx((0.56 * 800) ** 2, rel=0.05)
        assert areas.min() / areas.sum() > 0.02
        middles.append(np.argwhere(cabinet.in_view()[0].mask).mean(axis=0))
    assert np.ptp(middles, axis=0).max() > 100


def test_the_faulty_prints_differ_in_one_colour():
    cabinet = Cabinet()
    approved, off = colours(cabinet, "floral"), colours(cabinet, "floral-off-shade")
    assert [name for name in approved if cmc(approved[name], off[name]) > 1e-6] == ["crimson"]
    assert set(approved) - set(cabinet.parts("floral-missing-colour")) == {"mustard"}
    assert set(cabinet.parts("floral-extra-colour")) - set(approved) == {"aqua"}


def test_strips_have_their_fibres_in_order_and_a_range_of_grades():
    cabinet = lit("multifibre-dw")
    parts = cabinet.in_view()
    fibres = ["acetate", "cotton", "polyamide", "polyester", "acrylic", "wool"]
    assert [part.name for part in parts[6:12]] == [f"tested-{fibre}" for fibre in fibres]
    assert (np.diff([part.outline[:, 0].mean() for part in parts[:12]]) > 30).all()
    spectra = [part.reflectance for part in parts]
    grades = [each.label for each in map(staining_grade, spectra[:6], spectra[6:12])]
    assert grades == ["4-5", "3", "2", "5", "5", "3"]
    assert change_grade(*spectra[12:]).label == "3-4"


def test_a_seed_fixes_a_scene_at_every_frame_size():
    def middles(seed, size):
        cabinet = lit("empty", frame_size=size)
        cabinet.add("mine", tray([NAVY] * 6, seed=seed, clutter=0))
        cabinet.place("mine", (0, 0, 0))
        return np.array([np.argwhere(p.mask).mean(axis=0) for p in cabinet.in_view()]) / size[1]

    assert middles(1, (600, 400)) == pytest.approx(middles(1, (900, 600)), abs=0.002)
    assert middles(1, (600, 400)) != pytest.approx(middles(2, (600, 400)), abs=0.002)


def test_adding_a_name_again_replaces_the_sample_and_its_twins():
    cabinet = Cabinet()
    for name in ("navy", "rust"):
        cabinet.add("mine", yarn(swatch(name)))
        assert cabinet.reflectance("mine/cloth") == pytest.approx(cabinet.reflectance(name))
    assert cabinet.samples.count("mine") == 1


@pytest.mark.parametrize(
    "ask",
    [
        lambda: tray([]),
        lambda: tray([NAVY] * 49),
        lambda: tray([NAVY], edge="burnt"),
        lambda: lace(NAVY, cover=1),
        lambda: yarn(NAVY, pitch=0),
        lambda: heather(NAVY, NAVY, share=float("nan")),
        lambda: stained(NAVY, dyes={"tea": 1}),
        lambda: floral({"ground": None, "navy": NAVY}),
        lambda: multifibre(stains=[1]),
        lambda: multifibre(stains=[-1] * 6),
        lambda: Cabinet().place("tray-49"),
        lambda: Cabinet().place("tray-6/tin"),
        lambda: Cabinet().present("tray-6"),
        lambda: Cabinet().add("sg", NAVY),
    ],
)
def test_what_cannot_be_built_is_refused(ask):
    with pytest.raises(ScenarioError):
        ask()
