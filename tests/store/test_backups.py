"""Backing up a whole home, and restoring it."""

import os
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest

from station.errors import BusyError, InputError, Option
from station.workflows.backup import backup, nightly_backup, restore
from station.workflows.operator import Operator
from station.workflows.station import Station
from station.workflows.verify import verify


def contents(station):
    stored = station.standards.list(), station.log.search(), station.store.versions()
    return *stored, station.settings.booth, Station(station.home, simulated=True).log.search()


@pytest.fixture
def file(lab, tmp_path):
    return backup(lab, tmp_path / "backup.zip").path


def test_everything_comes_back_on_another_machine(lab, log_one, tmp_path):
    log_one(Station(simulated=True))
    restore(Station(tmp_path / "other"), backup(lab, tmp_path / "backup.zip").path)
    other = Station(tmp_path / "other")
    assert contents(other) == contents(lab) and verify(other) == []


def test_a_backup_made_while_others_measure_is_sound(lab, log_one, tmp_path):
    with lab.locked(), ThreadPoolExecutor() as pool:
        measuring = pool.submit(lambda: [log_one(Station(), b"%d" % n) for n in range(20)])
        files = [backup(lab, tmp_path / f"{number}.zip").path for number in range(3)]
        measuring.result()
    for file in files:
        assert restore(Station(tmp_path / file.stem), file).damage == ()


def test_a_home_is_replaced_only_on_request_and_is_kept(lab, file, log_one):
    log_one(lab)
    with pytest.raises(InputError) as refusal:
        restore(lab, file)
    assert refusal.value.remedies == [Option("replace")] and len(lab.log.search()) == 4
    kept = restore(lab, file, replace=True).replaced
    assert (len(Station().log.search()), len(Station(kept).log.search())) == (3, 4)
    assert verify(Station()) == verify(Station(kept)) == []


def test_no_restore_runs_during_a_job(lab, file):
    with lab.locked(), pytest.raises(BusyError):
        restore(Station(), file, replace=True)


@pytest.mark.parametrize("harm", ["cut short", "one byte", "another zip"])
def test_a_bad_backup_changes_nothing(lab, home, file, flip, harm):
    if harm == "cut short":
        os.truncate(file, file.stat().st_size - 100)
    elif harm == "one byte":
        flip(file, file.read_bytes().index(b"frame 1"))
    else:
        zipfile.ZipFile(file, "w").close()
    before = contents(lab)
    with pytest.raises(InputError):
        restore(lab, file, replace=True)
    assert contents(Station()) == before and not [*home.glob("replaced-*")]


def test_a_backup_of_a_damaged_home_says_so_both_ways(lab, home, tmp_path):
    next(home.glob("raw/*/*.raw")).unlink()
    made = backup(lab, tmp_path / "backup.zip")
    with pytest.raises(InputError) as refusal:
        restore(Station(tmp_path / "other"), made.path)
    assert len(made.damage) == 1 and refusal.value.remedies == [Option("damaged")]
    assert len(restore(Station(tmp_path / "other"), made.path, damaged=True).damage) == 1


def test_a_restore_cut_short_at_any_rename_leaves_one_whole_home(lab, file, log_one, monkeypatch):
    rename = Path.rename
    for last in count():
        log_one(Station(), b"since the backup")
        before, done = len(Station().log.search()), count()

        def dying(path, target, last=last, done=done):
            if next(done) >= last:
                raise SystemExit
            return rename(path, target)

        with monkeypatch.context() as patch, suppress(SystemExit):
            patch.setattr(Path, "rename", dying)
            restore(Station(), file, replace=True)
            break
        assert len(Station().log.search()) == (3 if last else before) and verify(Station()) == []
    assert last > 8


def test_nights_keep_the_newest_backups_and_never_drop_one_for_a_damaged_one(
    lab, home, clock, tmp_path
):
    assert nightly_backup(lab, Operator()) is None
    lab.settings.nightly.backup_folder, lab.settings.nightly.backups_kept = tmp_path / "nights", 2
    made = []
    for days in 400, 0, -400:  # a wrong clock must not decide which goes
        clock(days=days)
        made.append(nightly_backup(lab, Operator()).path)
    assert sorted((tmp_path / "nights").iterdir()) == made[1:]
    next(home.glob("raw/*/*.raw")).unlink()
    made.append(nightly_backup(lab, Operator()).path)
    assert sorted((tmp_path / "nights").iterdir()) == made[1:]


def test_backups_kept_in_the_home_are_not_backed_up(lab):
    lab.settings.nightly.backup_folder = Path("backups")
    assert len({nightly_backup(lab, Operator()).files for _ in range(2)}) == 1
