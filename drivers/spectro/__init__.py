"""Spectrophotometers on serial ports, one module for each protocol."""

from drivers.spectro.base import (
    InstrumentInfo,
    InstrumentReading,
    NotCalibrated,
    ReadingLost,
    Spectrophotometer,
)
from drivers.spectro.cm700d import CM700d
from drivers.spectro.cm2600d import CM2600d
from drivers.spectro.spectrolino import Spectrolino

__all__ = [
    "MODELS",
    "InstrumentInfo",
    "InstrumentReading",
    "NotCalibrated",
    "ReadingLost",
    "Spectrophotometer",
]

MODELS: dict[str, type[Spectrophotometer]] = {
    "cm2600d": CM2600d,
    "cm700d": CM700d,
    "spectrolino": Spectrolino,
}
