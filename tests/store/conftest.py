import numpy as np
import pytest

from profiles.store import Identity, Store


@pytest.fixture
def store(home):
    return Store(home / "profiles")


@pytest.fixture
def identity():
    return Identity("D7000", "6012345", "Dye house")


@pytest.fixture
def add(store, identity):
    """Store a small version, and activate it unless told otherwise."""

    def add(identity=identity, *, active=True, attended=True, rejected=(), gain=1.0, **details):
        arrays = {"responses": np.full((2, 3), gain), "reflectance": np.full((2, 31), 0.5)}
        arrays["names"] = np.array(["A1", "B1"])
        details = {"lamps": ["D65"], "validation": {"D65": {"delta_e": 0.8}}} | details
        version = store.add(identity, details, arrays, by="tester", rejected=rejected)
        if active and not rejected:
            return store.activate(version.id, by="tester", attended=attended)
        return version

    return add


@pytest.fixture
def folder(store):
    return lambda version: store.root / version.identity.folder_name / version.id


@pytest.fixture
def flip():
    def flip(path, position=None):
        data = bytearray(path.read_bytes())
        data[len(data) // 2 if position is None else position] ^= 1
        path.write_bytes(data)

    return flip
