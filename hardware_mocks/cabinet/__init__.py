"""The physical cabinet: lamps, what lies under them, and the light that reaches the sensor."""

from hardware_mocks.cabinet.cabinet import SCENE_FAULTS, Cabinet
from hardware_mocks.cabinet.dyes import dyed_spectra
from hardware_mocks.cabinet.lamps import LAMP_FAULTS
from hardware_mocks.cabinet.sheen import cloth

__all__ = ["LAMP_FAULTS", "SCENE_FAULTS", "Cabinet", "cloth", "dyed_spectra"]
