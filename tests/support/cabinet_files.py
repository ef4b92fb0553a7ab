"""Raw files of the simulated cabinet, as a lab with no tethered camera would have."""

from hardware_mocks.nikon.lens import Lens
from hardware_mocks.nikon.nef import write_nef

SHUTTERS = {"D65": 1 / 5, "A": 0.4, "TL84": 1 / 8}


def nef(cabinet, lamp, shutter=None, aperture=8, taken=None):
    cabinet.switch(lamp)
    scenario, shutter = cabinet.scenario, shutter or SHUTTERS[lamp]
    mosaic = Lens(cabinet.expose, cabinet.faults).expose(shutter, aperture, 100)
    camera = {"model": scenario.camera_model, "serial": scenario.camera_serial, "taken": taken}
    return write_nef(mosaic, shutter=shutter, aperture=aperture, iso=100, **camera)


def shoot(cabinet, lamp, path):
    path.write_bytes(nef(cabinet, lamp))
    return path
