from dataclasses import replace

import cv2
import numpy as np
import pytest

from hardware_mocks.cabinet import Cabinet
from hardware_mocks.scenario import Scenario
from station.charts.finder import find_chart
from station.charts.layout import load_chart
from station.errors import FrameError


@pytest.fixture
def board(tmp_path):
    """Three rows of seven, without nominal colours; drawn, its cells are twice as high as wide."""
    (tmp_path / "board.yaml").write_text("rows: 3\ncolumns: 7\npatch_fraction: 0.7")
    lab = np.random.default_rng(0).uniform((30, -30, -30), (75, 30, 30), (21, 3))
    return load_chart("board", tmp_path), lab


@pytest.mark.parametrize("name", ["sg", "classic"])
@pytest.mark.parametrize("turn", range(4))
def test_each_quarter_turn(draw, name, turn):
    chart = load_chart(name)
    image, corners = draw(chart, corners=np.roll(draw(chart)[1], turn, axis=0))
    assert find_chart(image, chart) == pytest.approx(corners, abs=1.5)


def test_each_chart_is_picked_out_beside_the_other(draw, sg, classic):
    (left, corners), (right, _) = draw(sg), draw(classic)
    both = np.hstack([left, right])
    assert find_chart(both, sg) == pytest.approx(corners, abs=1.5)
    assert find_chart(both, classic) - (800, 0) == pytest.approx(corners, abs=1.5)


def test_neither_chart_passes_for_the_other(draw, sg, classic):
    with pytest.raises(FrameError, match="more patches"):
        find_chart(draw(sg)[0], classic)
    with pytest.raises(FrameError, match="No chart found"):
        find_chart(draw(classic)[0], sg)


def test_a_mirrored_chart_and_one_cut_off_are_named(draw, sg):
    image = draw(sg)[0]
    with pytest.raises(FrameError, match="mirrored"):
        find_chart(image[:, ::-1], sg)
    with pytest.raises(FrameError, match="outside the picture"):
        find_chart(image[:, :650], sg)


@pytest.mark.parametrize("seed", range(5))
def test_the_same_colours_in_another_order_are_refused(draw, classic, seed):
    image = draw(classic, np.random.default_rng(seed).permutation(classic.lab))[0]
    with pytest.raises(FrameError, match="No chart found"):
        find_chart(image, classic)


def test_a_bent_chart_is_refused(draw, sg):
    rows, columns = np.indices((600, 800), np.float32)
    sag = 16 * ((columns - 400) / 260) ** 2
    with pytest.raises(FrameError, match="No chart found"):
        find_chart(cv2.remap(draw(sg)[0], columns, rows + sag, cv2.INTER_LINEAR), sg)


@pytest.mark.parametrize("card", [20, 245])
def test_a_board_without_colours(draw, board, card):
    chart, lab = board
    image, corners = draw(chart, lab, card=card)
    assert find_chart(image, chart) == pytest.approx(corners, abs=1.5)
    with pytest.raises(FrameError, match="7 rows of 3"):
        find_chart(np.rot90(image), chart)
    with pytest.raises(FrameError, match="3 rows of 7"):
        find_chart(image, replace(chart, columns=6, patches=chart.patches[:18]))


def test_with_its_colours_a_board_may_lie_upside_down(draw, board):
    chart, lab = board
    image, corners = draw(chart, lab)
    found = find_chart(image[::-1, ::-1], replace(chart, lab=lab))
    assert found == pytest.approx((799, 599) - corners, abs=1.5)


def test_floats_in_any_unit_with_bad_pixels(draw, classic):
    image, corners = draw(classic)
    linear = (image / 255) ** 2.2 * (4e3, 2e3, 3e2) - 1
    linear[5, 5], linear[9, 50] = np.nan, np.inf
    assert find_chart(linear, classic) == pytest.approx(corners, abs=1.5)


@pytest.mark.parametrize("shape", [(1, 1), (2, 5000), (300, 400)])
@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_pictures_of_nothing(classic, shape, dtype):
    noise = np.random.default_rng(0).integers(0, 256, (*shape, 3)).astype(dtype)
    for image in noise, 0 * noise:
        with pytest.raises(FrameError, match="No chart found"):
            find_chart(image, classic)


def tungsten_frame(item, *faults):
    cabinet = Cabinet(Scenario(seed=1), set(faults))
    cabinet.place(item)
    cabinet.switch("A")
    mosaic = cabinet.expose(0.01 * 12000 / np.percentile(cabinet.expose(0.01), 99.5))
    return cabinet, np.float32(np.dstack([mosaic[::2, ::2], mosaic[::2, 1::2], mosaic[1::2, 1::2]]))


@pytest.mark.parametrize("name", ["sg", "classic"])
@pytest.mark.parametrize("fault", ["glare", "soiled-chart"])
def test_in_the_cabinet_under_tungsten(name, fault):
    cabinet, image = tungsten_frame(name, fault)
    found = 2 * find_chart(image, load_chart(name)) + 0.5
    assert found == pytest.approx(cabinet.chart_corners(), abs=2)


@pytest.mark.parametrize("scene", [["empty"], ["sg", "chart-covered"]])
def test_an_empty_cabinet_and_a_covered_chart(sg, scene):
    with pytest.raises(FrameError, match="No chart found"):
        find_chart(tungsten_frame(*scene)[1], sg)
