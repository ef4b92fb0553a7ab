import numpy as np
import pytest

from station.errors import FrameError
from station.imaging.flat import from_board


def light(x, y):
    tilt = np.stack([0.2 * x, 0.1 * x, -0.1 * y], axis=-1) / 600
    return np.exp(tilt - (((x - 300) ** 2 + (y - 200) ** 2) / 500**2)[..., None])


def board():
    return 8000 * light(*np.meshgrid(np.arange(600.0), np.arange(400.0)))


def test_each_channel_is_fitted_past_a_tile_and_a_mark(frame_of):
    image = board()
    image[30:80, 30:80] *= 1.1
    image[250:262, 400:415] *= 0.5
    flat = from_board(frame_of(image, noise=40))
    points = np.array([[300.0, 200], [100, 120], [407, 256], [560, 370]])
    ratio = flat.at(points) / light(*points.T)
    assert ratio / ratio[0] == pytest.approx(1, abs=0.003)


def test_it_holds_only_where_the_board_lies(frame_of):
    image = board()
    image[:, 450:] *= 0.2
    flat = from_board(frame_of(image, noise=20))
    assert flat.covers(np.array([[20.0, 20], [420, 380]]))
    assert not flat.covers(np.array([[470.0, 200]]))


def test_a_chart_is_no_board(frame_of):
    squares = np.random.default_rng(0).uniform(0.1, 1, (10, 15, 3)).repeat(40, 0).repeat(40, 1)
    with pytest.raises(FrameError, match="No flat board"):
        from_board(frame_of(board() * squares))
