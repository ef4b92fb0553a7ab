import numpy as np
import pytest

from station.charts.finder import find_chart
from station.errors import FrameError
from tests.support.photo_variations import FINDABLE, UNUSABLE, layout, read_photos


@pytest.fixture(scope="module")
def photos(data):
    return list(read_photos(data / "photos"))


def some(photos, variation):
    """An SG and two Classics, varied; other ones for each variation."""
    rng = np.random.default_rng(list(variation.__name__.encode()))
    for name, count in ("sg", 1), ("classic", 2):
        for photo in rng.choice([p for p in photos if p.chart == name], count, replace=False):
            yield variation(photo, rng)


def test_every_chart_is_found(photos):
    errors = [p.error(find_chart(p.image, layout(p.chart))) for p in photos if p.chart]
    assert len(errors) == 22
    assert max(errors) < 0.06


@pytest.mark.parametrize("name", ["sg", "classic"])
def test_every_other_chart_is_refused(photos, name):
    for photo in (photo for photo in photos if photo.chart != name):
        with pytest.raises(FrameError, match="No chart found"):
            find_chart(photo.image, layout(name))


@pytest.mark.parametrize("variation", FINDABLE)
def test_varied_photos(photos, variation):
    for photo in some(photos, variation):
        assert photo.error(find_chart(photo.image, layout(photo.chart))) < 0.15, photo.name


@pytest.mark.parametrize("variation", UNUSABLE)
def test_unusable_photos(photos, variation):
    for photo in some(photos, variation):
        with pytest.raises(FrameError, match="No chart found"):
            find_chart(photo.image, layout(photo.chart))
