"""The computer's serial ports."""

from typing import NamedTuple

from serial.tools.list_ports import comports


class Port(NamedTuple):
    device: str
    description: str


def list_ports() -> list[Port]:
    """USB adapters first. No port is opened: whatever hangs on one might act on a probe."""
    found = sorted(comports(), key=lambda port: (port.vid is None, port))
    return [
        Port(port.device, "serial port" if port.description == "n/a" else port.description)
        for port in found
    ]
