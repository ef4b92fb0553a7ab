import pytest

from hardware_mocks.scenario import Scenario


@pytest.mark.parametrize("nothing", ["", "null", "~", "NULL"])
def test_a_null_is_no_file_name(tmp_path, nothing):
    path = tmp_path / "scenario.yaml"
    path.write_text(f"lamps:\n  D65: {nothing}\nsg: {nothing}\nseed: {nothing}\nfloor: {nothing}")
    assert Scenario.load(path) == Scenario(lamps=["D65"])
