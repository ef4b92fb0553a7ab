"""Trays, prints and fastness through the commands, and what must never pass `station measure`."""

import subprocess
import sys

import numpy as np
import pytest

from hardware_mocks.cabinet import cloth, dyed_spectra
from station.spectra.formats import write_spectra
from station.spectra.spectrum import Spectrum
from station.spectra.types import WAVELENGTHS, Geometry
from station.workflows.materials import add_material

pytestmark = pytest.mark.slow


@pytest.fixture
def measure(lab, station):
    """`station measure --json` on a sample's raw files."""
    return lambda sample, *words, code=0: (
        station("measure", *lab.flags(sample), *words, "--json", code=code).json
    )


def imported(station, path, values, geometry):
    write_spectra(path, [Spectrum(path.stem, WAVELENGTHS, values, geometry)])
    station("standards", "import", path)


def test_a_tray_from_its_list_to_its_picture(lab, station, measure, tmp_path):
    for name in "navy", "grey":
        lab.standard(name)
    found = measure("tray-2", "--find", "--standard", "navy", "--standard", "grey")
    assert [(r["standard"], len(r["reflectance"])) for r in found["regions"]] == [
        ("navy", 31),
        ("grey", 31),
    ]
    (lots := tmp_path / "lots.csv").write_text("Lot;Standard\nA;navy\nB;navy\n")
    found = measure("tray-2", "--lots", lots, code=1)
    assert [r["verdict"]["outcome"] for r in found["regions"]] == ["pass", "fail"]
    assert "2 pass" in station("regions", "--standard", "2=grey").stdout
    station("regions", "--merge", "1", code=2)
    station("picture", "--only", "B", cwd=tmp_path)
    station("picture", cwd=tmp_path, code=2)
    assert (tmp_path / f"measurement-{found['id']}.png").read_bytes()[1:4] == b"PNG"
    station("trays", "add", "pair", "--nearest", *lab.flags("tray-2"))
    assert measure("tray-2", "--tray", "pair", "--lot", "A", "--lot", "B")["outcome"] == "pass"


def test_lots_are_scanned_in_reading_order(lab):
    command = [sys.executable, "-m", "station", "measure", "--scan", *lab.flags("tray-2")]
    codes = [
        subprocess.run(command, input=typed, text=True, capture_output=True).returncode
        for typed in ("A\n", "wrong\n-\nA\r\nB\n")
    ]
    assert codes == [2, 0] and [m.lot for m in lab.station.log.search()] == ["A, B"]


def test_a_print_and_a_fastness_test(lab, station, measure, tmp_path):
    station("prints", "add", "rose", "--tolerance", "1.2", *lab.flags("floral"))
    assert len(measure("floral-repeat", "--standard", "rose")["regions"]) == 6
    assert station("prints", "keep", "rose", 2, "red", "--json").json["tolerance"]["limit"] == 1.2
    graded = station("fastness", "grade", "--staining", "4", *lab.flags("multifibre-dw"), code=1)
    assert "polyamide" in graded.stdout
    station("fastness", "report", cwd=tmp_path)
    assert list(tmp_path.glob("fastness-*.pdf"))


def test_an_empty_cabinet_is_no_batch_no_standard_and_has_no_grades(lab, station, measure):
    lab.cabinet.add("mid-grey", cloth("mid-grey", np.full(31, 0.19)))
    lab.standard("mid-grey")
    halves = "--region", "400,340,120,120", "--region", "680,340,120,120"
    for words in ("--standard", "mid-grey"), ("--find",), ("--grades", *halves):
        assert "Nothing lies" in measure("empty", *words, code=2)["error"]
    measure("empty", "--standard", "mid-grey", *halves[:2], code=2)
    station("standards", "add", "floor", *lab.flags("empty"), code=2)
    assert len(lab.station.log.search()) == 1


@pytest.mark.parametrize("words", [(), ("--colours", "auto"), ("--colours", "1"), ("--find",)])
def test_a_half_stained_cloth_does_not_pass(lab, measure, words):
    lab.standard("white")
    # As it happens to lie, a part is found and fails, or the whole is refused as not one colour.
    found = measure("staining-pair", "--standard", "white", *words, code=1 if words else (1, 2))
    assert found.get("outcome") in ("fail", "withheld") or "one colour" in found["error"]


def test_other_dyes_that_one_lamp_cannot_see_do_not_pass(lab, station):
    grey = lab.cabinet.reflectance("grey")
    seen = lab.cabinet.responses(np.eye(31), WAVELENGTHS, "D65")
    ripple = 0.12 * np.sin(WAVELENGTHS / 22)
    other = grey + ripple - seen @ np.linalg.lstsq(seen, ripple)[0]
    lab.cabinet.add("other dyes", cloth("other dyes", other, batch_of="grey"))
    station("standards", "add", "grey", lab.flags("grey")[0])
    found = station("measure", "--standard=grey", lab.flags("other dyes")[0], "--json", code=1).json
    assert found["regions"][0]["verdict"]["delta_e"] < 1 and found["outcome"] == "marginal"


def test_gloss_neither_fails_the_same_cloth_nor_passes_a_milky_one(lab, station, measure, tmp_path):
    add_material(lab.station, "cotton", dyed_spectra(60, 1))
    glossy = lab.cabinet.reflectance("navy") + 0.04
    imported(station, tmp_path / "glossy.qtx", glossy, Geometry.SCI)
    lab.cabinet.add("milky", cloth("milky", glossy))
    for sample in "navy", "milky":
        assert measure(sample, "--standard", "glossy", code=1)["outcome"] == "marginal"


def test_a_files_own_cmc_weights_judge_the_batch(lab, station, measure, tmp_path):
    lab.standard("navy")
    lighter = cloth("lighter", 1.3 * lab.cabinet.reflectance("navy"), batch_of="navy")
    lab.cabinet.add("lighter", lighter)
    values = ",".join(f"{100 * each:.3f}" for each in lab.cabinet.reflectance("navy"))
    (file := tmp_path / "navy.qtx").write_text(
        "[STANDARD_DATA 0]\nSTD_NAME=strict\nSTD_REFLPOINTS=31\nSTD_REFLINTERVAL=10\n"
        f"STD_REFLLOW=400\nSTD_VIEWING=SCE\nSTD_R={values}\nCMC_l=1.0\nCMC_c=1.0\n"
    )
    station("standards", "import", file)
    strict, usual = (measure("lighter", "--standard", n, code=1) for n in ("strict", "navy"))
    assert strict["standard"]["tolerance"]["l"] == 1
    apart = [each["regions"][0]["verdict"]["delta_e"] for each in (strict, usual)]
    assert apart[0] > 1.3 * apart[1]


def test_a_strong_metamer_is_called_one(lab, station):
    lab.standard("grey")
    command = [sys.executable, "-m", "station", "measure", "--standard=grey"]
    said = subprocess.run([*command, *lab.flags("grey-metamer")], capture_output=True, text=True)
    assert "a metamer" in said.stdout and "on shade" not in said.stdout


def test_a_raw_file_that_is_on_record_gets_its_result_and_is_not_logged_again(lab, measure):
    lab.standard("navy")
    own = measure("navy", "--standard", "navy", "--same-recipe")
    assert (own["outcome"], own["new"], own["id"]) == ("pass", False, None)
    assert "not a new measurement" in own["notes"][0]
    assert measure("navy-near-match", "--standard", "navy", "--lot", "L1")["new"]
    for sample in "navy", "navy-near-match":
        other = measure(sample, "--standard", "navy", "--lot", "L2", code=1)
        assert (other["outcome"], other["new"]) == ("withheld", False)
    assert [m.lot for m in lab.station.log.search()] == ["L1", ""]
