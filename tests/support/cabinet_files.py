"""Raw files of the simulated cabinet, as a lab with no tethered camera would have."""

from hardware_mocks.nikon.nef import write_nef

SHUTTERS = {"D65": 1 / 5, "A": 0.4, "TL84": 1 / 8}


def nef(cabinet, lamp):
    cabinet.switch(lamp)
    scenario, shutter = cabinet.scenario, SHUTTERS[lamp]
    camera = {"model": scenario.camera_model, "serial": scenario.camera_serial}
    return write_nef(cabinet.expose(shutter), shutter=shutter, aperture=8, iso=100, **camera)


def shoot(cabinet, lamp, path):
    path.write_bytes(nef(cabinet, lamp))
    return path
