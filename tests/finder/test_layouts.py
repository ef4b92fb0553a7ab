import numpy as np
import pytest

from station.charts.layout import chart_names, load_chart
from station.errors import InputError

BOARD = "rows: 2\ncolumns: 2\npatch_fraction: 0.7\n"


def load(tmp_path, text):
    path = tmp_path / "Board.yaml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_chart(str(path))


def test_the_sg_holds_the_classic_from_e2(sg, classic):
    inner = sg.lab.reshape(10, 14, 3)[1:5, 4:10].reshape(-1, 3)
    assert np.corrcoef(inner.ravel(), classic.lab.ravel())[0, 1] > 0.98
    assert [sg.patches[i] for i in sg.corner_patches] == ["A1", "N1", "N10", "A10"]
    assert classic.aliases["A1"] == ("dark skin",)
    assert sg.glossy and not classic.glossy


def test_patch_geometry(classic):
    corners = [[100, 50], [600, 50], [600, 650], [100, 650]]
    assert classic.centres(corners)[7] == pytest.approx([200, 250])
    outline = classic.quads(corners, 0.5)[7]
    assert outline[[0, 2]].ravel() == pytest.approx([180.5, 211, 219.5, 289])


def test_centres_follow_perspective():
    # The diagonals of a rectangle cross at its middle from any point of view.
    centres = load_chart("sg").centres([[40, 0], [60, 0], [100, 100], [0, 100]])
    assert centres.reshape(10, 14, 2)[4:6, 6:8].mean(axis=(0, 1)) == pytest.approx(
        [50, 100 / 6], abs=0.3
    )


def test_user_layouts_add_to_the_built_in_ones(tmp_path):
    for name in "Board.YML", "sg.yaml", "notes.txt":
        (tmp_path / name).write_text(BOARD)
    assert chart_names(tmp_path) == ["classic", "sg", "board"]
    assert load_chart("BOARD", tmp_path).patches == ("A1", "B1", "A2", "B2")
    assert load_chart("sg", tmp_path).rows == 10
    with pytest.raises(InputError, match="choose classic, sg, board"):
        load_chart("passport", tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_layout_as_people_type_it(tmp_path, encoding):
    text = BOARD.upper() + "Glossy: Yes\naliases:\n  a1: no\n  B1: [007, écru]\n"
    chart = load(tmp_path, text.replace("\n", "\r\n").encode(encoding))
    assert (chart.name, chart.glossy, chart.patch_fraction, chart.lab) == ("board", True, 0.7, None)
    assert chart.aliases == {"A1": ("no",), "B1": ("007", "écru")}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "lines of the form"),
        ("rows: [2", "is not valid YAML"),
        (b"title: \xe9cru", "not UTF-8"),
        (BOARD + "colums: 3", "'colums', which is none of rows, columns"),
        (BOARD + "Rows: 3", "'rows' is given twice"),
        (BOARD + "format: 2", "newer"),
        (BOARD.replace("rows: 2", "rows: 27"), "rows must be a number from 2 to 26"),
        (BOARD.replace("rows: 2", "rows: 2.5"), "whole numbers"),
        (BOARD.replace("0.7", "0,7"), "point for decimals"),
        (BOARD + "glossy: somewhat", "true or false"),
        (BOARD + "lab: {A1: [50, 0, 0]}", "three numbers for B1"),
        (BOARD + "aliases: {C1: navy}", "none of A1 to B2"),
        (BOARD + "aliases: {A1: navy, B1: Navy}", "names both A1 and B1"),
        pytest.param("#" * 200_001, "larger than 200 kB", id="huge"),
    ],
)
def test_a_bad_layout_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        load(tmp_path, text)
