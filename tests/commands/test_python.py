"""The names that `import station` gives."""

import subprocess
import sys

import numpy as np
import pytest

import station
from station.workflows.job import Job


def test_every_name_is_the_object_itself_and_is_imported_only_when_used():
    assert station.Job is Job and all(
        getattr(station, name) is not None for name in station.__all__
    )
    check = "import sys, station; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


@pytest.mark.slow
def test_plain_arguments_no_operator_and_short_reprs(calibrated):
    with station.simulate(str(calibrated)) as simulation:
        lab, job = simulation.station, Job(regions=[(500, 300, 200, 200)], standard="navy")
        standard = station.add_standard(lab, "navy")
        result = station.measure(lab, job)
        files = {lamp: str(lab.records.raw_files.path(x)) for lamp, x in result.captures[0].items()}
        again = station.measure(lab, job=Job(raw_files=files, regions=job.regions, standard="navy"))
        region, profile = result.regions[0], lab.booth_profile()
        assert again.regions[0].reading == region.reading
        shown = [simulation, lab, lab.settings, job, standard, result, region, region.reading]
        shown += [region.verdict, profile, profile.pairs, station.status(lab), station.Plan()]
        shown += [*lab.references.all(), *lab.booth_versions(), region.reading.to_spectrum()]
        assert [text for text in map(repr, shown) if len(text) > 100 or "\n" in text] == []


def test_one_observer_and_a_round_trip_through_colour_science():
    spectrum = station.Spectrum("ramp", station.WAVELENGTHS, np.linspace(0.1, 0.6, 31))
    labs = (
        spectrum.lab(),
        station.lab(spectrum.values),
        station.Reading.from_spectrum(spectrum).lab(),
    )
    np.testing.assert_array_equal(labs, [station.lab(spectrum.values, "D65", 10)] * 3)
    back = station.Spectrum.from_colour(spectrum.to_colour())
    np.testing.assert_equal(vars(back), vars(spectrum))


@pytest.mark.parametrize("wrong", [{"placements": 21}, {"standard": ["a", "b"]}])
def test_a_job_holds_its_own_rules(wrong):
    with pytest.raises(station.InputError):
        Job(**wrong)
