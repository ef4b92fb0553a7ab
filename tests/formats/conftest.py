import numpy as np
import pytest

from station.errors import InputError
from station.spectra.formats import read_spectra
from station.spectra.types import WAVELENGTHS


@pytest.fixture
def colours():
    """Three spectra at 400 to 700 nm, as fractions with four decimals."""
    rise = 1 / (1 + np.exp((580 - WAVELENGTHS) / 15))
    return np.round([0.04 + 0.7 * rise, 0.5 - 0.45 * rise, 0.3 + 0.01 * rise], 4)


@pytest.fixture
def saved(tmp_path):
    def save(text, name="file.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


@pytest.fixture
def refusal(saved):
    """The message with which a text is refused."""

    def refuse(text, read=read_spectra, **options):
        with pytest.raises(InputError) as caught:
            read(saved(text), **options)
        return str(caught.value)

    return refuse
