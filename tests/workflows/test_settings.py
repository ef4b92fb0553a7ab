import pytest

from station.config.settings import load_settings, save_settings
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
