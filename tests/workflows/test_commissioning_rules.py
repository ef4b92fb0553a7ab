"""What commissioning makes of its frames, and how it reports that. No device is needed."""

import re
from pathlib import Path

import cv2
import numpy as np
import pytest

from drivers.booth import SerialSwitch
from drivers.camera import Camera
from drivers.spectro import MODELS
from station.calibration import cabinet
from station.calibration.cabinet import LampSample
from station.charts.layout import load_chart
from station.charts.live_picture import decode_view, sharpness, sight
from station.config.limits import FIXED, Limits
from station.errors import FrameError
from station.records.commissioning import Commissioning, Commissionings, Trial, TriedAssumption
from station.reports.commissioning_report import commissioning_report, remarks, trial_rows
from station.workflows.first_steps import note_focused, to_do
from station.workflows.station import Station
from station.workflows.status import status

QUIET = {"steady_level": 0.01, "steady_tint": 0.0005}
WATCHED = 300 * np.linspace(0, 1, 12) ** 2


def warming(time_constant, level=0.3, tint=0.0):
    def light(seconds):
        cold = np.exp(-seconds / time_constant)
        return (1 - level * cold) * np.array([1 + tint * cold, 1, 1])

    samples = [LampSample(seconds, light(seconds)) for seconds in WATCHED]
    return cabinet.warm_up_curve(samples, samples[-1].light)


@pytest.mark.parametrize(
    ("curve", "truly_warm"),
    [
        (warming(20), 20 * np.log(0.3 / 0.03)),
        (warming(30, level=0, tint=0.05), 30 * np.log(0.05 / 0.003)),
    ],
    ids=["level", "colour"],
)
def test_the_wait_covers_a_tubes_warm_up(curve, truly_warm):
    assert truly_warm < cabinet.wait_for(cabinet.seconds_to_warm(curve, QUIET)) < 2.5 * truly_warm


def test_a_lamp_that_is_warm_at_once_needs_no_wait():
    assert cabinet.seconds_to_warm(warming(20, level=0), QUIET) == 0


def test_a_lamp_that_drifts_to_the_end_has_no_warm_up_time():
    assert cabinet.seconds_to_warm(warming(600, tint=0.1), QUIET) is None


@pytest.mark.parametrize("name", cabinet.STEADINESS)
def test_a_threshold_follows_the_cabinet_but_stays_near_the_default(name):
    usual, most = getattr(Limits(), name), cabinet.most_unsteady(name)
    assert cabinet.threshold(name, 0) == pytest.approx(usual / 2)
    assert cabinet.threshold(name, usual / 2) == pytest.approx(1.5 * usual)
    assert 1.4 * most < cabinet.threshold(name, most) == cabinet.threshold(name, 100)


def test_linearity_tells_the_sensor_from_the_shutter():
    seconds = 0.5 ** np.arange(4)
    light = seconds[:, None, None] * np.geomspace(0.02, 0.9, 72).reshape(24, 3)
    assert cabinet.non_linearity(light, seconds) == pytest.approx((0, 0), abs=1e-9)
    bend, _ = cabinet.non_linearity(light * (1 - 0.05 * light), seconds)
    assert bend > FIXED.non_linearity
    for wrong in light**0.8, light * (1 + 0.05 / seconds)[:, None, None]:
        bend, exponent = cabinet.non_linearity(wrong, seconds)
        assert bend < FIXED.non_linearity and exponent > FIXED.shutter_error


def test_placing_scatter_is_a_relative_standard_deviation():
    placements = [0.1, 0.5, 0.8] * np.random.default_rng(0).normal(1, 0.02, (400, 1))
    assert cabinet.placing_scatter(placements) == pytest.approx(0.02, rel=0.1)


@pytest.mark.parametrize("contrast", [60, 200])
def test_sharpness_falls_with_blur_whatever_the_contrast(contrast):
    squares = np.kron(np.indices((8, 12)).sum(axis=0) % 2, np.ones((53, 53)))
    light = ((50 + contrast * squares) / 255) ** 2.2

    def seen(blur):
        grey = 255 * cv2.GaussianBlur(light, (0, 0), blur) ** (1 / 2.2)
        return sharpness(np.dstack([grey.astype(np.uint8)] * 3))

    assert seen(0.5) > seen(1) > FIXED.least_sharpness > seen(2.5) > seen(4)


def test_a_blank_view_has_no_sharpness_and_no_chart():
    seen = sight(np.full((424, 640, 3), 90, np.uint8), load_chart("sg"))
    assert (seen.sharpness, seen.chart, seen.tile, seen.ready) == (0, None, None, False)


@pytest.mark.parametrize("jpeg", [b"", b"\xff\xd8 cut short"])
def test_a_broken_live_view_is_refused(jpeg):
    with pytest.raises(FrameError):
        decode_view(jpeg)


@pytest.mark.parametrize("name", ["sg_d5600_cabinet_A", "classic_d5600_cabinet_D65"])
def test_a_real_cabinet_is_ready_only_in_focus(data, name):
    photo = cv2.imread(str(data / "photos" / f"{name}.jpg"))[..., ::-1]
    view = cv2.resize(photo, (640, 426), interpolation=cv2.INTER_AREA)
    chart = load_chart(name.split("_")[0])
    assert sight(view, chart).ready
    assert not sight(cv2.GaussianBlur(view, (0, 0), 3), chart).ready


def run_with(*trials, booth="booth", **fields):
    return Commissioning(booth=booth, operator="shift", simulated=False, trials=trials, **fields)


def test_each_lamp_has_a_column_and_a_row_has_the_worst_state():
    run = run_with(
        Trial.of_share("Flicker", "D65", 0.001, 0.008, "Replace it."),
        Trial.of_share("Flicker", "A", 0.02, 0.008, "Replace it."),
        Trial(name="Sharpness", state="ok", value=52.4, least=36),
    )
    assert trial_rows(run) == [
        ("Flicker, %", "fault", ["0.10", "2.00"], "≤ 0.8"),
        ("Sharpness", "ok", ["52", ""], "≥ 36"),
    ]
    assert (run.outcome, run.reasons) == ("failed", ["Replace it."])


def test_the_report_says_what_did_not_hold_and_keeps_names_as_text():
    wrong = TriedAssumption(
        device="instrument", key="uv", statement="It has UV.", state="did not hold", seen="No glow."
    )
    run = run_with(booth="<b>one</b>", assumptions=[wrong])
    (remark,) = remarks(run)
    page = commissioning_report(run, "<script>")
    assert "No glow." in remark and remark in page
    assert "<b>one" not in page and "<script>" not in page


def test_the_manual_lists_every_assumption_that_is_tried():
    manual = re.sub(r"\s+", " ", (Path(__file__).parents[2] / "docs" / "hardware.md").read_text())
    devices = [Camera(), SerialSwitch("", {}, "OFF")]
    statements = [each.statement for device in devices for each in device.assumptions()]
    statements += [each for model in MODELS.values() for each in model.inferred.values()]
    assert [each for each in statements if each not in manual] == []


def test_a_new_cabinet_is_led_from_focus_through_commissioning_to_the_chart():
    station = Station()
    steps, runs = [to_do(station, status(station)).step], Commissionings(station.records)
    for done in (
        lambda: note_focused(station),
        lambda: runs.save(run_with(Trial(name="Flicker", state="fault", advice="Replace it."))),
        lambda: runs.save(run_with(booth="another")),
        lambda: runs.save(run_with()),
    ):
        done()
        steps.append(to_do(station, status(station)).step)
    assert steps == ["look", "commission", "commission", "commission", "reference"]
