import pytest

from station.errors import InputError
from station.yaml_files import read_yaml

BOMB = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}x]\n" for n in range(1, 10))
CHAIN = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 400))


def test_values_stay_text_and_aliases_work(saved):
    text = "lamp: &lamp {line: OFF, at: 22:30, serial: 0123}\nspare: *lamp\n"
    lamp = {"line": "OFF", "at": "22:30", "serial": "0123"}
    assert read_yaml(saved(text)) == {"lamp": lamp, "spare": lamp}
    assert read_yaml(saved("# nothing\n")) is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[" * 50_000 + "]" * 50_000, "nest"),
        ("- " * 5000 + "x", "levels deep"),
        (CHAIN, "levels deep"),
        (BOMB, "aliases"),
        ("a: &a [*a]", "not valid YAML"),
        ("? [a]\n: b", "not valid YAML"),
        ("a: 1\n---\nb: 2", "not valid YAML"),
        ("a: 1\na: 2", "'a' is given twice"),
        ("#" * 200_001, "200 kB"),
    ],
    ids=range(9),
)
def test_refusals(refusal, text, cause):
    assert cause in refusal(text, read_yaml)


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"absent\.yaml"):
        read_yaml(tmp_path / "absent.yaml")
