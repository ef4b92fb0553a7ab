import io

import numpy as np
import pytest
import tifffile

from station.imaging.raw import decode

BLACK, WHITE = 512, 16383


def dng(rgb, order="RGGB", blacks=(BLACK,) * 4, margin=(0, 0), noise=0):
    """A raw file whose visible area shows `rgb`, in counts above black."""
    top, left = margin
    height, width, _ = rgb.shape
    mosaic = np.full((height + top, width + left), 60000.0)
    for site, (letter, black) in enumerate(zip(order, blacks, strict=True)):
        row, column = divmod(site, 2)
        plane = rgb[row::2, column::2, "RGB".index(letter)]
        mosaic[top + row :: 2, left + column :: 2] = plane + black
    mosaic += np.random.default_rng(0).normal(0, noise, mosaic.shape)
    tags = [
        (50706, "B", 4, (1, 4, 0, 0)),
        (33421, "H", 2, (2, 2)),
        (33422, "B", 4, tuple("RGB".index(letter) for letter in order)),
        (50713, "H", 2, (2, 2)),
        (50714, "H", 4, blacks),
        (50717, "H", 1, WHITE),
        (50829, "H", 4, (top, left, height + top, width + left)),
    ]
    file = io.BytesIO()
    counts = mosaic.round().clip(0, WHITE).astype(np.uint16)
    tifffile.imwrite(file, counts, photometric="cfa", extratags=tags)
    return file.getvalue()


@pytest.fixture
def frame_of():
    return lambda rgb, **options: decode(dng(rgb, **options))
