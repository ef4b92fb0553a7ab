"""The cabinet's pictures, judged only by their pixels."""

import cv2
import numpy as np
import pytest

from hardware_mocks.cabinet.bands import BANDS
from tests.cabinet.pixels import lit, rgb


def patch_boxes(cabinet, columns=14, rows=10):
    grid = np.float32([[0, 0], [columns - 1, 0], [columns - 1, rows - 1], [0, rows - 1]])
    matrix = cv2.getPerspectiveTransform(grid, np.float32(cabinet.chart_corners()))
    places = [[column, row] for row in range(rows) for column in range(columns)]
    centres = cv2.perspectiveTransform(np.float32([places]), matrix)[0]
    names = [f"{chr(65 + column)}{row + 1}" for column, row in places]
    return {name: (x - 12, y - 12, 24, 24) for name, (x, y) in zip(names, centres, strict=True)}


def tile_series(cabinet, frames):
    return np.array([rgb(cabinet.expose(0.1), cabinet.tile_box) for _ in range(frames)])


@pytest.mark.parametrize(("chart", "columns", "rows"), [("sg", 14, 10), ("classic", 6, 4)])
def test_flat_fielded_patches_are_the_ideal_responses(chart, columns, rows):
    cabinet = lit(chart, "TL84", ideal=True)
    boxes, frame = patch_boxes(cabinet, columns, rows), cabinet.expose(0.125)
    cabinet.place("flat-board")
    flat = cabinet.expose(0.125)
    seen = np.array([rgb(frame, box) / rgb(flat, box) for box in boxes.values()])
    truth = [cabinet.reflectance(chart, patch, wavelengths=BANDS) for patch in boxes]
    board = cabinet.reflectance("flat-board", wavelengths=BANDS)
    ideal = cabinet.responses(truth, BANDS, "TL84") / cabinet.responses(board, BANDS, "TL84")
    assert seen == pytest.approx(ideal, rel=0.01, abs=0.002)


def test_light_is_uneven_and_differs_by_lamp_and_channel():
    def fall(lamp):
        frame = lit("flat-board", lamp).expose(0.1)
        return rgb(frame, (1000, 660, 100, 100)) / rgb(frame)

    assert 0.65 < fall("D65")[1] < 0.9
    assert abs(fall("D65")[1] - fall("A")[1]) > 0.01
    assert fall("D65")[0] / fall("D65")[2] > 1.01


def test_flare_follows_the_light_in_the_scene():
    def mount(item):
        cabinet = lit(item)
        x, y, width, _ = cabinet.tile_box
        frame = cabinet.expose(0.2)
        return rgb(frame, (x, y - 24, width, 8))[1], frame[::2, 1::2].mean()

    (dark, dim), (veiled, bright) = mount("empty"), mount("flat-board")
    assert (veiled - dark) / (bright - dim) == pytest.approx(0.015, rel=0.2)


@pytest.mark.parametrize("lamp", ["D65", "A", "TL84"])
def test_white_clips_between_an_eighth_and_two_thirds_of_a_second(lamp):
    cabinet = lit("sg", lamp)
    assert cabinet.expose(1 / 8).max() < 15_311
    assert cabinet.expose(2 / 3).max() >= 15_778


def test_green_clips_early_and_red_has_gaps():
    cabinet = lit("flat-board")
    frame = cabinet.expose(30)
    assert frame[:2, :2].tolist() == [[16383, 15778], [15778, 16383]]
    codes = np.unique(cabinet.expose(0.01)[200:, 200:][::2, ::2])
    assert 0.8 < len(codes) / np.ptp(codes) < 0.92


def test_counts_follow_time_aperture_and_iso():
    cabinet = lit("grey")
    base = rgb(cabinet.expose(0.2))
    assert rgb(cabinet.expose(0.05)) == pytest.approx(base / 4, rel=0.003)
    assert rgb(cabinet.expose(0.2, 16, 400)) == pytest.approx(base, rel=0.003)


def test_noise_is_shot_noise_and_new_in_every_frame():
    cabinet = lit("empty")
    first, second = (cabinet.expose(0.2)[300:500:2, 501:701:2].astype(float) for _ in range(2))
    assert np.var(first - second) / 2 == pytest.approx(first.mean() / 2.6, rel=0.1)
    cabinet.switch(None)
    assert cabinet.expose(0.2)[::2, 1::2].mean() == pytest.approx(0.4 * 1.66, rel=0.05)


def test_gain_error_is_shared_by_the_channels():
    tiles = np.log(tile_series(lit("empty", gain_error=0.02), 60))
    assert tiles[:, 1].std() == pytest.approx(0.02, rel=0.25)
    assert (tiles[:, 0] - tiles[:, 2]).std() < 0.002


def test_a_seed_fixes_the_frames_and_without_one_only_the_cabinet_is_fixed():
    assert np.array_equal(lit("navy").expose(0.2), lit("navy").expose(0.2))
    one, other = lit("sg", seed=None), lit("sg", seed=None)
    assert not np.allclose(one.chart_corners(), other.chart_corners())
    assert one.tile_box == other.tile_box
    assert tile_series(one, 1) == pytest.approx(tile_series(other, 1), rel=0.01)


@pytest.mark.parametrize("size", [(600, 400), (400, 400), (800, 400)])
def test_a_sample_fills_the_middle_and_nothing_reaches_the_tile(size):
    cabinet = lit("empty", frame_size=size, ideal=True)
    tile = tile_series(cabinet, 1)
    width, height = size
    for item in ["sg", "classic", "white"] * 4:
        cabinet.place(item)
        assert tile_series(cabinet, 1) == pytest.approx(tile, rel=0.01)
    frame = cabinet.expose(0.1)
    assert frame.shape == (height, width)
    middle = frame[round(0.35 * height) : round(0.65 * height), round(0.35 * width) :]
    assert middle[:, : round(0.3 * width)].min() > 0.5 * tile.min()


def test_without_a_tile_the_corner_is_floor():
    cabinet, box = lit("empty", tile=False), lit("empty").tile_box
    assert cabinet.tile_box is None
    assert rgb(cabinet.expose(0.1), box)[1] < rgb(cabinet.expose(0.1))[1]


def test_brightener_glows_under_daylight_and_hardly_under_tungsten():
    def glow(lamp):
        bright, plain = (rgb(lit(item, lamp).expose(0.1)) for item in ("brightened-white", "white"))
        return bright[2] / plain[2] - 1

    assert glow("D65") > 0.12
    assert 0 < glow("A") < glow("D65") / 3


def test_wrong_and_dead_lamps():
    assert lit("empty", faults=["wrong-lamp"]).lit() == "A"
    assert lit("empty", faults=["wrong-lamp"], lamps=["D65"]).lit() == "A"
    assert lit("empty", faults=["wrong-lamp"]).expose(0.1).mean() == pytest.approx(
        lit("empty", "A").expose(0.1).mean(), rel=0.001
    )
    assert lit("empty", faults=["lamp-dead"]).expose(0.2).mean() < 1


def test_a_warming_lamp_settles_after_each_switch():
    cabinet, warm = lit("empty", faults=["lamp-warming"]), tile_series(lit("empty"), 1)[0]
    for _ in range(2):
        tiles = tile_series(cabinet, 7) / warm
        assert tiles[0, 1] < 0.8
        assert tiles[0, 0] / tiles[0, 2] > 1.05
        assert tiles[-1] == pytest.approx(1, abs=0.004)
        cabinet.switch(None)
        cabinet.switch("D65")


def test_an_unsteady_lamp_never_gives_two_like_frames():
    steps = np.diff(np.log(tile_series(lit("empty", faults=["lamp-unsteady"]), 15)), axis=0)
    assert np.abs(steps).max(axis=1).min() > 0.025


def test_flicker_leaves_bands_that_move():
    cabinet = lit("flat-board", faults=["lamp-flicker"])
    rows = [cabinet.expose(0.1)[::2, 401::2].mean(axis=1) for _ in range(4)]
    assert np.log(rows[1:] / rows[0]).std(axis=1).max() > 0.03


def test_room_light_shows_with_the_lamps_off():
    assert rgb(lit("white", None, ["stray-light"]).expose(0.2))[1] > 500


@pytest.mark.parametrize(
    ("fault", "patch", "low", "high"),
    [
        ("glare", "I1", 4, 20),
        ("soiled-chart", "N10", 0.6, 0.9),
        ("chart-missing", "A1", 0.15, 0.25),
        ("chart-covered", "L1", 10, 100),
        ("chart-covered", "A1", 0.99, 1.01),
        ("tile-covered", "tile", 0.2, 0.6),
    ],
)
def test_a_scene_fault_changes_the_picture_until_it_is_cleared(fault, patch, low, high):
    cabinet = lit("sg")
    box = {**patch_boxes(cabinet), "tile": cabinet.tile_box}[patch]
    sound = rgb(cabinet.expose(0.2), box)[1]
    cabinet.faults.add(fault)
    assert low < rgb(cabinet.expose(0.2), box)[1] / sound < high
    cabinet.faults.clear()
    assert rgb(cabinet.expose(0.2), box)[1] == pytest.approx(sound, rel=0.02)


def test_a_sample_moves_once_between_two_lamps():
    cabinet = lit("flat-board", faults=["sample-moved"])
    cabinet.expose(0.1)
    cabinet.switch("A")
    cabinet.place("sg")
    cabinet.switch("D65")
    cabinet.expose(0.1)
    before = cabinet.chart_corners()
    assert cabinet.faults == {"sample-moved"}
    cabinet.switch("A")
    assert np.linalg.norm(cabinet.chart_corners() - before, axis=1).min() > 20
    assert not cabinet.faults


def test_an_old_lamp_is_dimmer_and_yellower():
    cabinet = lit("empty")
    new = tile_series(cabinet, 1)[0]
    cabinet.age(lamp=1, soil=0)
    red, green, blue = tile_series(cabinet, 1)[0] / new
    assert green < 0.75
    assert red / blue > 1.1
