from dataclasses import replace

import numpy as np
import pytest
from pydantic import ValidationError

from profiles.store import Identity
from station.measuring.judging import judge
from station.quality.tolerance import Tolerance
from station.records.reading import Reading
from station.records.standards import Standard
from station.spectra.colorimetry import weights

INSTRUMENT = {"source": "instrument", "delta_e_90": 0, "repeatability": 0, "lamps": ()}


def verdict(target, batch, **tolerance):
    return judge(Standard(name="navy", camera=target, tolerance=Tolerance(**tolerance)), batch)


@pytest.mark.parametrize(
    ("gain", "outcome"), [(1, "pass"), (0.97, "pass"), (0.92, "marginal"), (0.8, "fail")]
)
def test_camera_against_camera(reading, gain, outcome):
    found = verdict(reading(), reading(gain))
    assert (found.outcome, found.notes) == (outcome, ())
    assert found.words.startswith("on shade" if gain == 1 else "darker")


def test_the_margin_is_repeatability_and_a_share_of_the_difference(reading):
    found = verdict(reading(), reading(0.97, repeatability=0.3), formula="deab")
    assert found.delta_e == pytest.approx(np.linalg.norm([found.dL, found.da, found.db]))
    assert found.margin == pytest.approx(0.3 + 0.15 * found.delta_e, abs=0.01)


def test_a_renewed_profile_widens_the_margin_a_little(reading):
    found = verdict(reading(), reading(profile="20260202-ffff"), formula="deab")
    assert (found.outcome, found.margin) == ("pass", pytest.approx(np.hypot(0.2, 0.15 * 1.5)))
    assert "another profile" in found.notes[0]


def test_against_an_instrument_the_whole_error_counts(reading):
    target = reading(**INSTRUMENT)
    assert verdict(target, reading(), formula="deab").margin == pytest.approx(1.5)
    found = verdict(target, reading())
    assert found.outcome == "marginal"
    assert "instrument's measurement" in found.notes[0] and "no batch can pass" in found.notes[1]
    assert verdict(target, reading(), limit=2).outcome == "pass"
    assert verdict(target, reading(0.5)).outcome == "fail"


def test_the_error_is_converted_at_the_standards_colour():
    # At a neutral of L* 50, CMC(2:1) has semi-axes of 2.177, 0.638 and 0.638.
    expected = np.sqrt(np.mean(1 / np.array([2.1766, 0.638, 0.638]) ** 2))
    assert Tolerance().per_delta_e_ab(np.array([50.0, 0, 0])) == pytest.approx(expected, 1e-3)
    assert Tolerance().per_delta_e_ab(np.array([80.0, 5, 85])) < 0.5


@pytest.mark.parametrize(
    ("change", "note", "wider"),
    [
        ({"lamps": ("D65",)}, "the batch under D65.", True),
        ({"material": "cotton"}, "as cotton", True),
        ({"identity": Identity("D850", "2", "lab")}, "another station", True),
        ({"geometry": "SCI"}, "SCE and the batch's SCI", True),
        ({"geometry": "unknown"}, "batch's geometry is unknown", True),
        ({"unfamiliar": True}, "batch is unlike", False),
        ({"fluorescent": True}, "Only the batch", False),
    ],
)
def test_each_difference_of_method_is_said(reading, change, note, wider):
    found = verdict(reading(), reading(**change), formula="deab")
    assert note in found.notes[0]
    assert found.margin == pytest.approx(np.hypot(1.5, 1.5) if wider else 0.2)


def test_a_brightener_gets_no_verdict_against_an_instrument(reading):
    bright = reading(fluorescent=True)
    found = verdict(reading(**INSTRUMENT), bright)
    assert (found.outcome, found.metamerism) == ("withheld", None)
    assert verdict(reading(**INSTRUMENT, fluorescent=True), reading()).outcome == "withheld"
    assert verdict(bright, bright).outcome == "pass"

    m0, m2 = (reading(**INSTRUMENT, fluorescent=True, uv=uv) for uv in ("M0", "M2"))
    assert (verdict(m0, m0).outcome, verdict(m0, m2).outcome) == ("pass", "withheld")


def test_metamerism_needs_two_lamps_or_measured_spectra(reading):
    seen, ripple = weights("D65", 10), 0.02 * np.sin(np.arange(31) / 2)
    metamer = reading().values + ripple - seen @ np.linalg.lstsq(seen, ripple)[0]
    for how in ({}, INSTRUMENT):
        found = verdict(reading(**how), reading(reflectance=metamer, **how))
        assert found.delta_e == pytest.approx(0, abs=1e-9)
        assert list(found.metamerism.indices) == ["A", "F11"]
        assert min(found.metamerism.indices.values()) > 0.5
    assert verdict(reading(), reading(reflectance=metamer)).margin > 0.6
    single = verdict(reading(lamps=["D65"]), reading(lamps=["D65"]))
    assert single.metamerism is None and "standard's dyes" in single.notes[0]
    assert verdict(reading(**INSTRUMENT), reading(lamps=["D65"])).metamerism is None


def test_an_exported_estimate_does_not_come_back_as_a_measurement(reading):
    spectrum = reading().to_spectrum("navy")
    imported = Reading.from_spectrum(spectrum)
    assert imported.source == "camera"
    assert verdict(imported, reading(), formula="deab").margin == pytest.approx(np.hypot(1.5, 1.5))
    assert Reading.from_spectrum(replace(spectrum, values=spectrum.values + 1)).fluorescent


def test_what_cannot_be_judged_is_refused(reading):
    for bad in ([np.nan] * 31, [0.5] * 30):
        with pytest.raises(ValidationError):
            reading(reflectance=bad)
    with pytest.raises(ValidationError):
        Tolerance(limit=0)
    assert str(Tolerance(illuminant="tl84")) == "CMC(2:1) ≤ 1, F11/10°"
