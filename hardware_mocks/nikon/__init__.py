"""A Nikon that answers the real libgphoto2 over PTP/IP on loopback, and serves NEF files."""

from hardware_mocks.nikon.faults import FAULTS
from hardware_mocks.nikon.server import NikonServer

__all__ = ["FAULTS", "NikonServer"]
