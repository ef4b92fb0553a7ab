"""Refusals known by their typed remedy, which outlasts any rewording."""

import pytest

from station.errors import InputError


def refused(*remedies):
    """As `pytest.raises`, for an InputError that offers just these remedies."""
    return pytest.raises(InputError, check=lambda error: error.remedies == list(remedies))
