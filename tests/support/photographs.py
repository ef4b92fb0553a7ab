"""The cabinet's frames as the station reads them, with no device in between."""

from functools import cache

from hardware_mocks.cabinet import Cabinet
from hardware_mocks.scenario import Scenario
from station.imaging.raw import decode
from tests.support.cabinet_files import nef


def cabinet_with(*faults, **scenario):
    return Cabinet(Scenario(**{"seed": 1, **scenario}), set(faults))


def photograph(cabinet, lamp="D65", **exposure):
    return decode(nef(cabinet, lamp, **exposure))


@cache
def photograph_of(item, *faults, **scenario):
    """Laid straight in the middle, under D65."""
    cabinet = cabinet_with(*faults, **scenario)
    cabinet.place(item, (0, 0, 0))
    return photograph(cabinet)
