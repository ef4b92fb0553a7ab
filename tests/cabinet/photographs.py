"""The cabinet's frames as the station reads them, with no device in between."""

from functools import cache

from hardware_mocks.cabinet import Cabinet
from hardware_mocks.nikon.lens import Lens
from hardware_mocks.nikon.nef import write_nef
from hardware_mocks.scenario import Scenario
from station.imaging.raw import decode

SECONDS = {"D65": 1 / 5, "A": 0.4, "TL84": 1 / 8, None: 0.4}


def cabinet_with(*faults, **scenario):
    return Cabinet(Scenario(**{"seed": 1, **scenario}), set(faults))


def photograph(cabinet, lamp="D65", seconds=None, f_number=8, taken=None):
    """What lies there, through a lens that the fault "out-of-focus" blurs."""
    cabinet.switch(lamp)
    seconds, scenario = seconds or SECONDS[lamp], cabinet.scenario
    mosaic = Lens(cabinet.expose, cabinet.faults).expose(seconds, f_number, 100)
    camera = {"model": scenario.camera_model, "serial": scenario.camera_serial, "taken": taken}
    return decode(write_nef(mosaic, shutter=seconds, aperture=f_number, iso=100, **camera))


@cache
def photograph_of(item, *faults, **scenario):
    """Laid straight in the middle, under D65."""
    cabinet = cabinet_with(*faults, **scenario)
    cabinet.place(item, (0, 0, 0))
    return photograph(cabinet)
