"""Taking and reading pictures of the cabinet."""

import numpy as np

from hardware_mocks.cabinet import Cabinet
from hardware_mocks.scenario import Scenario

CENTRE = (500, 330, 200, 140)


def lit(item, lamp="D65", faults=(), **scenario):
    cabinet = Cabinet(Scenario(**{"seed": 1, "gain_error": 0, **scenario}), set(faults))
    cabinet.place(item)
    cabinet.switch(lamp)
    return cabinet


def rgb(frame, box=CENTRE):
    x, y, width, height = (2 * (int(value) // 2) for value in box)
    part = frame[y : y + height, x : x + width]
    return np.array([part[::2, ::2].mean(), part[::2, 1::2].mean(), part[1::2, 1::2].mean()])
