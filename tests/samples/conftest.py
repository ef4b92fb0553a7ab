import pytest

from tests.support.sample_lab import SampleLab


@pytest.fixture
def lab(studio_template, home):
    return SampleLab(studio_template, home)
