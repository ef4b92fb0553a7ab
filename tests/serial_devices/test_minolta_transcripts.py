"""No transcript here was recorded from an instrument.

Commands, field orders and codes are those of published drivers: color4j and colorsystem's
ColorMeasure for the CM-2600d, ColorMeasure and a MATLAB class for the CM-700d. The numbers are
made up. Tests with `inferred` in their name cover what those sources do not show.
"""

import pytest

from drivers.errors import DeviceError
from drivers.line import LostContact
from drivers.spectro import InstrumentInfo, NotCalibrated, ReadingLost
from drivers.spectro.types import Garbled

OK = "OK00\r\n"


def line(value, count=39, status="OK00", end="\r\n", **bands):
    fields = [bands.get(f"band{index}", value) for index in range(count)]
    return ",".join([status, *fields]) + end


HELLO = [
    ("IDR", "OK00,03,110,55501234,0,360,740,10\r\n"),
    ("CPR", "OK00,1,0\r\n"),
    ("CPS,1,1", OK),
]
READY = ("STR", "OK00,0,0,2,1700,0,0\r\n")
GOOD = line("45.67") + line("41.50")


def measurement(reply):
    return [READY, ("MES", reply)]


def assert_good(reading):
    count = len(reading.wavelengths)
    assert reading.spectra["SCI"] == pytest.approx([0.4567] * count)
    assert reading.spectra["SCE"] == pytest.approx([0.415] * count)


def calibrate_and_measure(driver):
    assert not driver.is_calibrated()
    driver.calibrate_zero()
    driver.calibrate_white()
    assert driver.is_calibrated()
    reading = driver.measure()
    assert_good(reading)
    return reading


def test_cm2600d_whole_job(transcript):
    charging = ("STR", "OK00,1,0,2,1700,0,0\r\n")
    with transcript(
        "cm2600d",
        *HELLO,
        ("STR", "OK00,0,0,1,1700,0,0\r\n"),
        *[READY, ("UZC", OK), READY, ("CAL", OK), *measurement(line("98.10") * 2)],
        *[READY, charging, charging, *measurement(GOOD), ("SWE", [OK, GOOD])],
    ) as driver:
        assert driver.connect() == InstrumentInfo("CM-2600d", "55501234", "1.10")
        reading = calibrate_and_measure(driver)
        assert (reading.wavelengths[::38], reading.uv) == ((360, 740), "UV included")
        assert driver.poll_button(5) == reading


@pytest.mark.parametrize(
    "reply",
    [
        line("45.67", end="\r") + line("41.50", end="\r"),
        line(" 45.67 ") + line("041.50", end=",\r\n"),
        [GOOD[:1], GOOD[1:99], GOOD[99:239], GOOD[239:240], GOOD[240:-1], GOOD[-1]],
    ],
    ids=["lone CR", "padded", "split"],
)
def test_inferred_forms_of_a_reply(transcript, reply):
    with transcript("cm2600d", *HELLO, *measurement(reply)) as driver:
        assert_good(driver.measure())


@pytest.mark.parametrize(
    "damaged",
    [
        line("45.67", 38) + line("41.50"),
        line("45.67", band7="4\xb5.67") + line("41.50"),
        line("45.67", band7="4567") + line("41.50"),
        line("45.67", band7="nan") + line("41.50"),
        line("45.67") + line("41.50", band38="941.50"),
        GOOD[1:],
        "ER08\r\n",
        "ER05\r\n",
    ],
    ids=["short", "bad byte", "lost point", "nan", "range", "no status", "misheard", "no flash"],
)
def test_a_passing_fault_is_measured_again(transcript, damaged):
    with transcript("cm2600d", *HELLO, *measurement(damaged), *measurement(GOOD)) as driver:
        assert_good(driver.measure())


def test_a_damaged_digit_is_caught_but_a_real_spike_is_kept(transcript):
    spiky = measurement(line("45.67", band9="41.67") + line("41.50"))
    good = measurement(GOOD)
    with transcript("cm2600d", *HELLO, *spiky, *good, *good, *spiky, *spiky) as driver:
        assert_good(driver.measure())
        assert driver.measure().spectra["SCI"][9] == pytest.approx(0.4167)


@pytest.mark.parametrize(("plate", "sci", "sce"), [(9810, 4567, 4150), (98100, 45670, 41500)])
def test_inferred_integers_get_their_scale_from_the_white_plate(transcript, plate, sci, sce):
    sample = measurement(line(str(sci)) + line(str(sce)))
    white = [READY, ("CAL", OK), *measurement(line(str(plate)) * 2)]
    with transcript("cm2600d", *HELLO, *sample, READY, *white, *sample) as driver:
        with pytest.raises(NotCalibrated, match="scale"):
            driver.measure()
        assert not driver.is_calibrated()
        driver.calibrate_white()
        assert_good(driver.measure())


@pytest.mark.parametrize("plate", ["0.981", "4000", "98"])
def test_no_reading_follows_a_white_plate_that_fits_no_scale(transcript, plate):
    white = measurement(line(plate) * 2)
    with transcript("cm2600d", *HELLO, READY, ("CAL", OK), *white, *white) as driver:
        with pytest.raises(DeviceError, match="fits no known scale"):
            driver.calibrate_white()
        with pytest.raises(NotCalibrated):
            driver.measure()


@pytest.mark.parametrize(
    ("code", "words", "tries"),
    [
        ("ER02", "mains adapter", 1),
        ("ER07", "not calibrated", 1),
        ("ER13", "serviced", 1),
        ("ER25", "mask", 1),
        ("ER99", "manual", 1),
        ("ER27", "charge its flash", 3),
    ],
)
def test_error_replies(transcript, code, words, tries):
    with (
        transcript("cm2600d", *HELLO, *measurement(f"{code}\r\n") * tries) as driver,
        pytest.raises(DeviceError, match=f"CM-2600d on .*{words}.*{code}"),
    ):
        driver.measure()


def test_warnings_come_with_valid_data(transcript):
    reply = line("45.67", status="OK04") + line("41.50", status="OK03")
    with transcript("cm2600d", *HELLO, *measurement(reply)) as driver:
        reading = driver.measure()
    assert_good(reading)
    lamp, battery = reading.warnings
    assert "lamp" in lamp and "battery" in battery


def test_silence_after_half_a_reading_reconnects(transcript):
    exchanges = [*HELLO, *measurement(line("12.00")), *HELLO, *measurement(GOOD)]
    with transcript("cm2600d", *exchanges, timeout=0.4) as driver:
        assert_good(driver.measure())


def test_another_instrument_after_a_silence_is_refused(transcript):
    other = ("IDR", "OK00,03,110,999,0,360,740,10\r\n")
    with (
        transcript("cm2600d", *HELLO, ("STR", ""), other, timeout=0.4) as driver,
        pytest.raises(DeviceError, match="swapped"),
    ):
        driver.measure()


def test_a_garbled_button_reading_asks_for_another_press(transcript):
    presses = [("SWE", [OK, "?" + GOOD]), ("SWE", [OK, GOOD])]
    with transcript("cm2600d", *HELLO, *presses) as driver:
        with pytest.raises(ReadingLost, match="press its button again"):
            driver.poll_button(5)
        assert_good(driver.poll_button(5))


def test_a_double_press_is_not_taken_for_the_next_sample(transcript):
    with transcript("cm2600d", *HELLO, ("SWE", OK + GOOD + GOOD), ("SWE", OK)) as driver:
        assert_good(driver.poll_button(5))
        assert driver.poll_button(0.05) is None


HELLO_700 = [
    ("IDR", "OK00,0100,123,77701234,0,400,700,10\r\n"),
    ("CPR", "OK00,2,1,05,03,02\r\n"),
    ("CPS,2,3,00,01,01", OK),
]
READY_700 = ("STR", "OK00,1,0,3,4000,0,0,0,0\r\n")
TRIGGER_700 = [READY_700, ("MES,1", OK), ("STR", "ER35\r\n"), ("STR", "ER35\r\n"), READY_700]
SCI_700, SCE_700 = line("4567", 31), line("4150", 31)


def data(command="MDR", sci=SCI_700):
    return [(f"{command},1", sci), (f"{command},2", SCE_700)]


def test_cm700d_whole_job(transcript):
    with transcript(
        "cm700d",
        *HELLO_700,
        ("STR", "OK00,1,0,3,4000,0,0,0,1\r\n"),
        *[("STR", "OK00,0,0,0,4000,0,0,0,0\r\n"), READY_700, ("ZRC", OK), READY_700, ("CAL", OK)],
        *[READY_700, *TRIGGER_700, *data(), *data(sci=[SCI_700[:3], SCI_700[3:]])],
    ) as driver:
        assert driver.connect() == InstrumentInfo("CM-700d", "77701234", "1.23")
        reading = calibrate_and_measure(driver)
    assert reading.wavelengths[::30] == (400, 700)


def test_cm700d_catches_one_damaged_digit(transcript):
    first = [*TRIGGER_700, *data(sci=line("4567", 31, band3="4577")), *data()]
    with transcript("cm700d", *HELLO_700, *first, *TRIGGER_700, *data() * 2) as driver:
        assert_good(driver.measure())


def test_cm700d_refuses_decimals_rather_than_guess_their_scale(transcript):
    attempt = [*TRIGGER_700, *data(sci=line("45.67", 31)) * 2]
    with (
        transcript("cm700d", *HELLO_700, *attempt * 3) as driver,
        pytest.raises(Garbled),
    ):
        driver.measure()


@pytest.mark.parametrize("before", ["ER10\r\n", line("1111", 31)], ids=["empty", "stale"])
def test_inferred_cm700d_button_waits_for_a_new_reading(transcript, before):
    old, new = ("RDR,1", before), ("RDR,1", SCI_700)
    waiting = [old, old, ("SWS,1", OK), old, ("RDR,1", "ER35\r\n"), new, new]
    with transcript("cm700d", *HELLO_700, *waiting, *data("RDR") * 2, ("SWS,0", OK)) as driver:
        assert_good(driver.poll_button(5))


@pytest.mark.parametrize(
    ("code", "words"), [("ER24", "not calibrated"), ("ER36", "user calibration"), ("ER17", "clock")]
)
def test_cm700d_error_replies(transcript, code, words):
    with (
        transcript("cm700d", *HELLO_700, READY_700, ("MES,1", f"{code}\r\n")) as driver,
        pytest.raises(DeviceError, match=words),
    ):
        driver.measure()


def test_cm700d_silence(transcript):
    with (
        transcript("cm700d", *[("IDR", "")] * 3, timeout=0.1) as driver,
        pytest.raises(LostContact),
    ):
        driver.connect()


EMPTY = "ER10\r\n"
GONE = [("MDR,1", EMPTY), ("MDR,2", EMPTY)]


def test_cm700d_that_empties_its_buffer_flashes_again_only_for_a_spike(transcript):
    good = [*TRIGGER_700, *data(), *GONE]
    damaged = [*TRIGGER_700, *data(sci=line("4567", 31, band3="9567")), *GONE]
    with transcript("cm700d", *HELLO_700, *good, *damaged, *good, *good) as driver:
        assert_good(driver.measure())
        assert_good(driver.measure())


def test_cm700d_asks_for_another_press_when_the_only_copy_is_damaged(transcript):
    arm = [("RDR,1", EMPTY), ("RDR,1", EMPTY), ("SWS,1", OK)]
    press = [("RDR,1", SCI_700), ("RDR,1", EMPTY), ("RDR,2", SCE_700), ("SWS,0", OK)]
    with transcript("cm700d", *HELLO_700, *arm, ("RDR,1", "?" + SCI_700), *arm, *press) as driver:
        with pytest.raises(ReadingLost):
            driver.poll_button(5)
        assert_good(driver.poll_button(5))


HELLO_3700 = ("IDR", "OK00, 1,120,33301234,0,360,740,10\r\n")
STATUS_3700 = ("STR", "OK00,0,1,1,1\r\n")


def blocks(value, last=None):
    return [STATUS_3700, ("MES", line(value, 30)), ("&", last or line(value, 9))]


CALIBRATED_3700 = [
    *[HELLO_3700, STATUS_3700, ("CPS,01,0,1,999,0", OK)],
    *[STATUS_3700, STATUS_3700, ("UZC", OK), STATUS_3700, STATUS_3700, ("CAL", OK)],
    *blocks("98.10"),
]


def calibrate_3700(driver):
    driver.select("SCI")
    driver.calibrate_zero()
    driver.calibrate_white()


def test_cm3700d_whole_job(transcript):
    sample = [STATUS_3700, *blocks("45.67", line("46.00", 9, status="OK02"))]
    with transcript("cm3700d", *CALIBRATED_3700, *sample) as driver:
        assert driver.connect() == InstrumentInfo("CM-3700d", "33301234", "1.20")
        calibrate_3700(driver)
        reading = driver.measure()
    assert reading.spectra == {"SCI": pytest.approx([0.4567] * 30 + [0.46] * 9)}
    assert (reading.wavelengths[::38], reading.aperture) == ((360, 740), "MAV")
    assert "lamp" in reading.warnings[0]


def test_cm3700d_measures_again_if_its_second_block_is_short(transcript):
    attempts = [STATUS_3700, *blocks("11.11", line("11.11", 8)), STATUS_3700, *blocks("45.67")]
    with transcript("cm3700d", *CALIBRATED_3700, *attempts) as driver:
        calibrate_3700(driver)
        assert driver.measure().spectra["SCI"] == pytest.approx([0.4567] * 39)


def test_cm3700d_without_a_mask(transcript):
    with (
        transcript("cm3700d", HELLO_3700, ("STR", "OK00,0,3,1,1\r\n")) as driver,
        pytest.raises(DeviceError, match="no target mask"),
    ):
        driver.measure()
