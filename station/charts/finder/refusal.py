"""Why a lattice is not taken for the chart."""

from enum import IntEnum, auto


class Nearness(IntEnum):
    """Of all the misses in a picture, the nearest is the one to tell the user."""

    NOTHING = auto()
    SOME_GRID = auto()
    ITS_COLOURS = auto()
    THE_CHART = auto()  # and unusable at any size, so the search ends


class NotTheChart(Exception):
    def __init__(self, reason: str, nearness: Nearness) -> None:
        super().__init__(reason)
        self.nearness = nearness
