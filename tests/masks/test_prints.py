import numpy as np
import pytest

from station.masks.appearance import difference
from station.masks.pieces import find_pieces
from station.masks.prints import match_colours, print_colours
from station.masks.shapes import window
from tests.masks.scenes import GREEN, GREY, NAVY, RED, SKY, WHITE, YELLOW, Drawing

INKS = [WHITE, NAVY, RED, GREY, YELLOW]
AREAS = [0.63, 0.2, 0.1, 0.05, 0.02]


def printed(inks=INKS, turn=0, centre=(200, 170), lines=None):
    def colouring(u, v):
        x, y = u % 70, v % 50
        index = 1 * (y > 40)
        for ink, (left, top) in {2: (14, 16), 3: (38, 24), 4: (58, 14)}.items():
            index[np.hypot(x - left, y - top) < (AREAS[ink] * 3500 / np.pi) ** 0.5] = ink
        colours = np.array(inks)[index]
        if lines:
            colours[np.abs(y - 35) < 0.8] = lines
        return colours

    drawing = Drawing(size=(400, 340)).lay(colouring, centre, (220, 210), turn, shadow=2, torn=0.5)
    (piece,) = find_pieces(picture := drawing.picture(), whole=True).pieces
    return print_colours(picture[window(piece.box)], piece.outline, expected=len(inks))


def responses(found):
    return np.array([colour.average.responses for colour in found.colours + found.minor])


def matched(standard, piece):
    areas = ([colour.area for colour in each.colours + each.minor] for each in (standard, piece))
    return match_colours(difference(responses(standard)[:, None], responses(piece)), *areas)


@pytest.fixture(scope="module")
def standard():
    return printed()


def test_each_colour_is_measured_clear_of_the_others(standard):
    assert difference(responses(standard), INKS).max() < 0.2
    assert [colour.area for colour in standard.colours] == pytest.approx(AREAS, rel=0.2)
    assert standard.unmeasured < 0.016


def test_lines_too_fine_to_measure_are_accounted_for():
    found = printed(lines=GREEN)
    assert difference(responses(found)[:5], INKS).max() < 0.3
    assert found.unmeasured == pytest.approx(0.032, abs=0.012)
    assert found.unmeasured + sum(c.area for c in found.colours + found.minor) == pytest.approx(1)


def test_a_piece_laid_any_way_round_matches(standard):
    match = matched(standard, printed(turn=127, centre=(190, 172)))
    assert (match.pairs, match.missing, match.extra) == ([(n, n) for n in range(5)], [], [])


def test_missing_and_extra_colours_are_named(standard):
    match = matched(standard, printed([WHITE, NAVY, (0.44, 0.06, 0.06), SKY, WHITE], turn=30))
    assert (match.pairs, match.missing, match.extra) == ([(0, 0), (1, 1), (2, 2)], [3, 4], [3])


def test_close_colours_are_not_both_matched_to_one():
    match = match_colours([[0.5], [1.5]], [0.6, 0.4], [1.0])
    assert (match.pairs, match.missing) == ([(0, 0)], [1])


def test_a_tone_on_tone_print_is_split():
    inks = [SKY, np.multiply(SKY, 0.8), np.multiply(SKY, [1.08, 1, 1]), NAVY, YELLOW]
    assert difference(responses(printed(inks)), inks).max() < 0.2
