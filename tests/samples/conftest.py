import pytest

from tests.support.sample_lab import SampleLab
from tests.support.studio import Studio


@pytest.fixture(scope="session")
def sample_studio(tmp_path_factory):
    return Studio(tmp_path_factory.mktemp("samples")), {}


@pytest.fixture
def lab(sample_studio, home):
    return SampleLab(*sample_studio, home)
