"""A clock that jumps, and records that no longer open: neither may cost a file."""

import zipfile

import pytest

from station.workflows.backup import backup
from station.workflows.station import Station
from station.workflows.upkeep import let_old_raw_files_go


def kept(home):
    return sorted(path.read_bytes()[0] for path in home.glob("raw/*/*.raw"))


def keeping(days):
    station = Station()
    station.settings.keep_raw_days = days
    return station


@pytest.mark.parametrize("jump", [2, 400])
def test_a_clock_that_jumps_ahead_lets_no_more_go(home, log_one, clock, jump):
    station = keeping(3.5)
    for days in range(5, -1, -1):
        log_one(station, bytes([days]), days_ago=days)
    station.records.raw_files.keep(bytes([9]))  # of a run that was cut short
    clock(days=jump)
    let_old_raw_files_go(station)
    assert kept(home) == [0, 1, 2, 3, 9]
    log_one(station, bytes([10]))
    let_old_raw_files_go(station)
    assert kept(home) == [0, 1, 2, 3, 9, 10]


def test_a_file_logged_while_the_clock_was_behind_is_kept(home, log_one):
    station = keeping(3.5)
    for number, days in enumerate([1, 9000, 0]):
        log_one(station, bytes([number]), days_ago=days)
    assert let_old_raw_files_go(station) == 0


def test_a_lab_that_measures_once_a_week_lets_files_go_too(home, log_one):
    station = keeping(2.5)
    for weeks in range(5, -1, -1):
        log_one(station, bytes([weeks]), days_ago=7 * weeks)
    let_old_raw_files_go(station)
    assert kept(home) == [0, 1, 2, 3]


@pytest.mark.parametrize("spoil", [lambda data: b"x" * len(data), lambda data: data[:5000]])
def test_records_that_no_longer_open_are_backed_up_as_they_are(lab, home, tmp_path, spoil):
    records = home / "records.sqlite"
    records.write_bytes(spoil(records.read_bytes()))
    made = backup(Station(), tmp_path / "backup.zip")
    with zipfile.ZipFile(made.path) as archive:
        assert made.damage and archive.read("records.sqlite") == records.read_bytes()
        assert sum(name.endswith(".raw") for name in archive.namelist()) == 3
