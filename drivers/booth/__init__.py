"""Switching the cabinet's lamps: by a serial line or a command."""

from drivers.booth.command import CommandSwitch
from drivers.booth.serial_switch import SerialSwitch
from drivers.booth.switch import LampSwitch

__all__ = ["CommandSwitch", "LampSwitch", "SerialSwitch"]
