"""A bundle of traffic holds no names, and gives the same readings and errors when replayed."""

import json
import sys
from contextlib import suppress

import pytest

from drivers.booth import CommandSwitch, SerialSwitch
from drivers.errors import DeviceError
from drivers.replay import ReplayError, replay
from drivers.spectro import MODELS
from drivers.traffic import TrafficBundle
from hardware_mocks.lamp_switch import LampSwitchSimulator


def saved(bundle, folder):
    bundle.save(folder / "traffic.jsonl")
    return folder / "traffic.jsonl"


def received(path):
    events = [json.loads(line) for line in path.read_text().splitlines()]
    return "".join(event[2] for event in events if isinstance(event, list) and event[1] == "<")


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("start", ["instrument-split", "instrument-garbled-once"])
@pytest.mark.slow
def test_an_instruments_bad_day_replays(make_bench, tmp_path, model, start):
    def checkpoint():
        if "instrument-silent" in bench.faults:
            raise InterruptedError

    bundle = TrafficBundle()
    bench = make_bench(model, bundle=bundle, checkpoint=checkpoint)
    driver = bench.driver
    bench.faults.add(start)
    serial = driver.connect().serial
    driver.select(geometry=driver.geometries[0])
    bench.calibrate()
    readings = [driver.measure()]
    if driver.capabilities().has_button:
        driver.poll_button(0.03)
        bench.simulator.press_button()
        readings.append(driver.poll_button(5))
    for fault in "instrument-silent", "instrument-unplugged":
        bench.faults.add(fault)
        bench.await_plug()
        with pytest.raises((DeviceError, InterruptedError)):
            driver.measure()
        bench.faults.clear()
    driver.close()

    path = saved(bundle, tmp_path)
    calls = replay(path)
    assert all(call.as_recorded for call in calls)
    assert [call.result for call in calls if hasattr(call.result, "spectra")] == readings
    assert isinstance(calls[-2].result, DeviceError)
    in_hex = int(serial).to_bytes(4, "little").hex().upper()[:4]
    assert serial not in path.read_text() + received(path)
    assert model != "spectrolino" or not any(
        in_hex in line for line in received(path).split() if line.startswith((":31", ":B6"))
    )
    assert "station-sim" not in path.read_text()


def test_lamp_switches_replay_without_their_commands(tmp_path):
    bundle, secret = TrafficBundle(), "plug.example.test"
    with LampSwitchSimulator(["D65"], lambda _: None, set()) as board:
        serial = SerialSwitch(board.port, board.lines, board.off_line, bundle=bundle)
        serial.select("D65")
    with suppress(DeviceError):
        serial.off()
    serial.close()
    ran = tmp_path / "ran"
    failing = [sys.executable, "-c", f"open({str(ran)!r}, 'w'); exit({secret!r})"]
    with suppress(DeviceError):
        CommandSwitch({"A": failing}, ["true"], bundle=bundle).select("A")
    ran.unlink()

    path = saved(bundle, tmp_path)
    calls = replay(path)
    assert all(call.as_recorded for call in calls) and not ran.exists()
    assert [isinstance(call.result, DeviceError) for call in calls] == [False, True, False, True]
    assert "LAMP 1" in path.read_text()
    assert not any(name in path.read_text() for name in (secret, board.port, str(tmp_path)))


@pytest.fixture
def short_bundle(make_bench, tmp_path):
    bundle = TrafficBundle()
    make_bench("cm2600d", bundle=bundle).driver.is_calibrated()
    return saved(bundle, tmp_path)


def test_a_result_that_differs_from_the_recorded_one_is_marked(short_bundle):
    short_bundle.write_text(short_bundle.read_text().replace('returned", false', 'returned", true'))
    assert [call.as_recorded for call in replay(short_bundle)] == [False]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("STR", "STX"),
        ("is_calibrated", "_open"),
        ("cm2600d", "cm1"),
        ("format", "{"),
        ('"<"', '"!"'),
    ],
)
def test_a_bundle_that_the_driver_cannot_follow_is_refused(short_bundle, old, new):
    short_bundle.write_text(short_bundle.read_text().replace(old, new))
    with pytest.raises(ReplayError):
        replay(short_bundle)
