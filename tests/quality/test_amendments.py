"""Correcting the log, and what lists of lots make of it."""

import csv
from datetime import timedelta

import numpy as np
import pytest

from station.errors import InputError
from station.measuring.logged_readings import verdicts_on_spectra
from station.quality.tolerance import Tolerance
from station.records.measurement import Measurement, Region
from station.records.reading import Reading
from station.records.standards import Standard
from station.reports.certificate import certificate
from station.reports.export import export
from station.spectra.formats import read_spectra
from station.times import now
from station.workflows import amend
from station.workflows.lots import lots_of, nearest_to
from station.workflows.station import Station
from station.workflows.tolerances import set_tolerance


def grey(level):
    return Reading(reflectance=[level] * 31, source="instrument")


@pytest.fixture
def lab():
    """A station with standards ash and slate, and `lab.tray`, which logs lots against ash."""
    station = Station()
    ash = Standard(name="ash", instrument=grey(0.2))
    station.standards.add([ash, Standard(name="slate", instrument=grey(0.1))])

    def tray(levels, days_ago=0, **fields):
        readings = [*map(grey, levels.values())]
        pieces = zip(levels, readings, verdicts_on_spectra(ash, readings), strict=True)
        regions = [
            Region(
                label=str(n), lot=lot, standard=ash, instrument=r, instrument_verdict=v, **fields
            )
            for n, (lot, r, v) in enumerate(pieces, 1)
        ]
        time = now() - timedelta(days=days_ago)
        return station.log.append(Measurement(time=time, regions=regions)).id

    station.tray = tray
    return station


def names(lots):
    return [lot.name for lot in lots.lots]


def table(station, path):
    export(station.log.stored(), path)
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_corrected_lot_shows_everywhere_with_its_history(lab, tmp_path):
    id = lab.tray({"L1": 0.2, "L2": 0.2})
    amend.correct_lot(lab, id, "L9", '=wrong "label"', region="L2", by="night shift")
    assert names(lots_of(lab, "ash")) == ["L1", "L9"]
    assert [state.lot for state in lab.log.history(id)] == ["L1, L2", "L1, L9"]
    assert (len(lab.log.search(text="L9")), lab.log.search(text="L2")) == (1, [])
    row = table(lab, tmp_path / "log.csv")[1]
    assert row["lot"] == "L9" and None not in row
    for text in row["amendments"], certificate(lab.log.get(id)):
        assert all(word in text for word in ("L2", "night shift", "wrong"))


def test_a_correction_needs_a_reason_and_one_clear_lot(lab):
    id = lab.tray({"2": 0.2, "1": 0.2})
    for reason, region in (" ", "lot 1"), ("why", None), ("why", "1"), ("why", "7"):
        with pytest.raises(InputError):
            amend.correct_lot(lab, id, "new", reason, region=region)
    assert len(lab.log.history(id)) == 1
    assert amend.correct_lot(lab, id, "new", "why", region="lot 1").lot == "2, new"


def test_what_is_void_does_not_count_until_it_is_reinstated(lab, tmp_path):
    tray, single = lab.tray({"L1": 0.2, "L2": 0.3}), lab.tray({"L3": 0.2})
    assert amend.void(lab, tray, "creased", region="L2").outcome == "pass"
    amend.void(lab, single, "wrong side up")
    assert names(lots_of(lab, "ash")) == ["L1"]
    assert [m.id for m in lab.log.search(outcome="pass")] == [tray]
    assert [row["outcome"] for row in table(lab, tmp_path / "log.csv")] == ["void", "pass"]
    export(lab.log.search(), tmp_path / "log.qtx")
    assert [each.name for each in read_spectra(tmp_path / "log.qtx")] == ["ash", "L1"]
    assert "VOID" in certificate(lab.log.get(single))
    for id in tray, single:
        amend.reinstate(lab, id, "it was right")
        with pytest.raises(InputError):
            amend.reinstate(lab, id, "again")
    assert names(lots_of(lab, "ash")) == ["L1", "L2", "L3"]


def test_a_lot_is_judged_again_against_the_right_standard(lab):
    id = lab.tray({"L1": 0.2, "L2": 0.1}, decision="reject")
    ((_, nearest),) = nearest_to(lab, lab.log.get(id), "L2")
    assert [each.standard.name for each in nearest] == ["slate", "ash"]
    again = amend.rejudge(lab, id, "slate", "filed wrongly", region="L2")
    assert (again.outcome, [r.decision for r in again.regions]) == ("pass", ["reject", None])
    assert (names(lots_of(lab, "ash")), names(lots_of(lab, "slate"))) == (["L1"], ["L2"])


def test_a_stained_piece_does_not_pass_by_being_judged_again(lab):
    id = lab.tray({"L1": 0.1}, flawed=True)
    assert amend.rejudge(lab, id, "slate", "filed wrongly").outcome == "withheld"
    set_tolerance(lab, "slate", Tolerance(limit=2))
    assert lots_of(lab, "slate").tally == "1 withheld"


def test_the_latest_measurement_of_a_lot_counts(lab):
    first = lab.tray({"L1": 0.3}, days_ago=2)
    lab.tray({"l1": 0.2})
    (lot,) = lots_of(lab, "ash").lots
    assert (lot.outcome, lot.earlier) == ("pass", (first,))
    assert lots_of(lab, "ash", repeats=True).tally == "1 pass, 1 fail"
    assert lots_of(lab, "ash", until=now() - timedelta(days=1)).tally == "1 fail"
    with pytest.raises(InputError):
        lots_of(lab, "ash", ["L7"])


def test_lots_that_pass_rank_first(lab):
    lab.tray(dict(zip("abcde", 0.2 * np.array([1.2, 1.02, 0.97, 1, 0.99]), strict=True)))
    assert lots_of(lab, "ash").ranking == [3, 4, 1, 2, 0]
    set_tolerance(lab, "ash", Tolerance(dL=(-1, 0.1)))
    assert lots_of(lab, "ash").ranking == [3, 4, 2, 1, 0]


def test_groups_are_cut_one_after_the_other(lab):
    lab.tray({"a": 0.2, "b": 0.25, "c": 0.201, "d": 0.251})
    sorting = lots_of(lab, "ash").sorted_by_shade(0.5)
    assert sorting.groups[0] == sorting.groups[2] != sorting.groups[1] == sorting.groups[3]
    assert [sorting.groups[index] for index in sorting.order] == [1, 1, 2, 2]
