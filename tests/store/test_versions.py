import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml

from profiles.errors import DamagedError, NewerFormatError, StoreError
from profiles.store import Identity, Store


def test_a_version_reads_back_and_is_not_active_yet(store, identity, folder):
    details = {"gain": np.float32(0.5), "lamps": ("A", "no"), "lost": float("nan")}
    arrays = {"names": np.array(["A1", "é"]), "flat": np.eye(2, dtype=np.float32)}
    version = store.add(identity, details, arrays, by="tester")

    assert store.get(f" {version.id.upper()} ") == version
    assert version.details == {"gain": 0.5, "lamps": ["A", "no"], "lost": None}
    assert store.active(identity) is None
    for name, array in store.arrays(version).items():
        np.testing.assert_array_equal(array, arrays[name], strict=True)
    manifest = yaml.safe_load((folder(version) / "manifest.yaml").read_text())
    assert (manifest["format"], manifest["booth"]) == (1, "Dye house")
    assert manifest["details"] == version.details


def test_objects_are_never_pickled(store, identity):
    with pytest.raises(ValueError, match="pickle"):
        store.add(identity, {}, {"x": np.array([{}])}, by="tester")
    assert store.versions() == []


def test_rollback_twice_goes_back_twice(store, identity, add):
    first, second, third = add(), add(), add()
    store.activate(third.id, by="tester")
    assert store.rollback(identity, by="tester") == second
    assert store.rollback(identity, by="tester") == first
    with pytest.raises(StoreError, match="No earlier profile"):
        store.rollback(identity, by="tester")
    assert [version.active for version in store.versions()] == [True, False, False]

    store.activate(third.id, by="tester")
    assert store.rollback(identity, by="tester") == first


def test_rollback_passes_over_removed_and_damaged_versions(store, identity, add, folder, flip):
    first, removed, damaged, _ = add(), add(), add(), add()
    store.remove(removed.id)
    flip(folder(damaged) / "arrays.npz")
    assert store.rollback(identity, by="tester") == first


def test_last_attended_ignores_nights_and_what_was_rolled_back(store, identity, add):
    accepted = add()
    add(attended=False)
    night = add(attended=False)
    add()
    store.rollback(identity, by="tester")
    assert store.last_attended(identity) == accepted
    for kept in (accepted, night):
        with pytest.raises(StoreError, match="activate another"):
            store.remove(kept.id)

    store.activate(night.id, by="tester")
    assert store.last_attended(identity) == night


def test_a_rejected_version_is_kept_but_never_activated(store, identity, add):
    good, bad = add(), add(rejected=["The chart is soiled."])
    with pytest.raises(StoreError, match="soiled"):
        store.activate(bad.id, by="tester")
    assert store.active(identity) == good
    assert store.get(bad.id).rejected == ("The chart is soiled.",)


def test_odd_names_neither_escape_nor_collide(store, add, tmp_path):
    booths = ["a", "A", "a ", "../../../out", "/etc", "..", "", "a\0\n\x85", "色", "彩", "\udc80"]
    booths += ["x" * 5000, "x" * 5001, "*", ".partial-", "CON"]
    identities = [Identity("D7000", "1", booth) for booth in booths]
    identities += [Identity("a b", "c", "d"), Identity("a", "b c", "d")]
    versions = [add(identity) for identity in identities]

    assert [store.active(identity) for identity in identities] == versions
    assert len({identity.folder_name.lower() for identity in identities}) == len(identities)
    assert {path.parents[2] for path in tmp_path.rglob("manifest.yaml")} == {store.root}
    elsewhere = Store(tmp_path / "elsewhere")
    for version in versions:
        store.export(version.id, tmp_path / "moved")
        assert elsewhere.import_(tmp_path / "moved") == version


def test_an_accent_is_the_same_however_it_is_encoded(store, add):
    version = add(Identity("D7000", "1", "Caf\u00e9"))
    assert store.active(Identity("D7000", "1", "Cafe\u0301")) == version


@pytest.mark.parametrize("id", ["", "..", "../x", "*", "20270101-0000", "x" * 5000])
def test_an_unknown_id_is_refused(store, add, id):
    add()
    with pytest.raises(StoreError, match="There is no profile"):
        store.get(id)


def test_verify_finds_a_flip_of_any_byte(store, add, flip):
    add()
    files = [path for path in store.root.glob("*/**/*") if path.is_file()]
    assert len(files) == 4
    for path in files:
        for position in range(0, path.stat().st_size, 50 if path.suffix == ".npz" else 1):
            flip(path, position)
            assert store.verify(), (path.name, position)
            flip(path, position)
    assert store.verify() == []


@pytest.mark.parametrize("name", ["manifest.yaml", "index.json", "arrays.npz"])
@pytest.mark.parametrize("missing", [False, True])
def test_a_damaged_version_is_never_used_and_hides_no_other(
    store, add, folder, flip, name, missing
):
    good, bad = add(), add()
    (Path.unlink if missing else flip)(folder(bad) / name)
    with pytest.raises(DamagedError, match=name):
        store.arrays(bad)
    with pytest.raises(DamagedError):
        store.activate(bad.id, by="tester")
    assert store.versions() == [good]
    assert [problem.id for problem in store.verify()] == [bad.id]


def test_a_vanished_active_version_is_a_problem(store, identity, add, folder):
    first, gone = add(), add()
    shutil.rmtree(folder(gone))
    assert [problem.id for problem in store.verify()] == [gone.id]
    with pytest.raises(DamagedError):
        store.active(identity)
    assert store.roll_back_from(gone.id, by="tester") == first


def test_a_version_copied_to_another_booth_is_not_used(store, add, folder):
    ours, theirs = add(), add(Identity("D850", "2", "Lab"))
    shutil.rmtree(folder(ours))
    shutil.copytree(folder(theirs), folder(ours))
    with pytest.raises(DamagedError, match="moved"):
        store.active(ours.identity)


def test_activating_mends_a_damaged_history_and_keeps_it(store, identity, add, folder, flip):
    version = add()
    flip(folder(version).with_name("history.json"))
    with pytest.raises(DamagedError, match="activate the one"):
        store.active(identity)
    assert store.versions() == [version]

    store.activate(version.id, by="tester")
    assert store.active(identity) == version
    assert store.verify() == []
    assert len(list(store.root.glob("*/damaged-*"))) == 1


def test_newer_formats_are_refused_and_left_alone(store, identity, add, folder):
    old, new = add(), add()
    (folder(new) / "manifest.yaml").write_text("format: 2\nlayout: unknown\n")
    with pytest.raises(NewerFormatError, match=r"format 2.*upgrade"):
        store.active(identity)
    assert store.versions() == [old]

    history = folder(new).with_name("history.json")
    history.write_text('{"format": 2}')
    with pytest.raises(NewerFormatError):
        store.activate(old.id, by="tester")
    assert history.read_text() == '{"format": 2}'


def test_listing_imports_nothing_heavy(store, add):
    add()
    script = (
        "import sys, pathlib, profiles.store as s;"
        "assert s.Store(pathlib.Path(sys.argv[1])).versions();"
        "print(*{'numpy', 'pydantic', 'yaml', 'filelock'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, store.root]).strip() == b""
