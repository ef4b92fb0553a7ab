import numpy as np
import pytest

from station.errors import FrameError, InputError
from station.imaging.box import Box
from station.masks.segments import segments
from station.measuring.print_colours import parse_colours
from station.records.standards import Standard
from station.spectra.metrics import delta_e
from station.workflows.job import Job
from station.workflows.measure import Photographs, measure, work_out
from tests.support.studio import Studio, photographs

AREAS = {"cream": 0.429, "navy": 0.25, "crimson": 0.148, "mustard": 0.099, "teal": 0.075}
REPEATS = Box(344, 220, 512, 358)


def measured(lab, *items, lamps=None, **job):
    captures = [photographs(lab.station, lab.shoot(item, lamps)).captures[0] for item in items]
    return work_out(lab.station, Photographs(lab.profile, captures), Job(**job))


@pytest.fixture(scope="module")
def ideal_lab(tmp_path_factory):
    """Its cloth looks the same however it lies, so that any difference comes from the splitting."""
    return Studio(tmp_path_factory.mktemp("ideal"), ideal=True)


@pytest.mark.parametrize("lamps", [["D65"], None])
def test_each_colour_of_a_print_is_its_solid_swatch(ideal_lab, lamps):
    (lab := ideal_lab).renew_cabinet(ideal=True)
    regions = measured(lab, "print", lamps=lamps, colours="auto", regions=[REPEATS]).regions
    for region, (dye, area) in zip(regions, AREAS.items(), strict=True):
        solid = measured(lab, dye, lamps=lamps).regions[0].reading
        assert delta_e(region.reading.values, solid.values) < 0.3
        assert region.area_fraction == pytest.approx(area, abs=0.01)


@pytest.mark.parametrize("plain", ["navy", "white", "crimson"])
def test_a_plain_fabric_is_one_colour(lab, plain):
    (region,) = measured(lab, plain, lamps=["D65"], colours="auto").regions
    assert region.area_fraction == 1


def test_placements_are_matched_by_colour(ideal_lab):
    (lab := ideal_lab).renew_cabinet(ideal=True)
    once, twice = (measured(lab, *["print"] * n, colours=5, regions=[REPEATS]) for n in (1, 2))
    for first, second in zip(once.regions, twice.regions, strict=True):
        assert delta_e(first.reading.values, second.reading.values) < 0.3


def test_colours_are_neither_merged_nor_invented(lab):
    fewer = measured(lab, "print", colours=2, regions=[REPEATS])
    assert [region.area_fraction for region in fewer.regions] == pytest.approx(
        [0.43, 0.25], abs=0.02
    )
    assert any("Further colours cover 3" in note for note in fewer.notes)
    with pytest.raises(FrameError, match="Only 1 of 3 colours"):
        measured(lab, "navy", colours=3)


@pytest.mark.parametrize(
    ("dye", "own", "whole"),
    [("navy", "pass", "withheld"), ("navy-off-shade", "fail", "fail"), ("grey", "fail", "fail")],
)
def test_only_the_standards_own_colour_is_judged_and_the_rest_bars_a_pass(lab, dye, own, whole):
    reading = measured(lab, dye).regions[0].reading
    lab.station.standards.add([Standard(name=dye, camera=reading)], replace=True)
    result = measured(lab, "print", colours="auto", standard=dye)
    assert [region.verdict.outcome for region in result.regions if region.verdict] == [own]
    assert result.outcome == whole


def test_a_print_passes_once_every_colour_has_a_standard(lab):
    solids = [Standard(name=dye, camera=measured(lab, dye).regions[0].reading) for dye in AREAS]
    lab.station.standards.add(solids, replace=True)
    result = measured(lab, "print", colours="auto", standard=list(AREAS))
    assert result.outcome == "pass"


def test_several_standards_share_one_capture(lab):
    for dye in ("teal", "grey"):
        reading = measured(lab, dye).regions[0].reading
        lab.station.standards.add([Standard(name=f"solid {dye}", camera=reading)], replace=True)
    job = Job(raw_files=lab.shoot("print"), colours=5, standard=["solid teal", "solid grey"])
    teal, grey = measure(lab.station, job).by_standard(job.standards)
    assert (teal.outcome, grey.outcome) == ("withheld", "fail")
    assert teal.deciding_region.verdict.outcome == "pass"
    assert len({region.label for region in teal.regions + grey.regions}) == 5
    assert teal.raw_hashes == grey.raw_hashes and grey.id == teal.id


def test_a_blurred_edge_is_no_colour():
    share = np.clip((np.arange(120) - 57) / 6, 0, 1)[:, None]
    row = share * [0.6, 0.1, 0.1] + (1 - share) * [0.1, 0.2, 0.6]
    picture = row + np.random.default_rng(0).normal(0, 0.003, (80, 120, 3))
    found = segments(picture.astype(np.float32))
    assert [round(each.area, 1) for each in found] == [0.5, 0.5]
    assert not any(each.inside[:, 58:63].any() for each in found)


@pytest.mark.parametrize("typed", ["0", "17", "2.5", "many", ""])
def test_a_bad_count_is_refused(typed):
    with pytest.raises(InputError, match="1 to 16, or auto"):
        parse_colours(typed)


def test_a_noisy_soft_real_frame_is_split(data, cli):
    raw, reference = data / "raw" / "colorchart.dng", data / "spectra" / "classic.csv"
    cli("calibrate", "--raw", raw, "--chart", "classic", "--reference", reference)
    six_patches = "--region=670,580,300,190"
    regions = cli("measure", "--raw", raw, six_patches, "--colours=auto", "--json").json["regions"]
    assert [round(region["area_fraction"], 1) for region in regions[2:]] == [0.1] * 5
