import numpy as np
import pytest

from station.errors import InputError
from station.quality.fastness import parse_grade
from station.quality.fastness_methods import FIBRES, FastnessMethod, FastnessResult, grade_fastness


def darkened(d_l):
    """A white, and the same made darker by this much L*."""
    return tuple(np.full(31, ((lightness + 16) / 116) ** 3) for lightness in (95, 95 - d_l))


STRIP = dict(zip(FIBRES["DW"], map(darkened, [0, 2.2, 8.5, 0, 0, 4.8]), strict=True))


def test_grades_as_typed():
    assert {parse_grade(t) for t in ["4-5", "4/5", "4.5", "4,50", " 4 – 5 ", "5-4"]} == {4.5}
    assert [parse_grade(t) for t in ["1", "5.0", "1-2"]] == [1, 5, 1.5]


@pytest.mark.parametrize("typed", ["", "0", "6", "5-6", "3-5", "4-4", "4.3", "3,4", "45", "good"])
def test_what_is_no_grade(typed):
    with pytest.raises(InputError):
        parse_grade(typed)


def test_the_reported_step_is_held_against_each_minimum():
    method = FastnessMethod(name="C06", change="4-5", staining=4)
    result = grade_fastness(method, darkened(1.2), STRIP)
    assert [part.grade.label for part in result.parts] == ["4-5", "5", "4-5", "3", "5", "5", "4"]
    assert result.parts[-1].grade.value < 4
    assert list(map(str, result.failures)) == ["staining of polyamide 3 (minimum 4)"]
    assert result.passed is False
    assert FastnessResult.from_stored(result.model_dump_json()) == result
    lenient = FastnessMethod(staining=4, by_fibre={"polyamide": "3"})
    assert grade_fastness(lenient, fibres=STRIP).passed is True


def test_without_a_minimum_there_is_no_pass():
    result = grade_fastness(FastnessMethod(adjacent="rubbing"), fibres={"cotton": darkened(8.5)})
    assert (result.passed, len(result.parts)) == (None, 1)


@pytest.mark.parametrize(
    ("method", "given"),
    [
        ({"change": 4}, {"fibres": STRIP}),
        ({"staining": 4}, {"fibres": {"wool": STRIP["wool"]}}),
        ({"adjacent": "TV"}, {"fibres": STRIP}),
        ({"adjacent": "TV", "by_fibre": {"wool": 3}}, {"specimen": darkened(0)}),
        ({"adjacent": None, "staining": 3}, {"specimen": darkened(0)}),
        ({}, {}),
    ],
)
def test_a_minimum_is_never_passed_unseen(method, given):
    with pytest.raises(InputError):
        grade_fastness(FastnessMethod(**method), **given)
