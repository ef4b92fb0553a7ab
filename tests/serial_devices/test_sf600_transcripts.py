"""The commands are those of two published drivers, color4j and colorsystem's ColorMeasure.

The three status replies written out in full are real ones, noted in ColorMeasure. All else is made
up. Tests with `inferred` in their name cover what those sources do not show.
"""

import pytest

from drivers.errors import DeviceError
from drivers.spectro import InstrumentInfo, NotCalibrated, UnsupportedMode


def reply(status="INR000xxxx1xxxxs9.23", data="", ends_count=True):
    summed = status + (data if ends_count else data.replace("\r\n", ""))
    return f"*{status}{data}{sum(summed.encode()):04X}:\r\n"


def values(value="045.670", far_red="045.670"):
    return "\r\n" + (f"{value}," * 5 + "\r\n") * 7 + f"{far_red}," * 5 + "\r\n"


SYNC = ("*:", "?")
STATUS = ("S   00B3:", "*INR000xxxx1xxxxs9.2306A9:\r\n")
TYPE = ("TY  00ED:", reply(data=f"\r\n{'600':20}{'':20}{'1234':10}\r\n"))
HELLO = [("*:", "\xfc?"), STATUS, TYPE]
SETTLE = [STATUS, STATUS]
CALIBRATED = [
    *[*HELLO, *SETTLE],
    *[*SETTLE, ("B2R 00E6:", "*INB000x0xx1xxxxs1.020646:\r\n"), SYNC],
    *[*SETTLE, ("W2R 00FB:", reply(data=values("090.000"))), SYNC],
]


def measurement(answer):
    return [*SETTLE, ("M1@ 00DE:", answer), SYNC]


def calibrate(driver):
    driver.select("SCI")
    driver.calibrate_zero()
    driver.calibrate_white()


def test_whole_job(transcript):
    with transcript("sf600", *CALIBRATED, *measurement(reply(data=values()))) as driver:
        assert driver.connect() == InstrumentInfo("600", "1234", "9.23")
        calibrate(driver)
        reading = driver.measure()
    assert reading.spectra == {"SCI": pytest.approx([0.4567] * 40)}
    assert (reading.wavelengths[::39], reading.uv) == ((360, 750), "UV included")
    assert reading.aperture == "LAV"


def test_a_datacolor_800_answers_alike(transcript):
    status = ("S   00B3:", "*INx000x0xx1xxxxs1.00067A:\r\n")
    with transcript("sf600", SYNC, status, TYPE) as driver:
        assert driver.connect().firmware == "1.00"


def test_another_model_is_not_asked_for_its_type(transcript):
    with transcript("sf600", SYNC, ("S   00B3:", reply("INR000xxxx1xxxxm2.10"))) as driver:
        assert driver.connect() == InstrumentInfo("SF600", "", "2.10")


def test_each_motor_gets_its_command(transcript):
    moves = [
        ("GE  00CC:", reply("ENR000xxxx1xxxxs9.23")),
        ("AS  00D4:", reply("ESR000xxxx1xxxxs9.23")),
        ("F04600E0:", reply("ESR046xxxx1xxxxs9.23")),
    ]
    with transcript("sf600", *HELLO, *SETTLE, *moves, uv_position=46) as driver:
        assert driver.select("SCE", "UV calibrated", "SAV").uv == "UV calibrated"


@pytest.mark.parametrize(
    ("status", "kind"),
    [
        ("INR000xxxx1xExxs9.23", UnsupportedMode),
        ("INR000xxxx1xTxxs9.23", DeviceError),
        ("INR000xxxx1xxxxs9.23", DeviceError),
    ],
    ids=["no motor", "timeout", "silently stays"],
)
def test_a_port_that_does_not_move_is_refused(transcript, status, kind):
    with (
        transcript("sf600", *HELLO, *SETTLE, ("GE  00CC:", reply(status))) as driver,
        pytest.raises(kind),
    ):
        driver.select("SCE")


@pytest.mark.parametrize(
    "damaged",
    [
        reply(data=values()).replace("045.670", "045.671", 1),
        reply(data=values()[:-100]),
        reply(data=values("nan")),
        reply("INR000xxxx1Exxxs9.23"),
        "?",
    ],
    ids=["one digit", "short", "nan", "failed", "refused"],
)
def test_a_passing_fault_is_measured_again(transcript, damaged):
    attempts = [*measurement(damaged), *measurement(reply(data=values()))]
    with transcript("sf600", *CALIBRATED, *attempts) as driver:
        calibrate(driver)
        assert driver.measure().spectra["SCI"] == pytest.approx([0.4567] * 40)


@pytest.mark.parametrize(
    ("status", "kind", "words"),
    [
        ("INR000xxEx1xxxxs9.23", NotCalibrated, "not calibrated"),
        ("INR000xxxx3xxxxs9.23", DeviceError, "viewer"),
        ("INR000xxxx1Txxxs9.23", DeviceError, "out of range"),
        ("INR000xxxx1xxTxs9.23", DeviceError, "move its lens"),
        ("INR000xxxx1xxxTs9.23", DeviceError, "move its UV filter"),
    ],
)
def test_values_that_come_with_a_fault_are_refused(transcript, status, kind, words):
    attempt = measurement(reply(status, values()))[:-1]
    with transcript("sf600", *CALIBRATED, *attempt) as driver:
        calibrate(driver)
        with pytest.raises(kind, match=words):
            driver.measure()


def test_inferred_padding_beyond_700_nm_and_a_sum_without_line_ends(transcript):
    answer = reply(data=values(far_red="000.000"), ends_count=False)
    with transcript("sf600", *CALIBRATED, *measurement(answer)) as driver:
        calibrate(driver)
        assert driver.measure().wavelengths[-1] == 700
    failed = {each.key for each in driver.assumptions() if each.state == "did not hold"}
    assert failed == {"range", "checksum"}
