"""Finding pieces in raw files that owe nothing to the simulated cabinet: drawn ones, and real."""

import cv2
import numpy as np
import pytest

from hardware_mocks.nikon.nef import write_nef
from station.errors import FrameError
from station.quality.tolerance import Tolerance
from station.workflows.job import Job
from station.workflows.measure import measure
from station.workflows.station import Station

pytestmark = pytest.mark.slow

WAVELENGTHS = np.arange(400, 701, 10)
CAMERA = np.exp(-(((WAVELENGTHS - np.array([[600], [535], [460]])) / 45) ** 2))
GREY, BEIGE, BLACK = np.full(31, 0.2), np.linspace(0.2, 0.5, 31), np.full(31, 0.025)


@pytest.fixture
def classic(data):
    table = np.genfromtxt(data / "spectra" / "classic.csv", delimiter=",", skip_header=1)
    return table[:, 1::2]


@pytest.fixture
def calibrated(station, home, data):
    """Gives the function that measures a raw file, by a calibration from this one."""

    def calibrate(file):
        reference = data / "spectra" / "classic.csv"
        station("calibrate", "--raw", file, "--chart", "classic", "--reference", reference)
        return lambda file, **job: measure(Station.open(home), Job(raw_files=file, **job))

    return calibrate


def drawn(path, floor, pieces, grain=0):
    """One lamp and no tile. Each piece is its spectrum, x, y, width and height."""
    random, weights = np.random.default_rng(0), 12000 * CAMERA / CAMERA.sum(axis=1).max()
    felt = cv2.GaussianBlur(random.standard_normal((600, 900)), (0, 0), 1.5)
    light = (1 + grain * felt / felt.std())[..., None] * (weights @ floor)
    for spectrum, x, y, width, height in pieces:
        light[y : y + height, x : x + width] = weights @ spectrum
    light = cv2.GaussianBlur(light, (0, 0), 0.8)
    mosaic = light[..., 1].copy()
    mosaic[::2, ::2], mosaic[1::2, 1::2] = light[::2, ::2, 0], light[1::2, 1::2, 2]
    counts = (random.poisson(2.5 * mosaic) / 2.5).astype(np.uint16)
    path.write_bytes(write_nef(counts, shutter=0.1, aperture=8, iso=100, model="D7000", serial="7"))
    return path


def in_rows(spectra, columns, corner, pitch, size):
    places = (np.add(corner, np.multiply(pitch, divmod(n, columns)[::-1])) for n in range(48))
    return [(each, *place, *size) for each, place in zip(spectra, places, strict=False)]


def chart(classic):
    return [(BLACK, 110, 70, 680, 460), *in_rows(classic, 6, (130, 90), (110, 110), (90, 90))]


def nearest(regions, spectra):
    labs = Tolerance().lab(spectra)
    return [np.linalg.norm(labs - each.reading.lab(), axis=1).argmin() for each in regions]


@pytest.mark.parametrize(("floor", "grain"), [(BEIGE, 0), (GREY, 0.04)], ids=["tinted", "felt"])
def test_the_floor_is_never_measured_for_the_sample(calibrated, classic, tmp_path, floor, grain):
    measured = calibrated(drawn(file := tmp_path / "a.nef", floor, chart(classic), grain))
    for place in (600, 350, 120, 120), (700, 400, 200, 200):  # the second runs out of the view
        regions = measured(drawn(file, floor, [(classic[14], *place)], grain)).regions
        assert nearest(regions, classic) == [14]
    with pytest.raises(FrameError):
        measured(drawn(file, floor, [], grain))


def test_full_trays_lose_no_piece(calibrated, classic, tmp_path):
    measured = calibrated(drawn(file := tmp_path / "a.nef", GREY, chart(classic)))
    close = in_rows(classic[:12], 4, (150, 100), (150, 130), (142, 122))
    regions = measured(drawn(file, BLACK, close), find=True).regions
    assert nearest(regions, classic) == [*range(12)]
    spectra = np.array([*classic[:8], 1.15 * GREY, *classic[9:12]])
    to_the_edge = in_rows(spectra, 4, (16, 15), (225, 200), (192, 170))
    regions = measured(drawn(file, GREY, to_the_edge), find=True).regions
    assert nearest(regions, spectra) == [*range(12)]


def test_a_real_chart_among_clutter_is_a_card_of_swatches(calibrated, classic, data):
    file = data / "raw" / "d2h_classic_sunlit.nef"
    found = calibrated(file)(file, find=True)
    assert nearest(found.regions, classic) == [*range(24)]
