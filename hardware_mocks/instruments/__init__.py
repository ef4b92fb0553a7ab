"""Spectrophotometers on ptys. Each starts as if just switched on, in need of its white plate."""

from hardware_mocks.instruments.base import FAULTS, Simulator
from hardware_mocks.instruments.minolta import CM700dSimulator, CM2600dSimulator, CM3700dSimulator
from hardware_mocks.instruments.sf600 import SF600Simulator
from hardware_mocks.instruments.spectrolino import SpectrolinoSimulator
from hardware_mocks.instruments.spotread import SpotreadSimulator

__all__ = ["FAULTS", "SIMULATORS", "Simulator"]

SIMULATORS: dict[str, type[Simulator]] = {
    "cm2600d": CM2600dSimulator,
    "cm700d": CM700dSimulator,
    "cm3700d": CM3700dSimulator,
    "sf600": SF600Simulator,
    "spectrolino": SpectrolinoSimulator,
    "spotread": SpotreadSimulator,
}
