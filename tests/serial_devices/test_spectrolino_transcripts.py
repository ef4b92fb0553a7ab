"""No transcript here was recorded from an instrument.

Requests, reply layouts and codes are those that ArgyllCMS 2.3.1 uses. The numbers are made up.
"""

import pytest

from drivers.errors import DeviceError
from drivers.spectro import InstrumentInfo, NotCalibrated, ReadingLost

ACK = ":1F0000\r\n"
NAME = b"Spectrolino".ljust(18, b"\0").hex().upper()
SETTINGS = (";00", ":0B0101030001\r\n")
IDENTITY = [
    (";4D1F", ACK),
    (";2B", f":31{NAME}{'0100' * 7}027C0124000A00\r\n"),
    (";B5", f":B6{NAME}20{'00' * 8}39300000312E3133{'00' * 24}\r\n"),
]
SET_UP = [(request, ACK) for request in (";1601010300", ";33000100", ";4D9B")]
HELLO = [SETTINGS, *IDENTITY, (";5A010405", ACK), (";4A", ACK), *SET_UP]
NOTHING, NEW = (";07", ":120009\r\n"), (";07", ":120109\r\n")
START = [*HELLO, SET_UP[2], SET_UP[0], (";220907", ":2513\r\n"), (";07", ":120209\r\n")]
TRIGGER = [NOTHING, (";20", ":2500\r\n"), NEW]
PRESS = [NOTHING, (";33000000", ACK), NOTHING, NEW, (";33000100", ACK)]


def spectrum(first="0000003F", fitted="01", white="01", mask="0000"):
    """A half, then 35 quarters."""
    return (";B80900", f":B90900{first}{'0000803E' * 35}01{fitted}{white}02{mask}\r\n")


GOOD = spectrum()
EXPECTED = {"45/0": (0.5, *[0.25] * 35)}


def test_whole_job(transcript):
    split = (GOOD[0], [GOOD[1][:1], GOOD[1][1:150], GOOD[1][150:]])
    with transcript("spectrolino", *START, *TRIGGER, GOOD, split, *PRESS, GOOD, GOOD) as driver:
        assert driver.connect() == InstrumentInfo("Spectrolino", "12345", "1.13")
        assert not driver.is_calibrated()
        driver.calibrate_white()
        reading = driver.measure()
        assert driver.poll_button(5) == reading
    assert (reading.spectra, reading.uv) == (EXPECTED, "UV included")
    assert reading.wavelengths[::35] == (380, 730)


def test_a_slow_instrument_is_found_and_brought_to_9600_baud(transcript):
    search = [(";00", ""), (";00", "\xf8\x80"), (";00", ""), (";00", ":2601\r\n"), (";4D27", ACK)]
    with transcript("spectrolino", *search, *HELLO[1:], timeout=0.3) as driver:
        assert driver.connect().serial == "12345"


@pytest.mark.parametrize(
    "damaged",
    [
        [spectrum("0000013F"), GOOD],
        [spectrum("00003F")],
        [spectrum("0000G03F")],
        [spectrum("0000C07F")] * 2,
        [spectrum(mask="2000")] * 2,
        [(";B80900", ":2602\r\n")],
    ],
    ids=["one digit", "short", "not hex", "nan", "no spectrum", "misheard"],
)
def test_a_passing_fault_is_measured_again(transcript, damaged):
    with transcript("spectrolino", *START, *TRIGGER, *damaged, *TRIGGER, GOOD, GOOD) as driver:
        driver.calibrate_white()
        assert driver.measure().spectra == EXPECTED


@pytest.mark.parametrize(
    ("exchanges", "words"),
    [
        ([NOTHING, (";20", ":2502\r\n")], "power supply"),
        ([NOTHING, (";20", ":2506\r\n")], "filter"),
        ([NOTHING, (";20", ":2537\r\n")], "not calibrated"),
        ([NOTHING, (";20", ":2504\r\n")] * 3, "lamp"),
        ([*TRIGGER, *[spectrum(mask="0004")] * 2], "out of range"),
        ([*TRIGGER, *[spectrum(mask="0100")] * 2], "mask 0001"),
        ([*TRIGGER, *[spectrum(white="00")] * 2], "paper white"),
    ],
)
def test_error_replies(transcript, exchanges, words):
    with transcript("spectrolino", *START, *exchanges) as driver:
        driver.calibrate_white()
        with pytest.raises(DeviceError, match=words):
            driver.measure()


def test_silence_reconnects_and_keeps_the_calibration(transcript):
    again = [(";07", ""), SETTINGS, *IDENTITY, *SET_UP, *TRIGGER, GOOD, GOOD]
    with transcript("spectrolino", *START, *again, timeout=0.4) as driver:
        driver.calibrate_white()
        assert driver.measure().spectra == EXPECTED


def test_a_uv_filter_is_recorded(transcript):
    with transcript("spectrolino", *START, *TRIGGER, *[spectrum(fitted="05")] * 2) as driver:
        driver.calibrate_white()
        assert driver.measure().uv == "UV excluded"


def test_a_calibration_by_hand_on_an_unknown_white_is_not_trusted(transcript):
    with transcript("spectrolino", *START, *PRESS[:2], (";07", ":120209\r\n")) as driver:
        driver.calibrate_white()
        with pytest.raises(NotCalibrated):
            driver.poll_button(5)
        assert not driver.is_calibrated()


def test_a_garbled_button_spectrum_is_fetched_again_without_a_new_measurement(transcript):
    with transcript("spectrolino", *START, *PRESS, spectrum("?"), PRESS[-1], GOOD, GOOD) as driver:
        driver.calibrate_white()
        assert driver.poll_button(5).spectra == EXPECTED


def test_garbled_news_may_have_been_a_press(transcript):
    with transcript("spectrolino", *START, *PRESS[:2], (";07", ":12?109\r\n")) as driver:
        driver.calibrate_white()
        with pytest.raises(ReadingLost):
            driver.poll_button(5)
