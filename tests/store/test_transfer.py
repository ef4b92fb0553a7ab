import io
import zipfile
from dataclasses import replace

import numpy as np
import pytest
import yaml

from profiles.disk import digest, sealed
from profiles.errors import DamagedError, NewerFormatError, StoreError
from profiles.store import Store


@pytest.fixture
def other(tmp_path):
    return Store(tmp_path / "other")


@pytest.fixture
def exported(store, tmp_path):
    def exported(version):
        store.export(version.id, tmp_path / version.id)
        return tmp_path / version.id

    return exported


def zipped(members, method=zipfile.ZIP_STORED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def forged(version, arrays, **changes):
    """The members of an export whose hashes are all correct."""
    manifest = replace(version, arrays_sha256=digest(arrays)).manifest() | changes
    return {"manifest.yaml": sealed(manifest, yaml.safe_dump), "arrays.npz": arrays}


def npz(array, save=np.savez):
    buffer = io.BytesIO()
    save(buffer, x=array)
    return buffer.getvalue()


def claiming_terabytes():
    header = io.BytesIO()
    claim = {"descr": "<f8", "fortran_order": False, "shape": (10**12,)}
    np.lib.format.write_array_header_1_0(header, claim)
    return zipped({"x.npy": header.getvalue()})


def test_import_activates_only_where_nothing_is_active(store, other, identity, add, exported):
    first, second = add(), add(gain=2.0)
    assert other.import_(exported(first)).active
    assert not other.import_(exported(second)).active
    assert other.import_(exported(first)) == other.active(identity) == first
    assert other.versions() == store.versions()
    assert other.arrays(second)["responses"][0, 0] == 2


def test_a_rejected_version_stays_rejected(other, identity, add, exported):
    assert other.import_(exported(add(rejected=["Soiled."]))).rejected == ("Soiled.",)
    assert other.active(identity) is None


def test_import_mends_a_damaged_copy_which_is_never_exported(store, add, exported, folder, flip):
    version = add()
    backup = exported(version)
    flip(folder(version) / "arrays.npz")
    with pytest.raises(DamagedError):
        exported(version)
    assert store.import_(backup).active
    assert store.verify() == []


@pytest.mark.parametrize("damaged", [False, True])
def test_import_never_replaces_another_version(store, add, tmp_path, folder, flip, damaged):
    version = add()
    if damaged:
        flip(folder(version) / "manifest.yaml")
    before = (folder(version) / "arrays.npz").read_bytes()
    (tmp_path / "file").write_bytes(zipped(forged(version, npz(np.ones(2)), booth="Other")))
    with pytest.raises(StoreError, match="different profile"):
        store.import_(tmp_path / "file")
    assert (folder(version) / "arrays.npz").read_bytes() == before


def test_a_flipped_export_is_refused_or_unharmed(other, add, exported, flip):
    version = add()
    path = exported(version)
    refused, positions = 0, range(0, path.stat().st_size, 11)
    for position in positions:
        flip(path, position)
        try:
            assert other.import_(path) == version  # the zip's dates and the like
        except StoreError:
            refused += 1
        flip(path, position)
    assert refused > 0.9 * len(positions)
    assert other.verify() == []


GOOD = npz(np.ones(2))
SHARED = ["repeated"]
UNTRUSTWORTHY = {
    "path as id": lambda v: forged(v, GOOD, id="../../escaped"),
    "path as member": lambda v: forged(v, GOOD) | {"../escaped": b"x"},
    "no arrays": lambda v: {"manifest.yaml": forged(v, GOOD)["manifest.yaml"]},
    "other arrays": lambda v: forged(v, GOOD) | {"arrays.npz": npz(np.zeros(2))},
    "pickle": lambda v: forged(v, npz(np.array([{}]))),
    "false shape": lambda v: forged(v, claiming_terabytes()),
    "compressed arrays": lambda v: forged(v, npz(np.zeros(10**5), np.savez_compressed)),
    "huge manifest": lambda v: forged(v, GOOD) | {"manifest.yaml": b" " * 2**21},
    "deep manifest": lambda v: forged(v, GOOD) | {"manifest.yaml": b"- " * 2000},
    "aliases": lambda v: forged(v, GOOD, details={"a": SHARED, "b": SHARED}),
    "binary details": lambda v: forged(v, GOOD, details={"a": b"x"}),
    "details as list": lambda v: forged(v, GOOD, details=[]),
    "number as booth": lambda v: forged(v, GOOD, booth=7),
    "no time zone": lambda v: forged(v, GOOD, created="2026-01-01T00:00:00"),
}


@pytest.mark.parametrize("case", UNTRUSTWORTHY)
def test_import_trusts_nothing(other, add, tmp_path, case):
    (tmp_path / "file").write_bytes(zipped(UNTRUSTWORTHY[case](add()), zipfile.ZIP_DEFLATED))
    with pytest.raises(StoreError, match="not an exported profile"):
        other.import_(tmp_path / "file")
    assert not other.root.exists()


def test_a_newer_export_is_refused(other, add, tmp_path):
    (tmp_path / "file").write_bytes(zipped(forged(add(), GOOD, format=2) | {"more": b""}))
    with pytest.raises(NewerFormatError):
        other.import_(tmp_path / "file")
