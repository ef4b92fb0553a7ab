import pytest

from profiles.store import Identity
from station.calibration.changes import Change, changes_between

pytestmark = pytest.mark.slow


def test_an_empty_store(station, home):
    assert station("profiles", "list", "--json").json == []
    assert station("profiles", "verify", "--json").json["ok"]
    assert "station calibrate" in station("profiles", "rollback", code=2).stderr
    assert not home.exists()


def test_one_booth_needs_no_ids(station, add):
    first, second = add(), add(chart="sg")
    listed = station("profiles", "list", "--json").json
    assert [(row["id"], row["active"]) for row in listed] == [(first.id, False), (second.id, True)]
    assert station("profiles", "show", "--json").json["details"]["chart"] == "sg"
    assert station("profiles", "rollback", "--json").json["id"] == first.id
    assert "is now active" in station("profiles", "activate", second.id).stdout


def test_several_booths_need_an_id_only_where_there_is_a_choice(station, store, add):
    first, _ = add(), add()
    lab = Identity("D850", "7", "[red]Lab\x1b[2J")
    lab_first = add(lab)
    assert lab_first.id in station("profiles", "show", code=2).stderr
    assert station("profiles", "rollback", "--json").json["id"] == first.id
    assert station("profiles", "rollback", add(lab).id, "--json").json["id"] == lab_first.id
    listing = station("profiles", "list").stdout
    assert "[red]Lab" in listing and "\x1b" not in listing


def test_damage_is_listed_fails_verify_and_can_be_rolled_back(station, add, folder, flip):
    good, bad = add(), add()
    flip(folder(bad) / "manifest.yaml")
    assert bad.id in station("profiles", "verify", code=1).stdout
    listed = station("profiles", "list", "--json").json
    assert [(row["id"], "problem" in row) for row in listed] == [(good.id, False), (bad.id, True)]
    assert station("profiles", "rollback", "--json").json["id"] == good.id


def test_a_damaged_history_in_one_booth_does_not_block_another(store, add, folder, flip):
    ours, theirs = add(), add(Identity("D850", "7", "Lab"))
    flip(folder(theirs).with_name("history.json"))
    assert store.active_ids() == [ours.id]


def test_export_and_import_between_homes(station, add, tmp_path, monkeypatch):
    version = add()
    station("profiles", "export", version.id, tmp_path / "booth.profile")
    monkeypatch.setenv("STATION_HOME", str(tmp_path / "other"))
    imported = station("profiles", "import", tmp_path / "booth.profile", "--json").json
    assert (imported["id"], imported["active"]) == (version.id, True)


def test_comparing_two_versions(station, store, add):
    old, new = add(optics={"aperture": 8}), add(optics={"aperture": 11}, gain=0.98)
    found = changes_between(store, old, new)
    assert found.changes == [Change("optics.aperture", 8, 11)]
    assert found.reference_delta_e.max == 0
    assert found.response_percent == {"D65": pytest.approx([-2, -2, -2])}
    assert "-2.0 %, -2.0 %" in station("profiles", "diff").stdout


def test_versions_without_common_patches_still_compare(store, identity, add):
    found = changes_between(store, add(), store.add(identity, {}, {}, by="tester"))
    assert Change("lamps", ["D65"], None) in found.changes
    assert (found.reference_delta_e, found.response_percent) == (None, {})
