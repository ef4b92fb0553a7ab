"""Groups of lots that may be sewn together, since no two in a group differ by more than a limit."""

import random

import numpy as np

from station.config.limits import FIXED
from station.errors import InputError
from station.quality.tolerance import Tolerance
from station.spectra.types import Array, Indices, Mask

_ROWS_AT_ONCE = 16  # keeps the formula's intermediate arrays in the processor's cache
# The search is bounded by a count of steps and not by the clock, so that its result repeats.
_SEARCH_STEPS = 1_000_000
_MOST_ROUNDS = 600


def pair_differences(lots: Array, tolerance: Tolerance) -> Array:
    """The (n, n) ΔE between lots, from Lab. CMC is not symmetric: the larger way round counts."""
    if len(lots) > FIXED.sorted_lots:
        raise InputError(
            f"At most {FIXED.sorted_lots} lots can be sorted at once, not {len(lots)}."
        )
    differences = np.empty((len(lots), len(lots)))
    for start in range(0, len(lots), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        block = tolerance.delta_e(lots[rows, None], lots[start:])
        if tolerance.formula == "cmc":
            block = np.maximum(block, tolerance.delta_e(lots[start:], lots[rows, None]))
        differences[rows, start:], differences[start:, rows] = block, block.T
    return differences


def complete_linkage(differences: Array, limit: float) -> Indices:
    """Each lot's group, from 1, by the usual (Clemson) method."""
    if len(differences) < 2:
        return np.ones(len(differences), dtype=np.intp)
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    tree = linkage(squareform(differences, checks=False), "complete")
    return np.asarray(fcluster(tree, limit, "distance"), dtype=np.intp)


def shade_groups(differences: Array, limit: float) -> Indices:
    """Each lot's group, from its `pair_differences`. Group 1 is the largest.

    It starts from complete linkage, and keeps those groups unless it finds fewer.
    """
    if not 0 < limit < np.inf:
        raise InputError("The limit within a group must be a number above 0.")
    linked = complete_linkage(differences, limit)
    groups = [np.flatnonzero(linked == label).tolist() for label in np.unique(linked)]
    groups = _fewer(groups, differences <= limit)
    numbers = np.empty(len(differences), dtype=np.intp)
    for number, group in enumerate(sorted(groups, key=lambda each: (-len(each), min(each))), 1):
        numbers[group] = number
    return numbers


def _fewer(groups: list[list[int]], matches: Mask) -> list[list[int]]:
    """Culberson's iterated greedy search: refill the groups, again and again, in a new order."""
    # A set of lots is the bits of one integer, which makes an intersection a single quick step.
    partners = [int.from_bytes(row, "little") for row in np.packbits(matches, 1, "little")]
    fewest_possible = _mutual_mismatches(matches)
    shuffler = random.Random(0)
    best = groups
    steps_per_round = 1 + 3 * len(matches) + len(groups) ** 2 // 2
    for turn in range(min(_MOST_ROUNDS, 1 + _SEARCH_STEPS // steps_per_round)):
        if len(best) <= fewest_possible:
            break
        order = groups[::-1] if turn % 2 else shuffler.sample(groups, len(groups))
        groups = _refilled(order, partners)
        best = min(best, groups, key=len)
    return best


def _refilled(groups: list[list[int]], partners: list[int]) -> list[list[int]]:
    """Each lot in turn joins the first group that it fits, which never takes more groups."""
    filled: list[list[int]] = [[] for _ in groups]
    welcome = [-1] * len(groups)  # the lots that match everything in each group: at first, all
    for group in groups:
        waiting = sum(1 << lot for lot in group)
        place = 0
        while waiting:
            # They match each other, so all that fit can move at once.
            movers = waiting & welcome[place]
            if movers:
                waiting ^= movers
            while movers:
                lot = movers.bit_length() - 1
                movers ^= 1 << lot
                filled[place].append(lot)
                welcome[place] &= partners[lot]
            place += 1
    return [group for group in filled if group]


def _mutual_mismatches(matches: Mask) -> int:
    """The size of a set of lots of which no two match. Each needs a group of its own."""
    free = np.ones(len(matches), dtype=bool)
    count = 0
    for lot in np.argsort(matches.sum(axis=1)):
        if free[lot]:
            free &= ~matches[lot]
            count += 1
    return count
