import re

import pytest

from station.config.settings import load_settings, save_settings, with_changes
from station.errors import InputError
from station.imaging.box import Box


@pytest.fixture
def load(tmp_path):
    def loaded(text, encoding="utf-8"):
        (tmp_path / "settings.yaml").write_text(text, encoding)
        return load_settings(tmp_path / "settings.yaml")

    return loaded


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_values_as_people_type_them(load, tmp_path, encoding):
    text = """
booth: 007
operator: No
tile: 10, 20, 30, 40
chart_serials: {sg: 0123}
nightly: {time: 22:30}
camera:
lamps:
  names: [D65, Ä]
  switch: serial
  port: /dev/ttyUSB1
  lines: {D65: ON, Ä: 1.10}
  off_line: OFF
"""
    settings = load(text, encoding)
    assert (settings.booth, settings.operator, settings.nightly.time) == ("007", "No", "22:30")
    assert settings.tile == Box(10, 20, 30, 40) and settings.chart_serials == {"sg": "0123"}
    assert (settings.lamps.lines, settings.lamps.off_line) == ({"D65": "ON", "Ä": "1.10"}, "OFF")
    save_settings(tmp_path / "again.yaml", settings)
    assert load_settings(tmp_path / "again.yaml") == settings


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("boot: x", "boot in .*no such setting"),
        ("camera: {aperture: wide}", "camera.aperture"),
        ("lamps: {names: [A, a]}", "same name"),
        ("lamps: {switch: serial}", "needs a port"),
        ("lamps: {names: [A], lines: {B: x}}", "B is not in names"),
        ("tile: left", "auto, none or"),
        ("instrument: {model: sf600, port: a, uv: calibrated}", "needs its uv_position"),
        ("instrument: {model: cm700d, port: a, uv_position: 70}", "only to an SF600"),
        ("booth: [", "not valid YAML"),
        ("- a", "top level"),
        ("limits: {valid_day: 1}", "may be valid_days"),
        ("limits: {valid_days: 30}\nlimits: {drift_max: 1}", "limits.* twice"),
        ("nightly: {time: 3am}", "such as 03:00, not '3am'"),
        ("lamps: {names: [A], lines: {A: x}}", "add switch: serial"),
        ("limits:\n  drift_mean: 0,5", "plain number"),
    ],
)
def test_mistakes_are_named(load, text, cause):
    with pytest.raises(InputError, match=cause):
        load(text)


COMMENTED = """\
# The dye house's cabinet
booth: 007   # as on its door
nightly: {time: 22:30}

instrument:
  # On the left-hand USB socket
  model: CM-700d
  port: "/dev/ttyUSB0"
lamps:
  names:
    - D65   # changed in March
    - A
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_change_leaves_the_rest_of_the_file_as_it_was(load, tmp_path, encoding, newline):
    settings = load(COMMENTED.replace("\n", newline), encoding)
    changes = {"lamps.warm_up_seconds": 45.0, "limits.steady_tint": 0.0015}
    save_settings(path := tmp_path / "settings.yaml", with_changes(settings, changes, ""))
    assert path.read_text() == COMMENTED + "  warm_up_seconds: 45\nlimits:\n  steady_tint: 0.0015\n"


@pytest.mark.parametrize(
    "text",
    [
        COMMENTED,
        "# Nothing yet\n",
        "---\nlamps:   # later\ncamera: ~\nlimits: {}  # usual",
        "camera: {aperture: 5.6}  # sharpest\nlab: &lab {name: Ours}\nchart_serials: *lab\n",
    ],
)
@pytest.mark.parametrize(
    "changes",
    [
        {"instrument": None, "lamps.names": ["TL84", "OFF"], "camera.aperture": 11},
        {"booth": "No: #1", "operator": "Ünal", "tile": (1, 2, 3, 4), "lab.name": "[a]"},
        {"instrument": {"model": "sf600", "port": "1", "uv": "cut 420"}, "nightly.time": "3:00"},
        {"lab.address": "Mill Lane\nUnit 2", "limits.steady_tint": 1e-5, "chart_serials": {}},
    ],
)
def test_any_change_reads_back_and_loses_no_comment(load, tmp_path, text, changes):
    changed = with_changes(load(text), changes, "")
    save_settings(path := tmp_path / "settings.yaml", changed)
    assert load_settings(path) == changed
    assert all(comment in path.read_text() for comment in re.findall("#.*", text))


@pytest.mark.parametrize(
    ("typed", "condition"),
    [("", None), ("uv_position: 70", "UV calibrated"), ("uv: UV Excluded", "UV excluded")],
)
def test_an_instruments_mode_as_people_type_it(load, typed, condition):
    chosen = load(f"instrument: {{model: SF-600, port: a, aperture: sav, {typed}}}").instrument
    assert (chosen.model, chosen.aperture, chosen.uv_condition) == ("sf600", "SAV", condition)


def test_settings_behind_a_link_stay_there(load, tmp_path):
    changed = with_changes(load("booth: one"), {"booth": "two"}, "")
    (link := tmp_path / "link.yaml").symlink_to(tmp_path / "settings.yaml")
    save_settings(link, changed)
    assert link.is_symlink() and load_settings(tmp_path / "settings.yaml") == changed
