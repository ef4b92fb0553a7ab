import cv2
import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image

from station.charts.finder import find_chart
from station.charts.photo import load_photo
from station.config.limits import FixedLimits
from station.errors import InputError

WRITERS = {
    "plain.JPG": lambda path, rgb: Image.fromarray(rgb).save(path),
    "cmyk.jpg": lambda path, rgb: Image.fromarray(rgb).convert("CMYK").save(path),
    "grey.png": lambda path, rgb: Image.fromarray(rgb).convert("L").save(path),
    "alpha.png": lambda path, rgb: Image.fromarray(rgb).convert("RGBA").save(path),
    "palette.png": lambda path, rgb: Image.fromarray(rgb).quantize().save(path),
    "no suffix": lambda path, rgb: Image.fromarray(rgb).save(path, "PNG"),
    "deep.png": lambda path, rgb: cv2.imwrite(str(path), rgb[..., ::-1] * np.uint16(257)),
    "lzw.tif": lambda path, rgb: Image.fromarray(rgb).save(path, compression="tiff_lzw"),
    "linear.tiff": lambda path, rgb: tifffile.imwrite(path, np.uint16(rgb) ** 2 // 16),
    "grey.tif": lambda path, rgb: tifffile.imwrite(path, rgb[..., 1] * np.uint16(257)),
    "alpha.tif": lambda path, rgb: tifffile.imwrite(
        path, np.dstack([rgb, 0 * rgb[..., 0] + 255]) * np.uint16(257)
    ),
    "float.tif": lambda path, rgb: tifffile.imwrite(
        path, np.float32(rgb / 255) ** 2, photometric="rgb"
    ),
    "planes.tif": lambda path, rgb: tifffile.imwrite(
        path, np.moveaxis(rgb, 2, 0) * np.uint16(257), photometric="rgb", planarconfig="separate"
    ),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_kind_of_file_gives_the_same_corners(tmp_path, draw, classic, name):
    image, corners = draw(classic)
    WRITERS[name](tmp_path / name, image)
    pixels = load_photo(tmp_path / name).pixels
    assert find_chart(pixels, classic) == pytest.approx(corners, abs=1.5)


def test_a_phone_photo_is_taken_as_it_is_shown(tmp_path, draw, classic):
    image, corners = draw(classic)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(image)).save(tmp_path / "phone.jpg", exif=exif)
    pixels = load_photo(tmp_path / "phone.jpg").pixels
    assert find_chart(pixels, classic) == pytest.approx(corners, abs=1.5)


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.nef"])
@pytest.mark.parametrize("content", [b"", b"words", b"\x89PNG\r\n", b"II*\0", b"II*\0\x08\0\0\0"])
def test_what_is_no_picture_is_refused(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match="damaged, or is no raw file"):
        load_photo(tmp_path / name)


@pytest.mark.parametrize("name", ["plain.JPG", "grey.png", "float.tif"])
def test_the_size_limit(tmp_path, monkeypatch, draw, classic, name):
    monkeypatch.setattr("station.charts.photo.FIXED", FixedLimits(picture_pixels=800 * 600 - 1))
    WRITERS[name](tmp_path / name, draw(classic)[0])
    with pytest.raises(InputError, match="megapixels"):
        load_photo(tmp_path / name)


@pytest.mark.slow
def test_the_command_with_a_users_layout_and_an_overlay(station, home, tmp_path, draw, classic):
    image, corners = draw(classic)
    photo, overlay = tmp_path / "photo.png", tmp_path / "overlay.png"
    Image.fromarray(image).save(photo)
    (home / "charts").mkdir(parents=True)
    (home / "charts" / "mine.yaml").write_text("rows: 4\ncolumns: 6\npatch_fraction: 0.8")
    done = station("find-chart", photo, "--chart", "mine", "--overlay", overlay, "--json")
    assert done.json["corners"] == pytest.approx(corners, abs=1.5)
    drawn = np.array(Image.open(overlay))
    for x, y in np.int_(2 * classic.quads(corners, 0.7)[8]):
        assert drawn[y - 3 : y + 4, x - 3 : x + 4].min(axis=2).max() > 200

    refusal = station("find-chart", photo, "--chart", "mine", "--overlay", photo, code=2)
    assert "also an input" in refusal.stderr
    assert np.array_equal(Image.open(photo), image)


@pytest.mark.slow
def test_real_raw_files(station, data):
    done = station("find-chart", data / "raw/colorchart.dng", "--chart", "classic", "--json")
    truth = np.array([[714.7, 625.5], [1251.4, 613.8], [1257.3, 920.4], [702.7, 929.9]])
    assert done.json["corners"] == pytest.approx(truth, abs=3)
    done = station("find-chart", data / "raw/RAW_NIKON_D1.NEF", "--chart", "classic", code=2)
    assert "No chart found" in done.stderr
