"""A calibration that has failed or expired gives no verdict, whatever the clock or the disk do."""

import resource
from datetime import datetime, timedelta

import pytest

from hardware_mocks.cabinet import Cabinet
from hardware_mocks.nikon.nef import write_nef
from hardware_mocks.scenario import Scenario
from station.calibration.validity import expires, objection
from station.config.limits import Limits
from station.errors import InputError, Option
from station.records.journal import Transaction
from station.records.reading import Reading
from station.records.references import Reference
from station.records.runs import Run
from station.records.standards import Standard
from station.spectra.types import Geometry
from station.times import now
from station.workflows.calibrate import Plan, calibrate
from station.workflows.check import check, note_failure
from station.workflows.job import Job
from station.workflows.measure import measure
from station.workflows.simulation import simulate
from station.workflows.station import Station
from station.workflows.status import status


@pytest.fixture
def calibrated_now(lab, add):
    return lambda: add(captured=now().isoformat())


@pytest.fixture
def checked(lab, identity):
    """Record a check of the active calibration."""

    def record(passed):
        active, run = status(lab), Run(kind="check", booth=identity.booth, calibration_holds=True)
        run.about(active.profile.id, identity, active.captured)
        if not passed:
            run.reasons.append("It has drifted.")
            note_failure(lab, run, identity)
        run.conclude("passed", "failed")
        lab.runs.save(run)

    return record


@pytest.fixture
def blocked(lab, identity):
    return lambda: bool(objection(Station().runs, identity, status(lab).captured, Limits()))


@pytest.mark.parametrize("hours", [-2, -24 * 400, 2])
def test_a_failure_under_a_wrong_clock_blocks_until_a_later_check_passes(
    clock, checked, blocked, hours
):
    checked(True)
    clock(hours=hours)
    checked(False)
    assert blocked()
    clock(hours=0)
    assert blocked()
    checked(True)
    assert not blocked()


def test_a_failure_blocks_a_calibration_made_while_the_clock_was_ahead(
    clock, calibrated_now, checked, blocked
):
    clock(hours=2)
    calibrated_now()
    clock(hours=0)
    checked(False)
    clock(hours=3)
    assert blocked()


def test_a_calibration_lifts_a_failure_that_is_dated_after_it(
    clock, calibrated_now, checked, blocked
):
    clock(days=3)
    checked(False)
    clock(days=0)
    calibrated_now()
    assert not blocked()


def test_a_rollback_does_not_undo_a_failure(lab, identity, calibrated_now, checked, blocked):
    calibrated_now()
    checked(False)
    lab.store.rollback(identity, by="tester")
    assert blocked()


def test_a_future_date_asks_for_a_check_and_does_not_put_off_the_expiry(
    lab, identity, clock, calibrated_now, checked, blocked
):
    clock(days=300)
    calibrated_now()
    clock(days=0)
    assert blocked() and status(lab).next_step == "check"
    checked(True)
    assert status(lab).next_step == "measure"
    left = expires(lab.runs, identity, status(lab).captured, Limits()) - now()
    assert left / timedelta(days=1) == pytest.approx(Limits().valid_days, abs=0.01)


def test_a_failure_that_cannot_be_saved_blocks_and_is_saved_later(
    lab, identity, checked, blocked, monkeypatch
):
    def full(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Transaction, "append", full)
        with pytest.raises(OSError, match="space"):
            checked(False)
    assert blocked() and status(lab).last_check.outcome == "failed"
    checked(True)
    assert not blocked()
    assert [run.outcome for run in lab.runs.newest_first(identity.booth)] == ["passed", "failed"]


@pytest.mark.slow
def test_a_check_that_fails_with_no_room_to_write_says_so_and_blocks(station, calibrated):

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    station("--sim", "standards", "add", "navy")
    failed = station(
        "--sim", "--fault", "soiled-chart", "check", "--json", code=1, preexec_fn=fill_disk
    )
    assert failed.json["outcome"] == "failed"
    station("--sim", "measure", "--standard", "navy", code=2)


@pytest.mark.slow
def test_a_check_in_the_cabinet_fails_while_the_clock_is_behind(calibrated, clock):
    with simulate(faults=["soiled-chart"]) as sim:
        clock(hours=-2)
        assert check(sim.station).outcome == "failed"
        clock(hours=0)
        assert status(sim.station).next_step == "calibrate"


class FileLab:
    """A lab that works from raw files, whose times the test chooses."""

    def __init__(self, folder):
        self.folder, self.cabinet, self.station = folder, Cabinet(Scenario(seed=1)), Station.open()
        self.cabinet.switch("D65")

    def shoot(self, item, days_ago):
        self.cabinet.place(item)
        camera = {"model": "D7000", "serial": "1", "shutter": 0.2, "aperture": 8, "iso": 100}
        taken = datetime.now() - timedelta(days=days_ago)
        path = self.folder / f"{item}-{days_ago}.nef"
        path.write_bytes(write_nef(self.cabinet.expose(0.2), taken=taken, **camera))
        return path

    def calibrate(self, file):
        patches = list(self.station.chart("sg").patches)
        spectra = {at: Reading(reflectance=self.cabinet.reflectance("sg", at)) for at in patches}
        reference = Reference(
            chart="sg", serial="1", geometry=Geometry.SCE, patches=patches, spectra=spectra
        )
        assert calibrate(self.station, Plan(reference=reference, raw_files=file))[1].active


@pytest.mark.slow
def test_only_a_newer_file_lifts_a_block(tmp_path):
    lab = FileLab(tmp_path)
    lab.calibrate(own := lab.shoot("sg", 3))
    lab.station.settings.limits.drift_max, usual = 1e-6, lab.station.settings.limits.drift_max
    assert check(lab.station, raw_files=lab.shoot("sg", 1)).outcome == "failed"
    lab.station.settings.limits.drift_max = usual
    for older in own, lab.shoot("sg", 2):
        with pytest.raises(InputError):
            check(lab.station, raw_files=older)
    lab.calibrate(own)
    assert status(lab.station).next_step == "calibrate"
    assert check(lab.station, raw_files=lab.shoot("sg", 0)).outcome == "passed"
    assert status(lab.station).next_step == "measure"


@pytest.mark.slow
def test_a_calibration_from_an_old_file_judges_only_files_of_its_day(tmp_path):
    lab = FileLab(tmp_path)
    lab.calibrate(lab.shoot("sg", 100))
    assert (now() - status(lab.station).expires).days == 100 - Limits().valid_days
    then = measure(lab.station, Job(raw_files=lab.shoot("navy", 99)))
    lab.station.standards.add([Standard(name="navy", camera=then.regions[0].camera)])
    batch = measure(lab.station, Job(raw_files=lab.shoot("navy", 98), standard="navy"))
    assert batch.outcome in ("pass", "marginal") and batch.override is None
    with pytest.raises(InputError) as refusal:
        measure(lab.station, Job(raw_files=lab.shoot("navy", 0), standard="navy"))
    assert refusal.value.remedies == [Option("override", "REASON")]
