"""Spectrophotometers, one module for each protocol."""

from drivers.spectro.base import Spectrophotometer
from drivers.spectro.cm700d import CM700d
from drivers.spectro.cm2600d import CM2600d
from drivers.spectro.cm3700d import CM3700d
from drivers.spectro.sf600 import SF600
from drivers.spectro.spectrolino import Spectrolino
from drivers.spectro.spotread import Spotread
from drivers.spectro.types import (
    InstrumentCapabilities,
    InstrumentInfo,
    InstrumentMode,
    InstrumentReading,
    NotCalibrated,
    ReadingLost,
    UnsupportedMode,
)

__all__ = [
    "MODELS",
    "InstrumentCapabilities",
    "InstrumentInfo",
    "InstrumentMode",
    "InstrumentReading",
    "NotCalibrated",
    "ReadingLost",
    "Spectrophotometer",
    "UnsupportedMode",
]

MODELS: dict[str, type[Spectrophotometer]] = {
    driver.key: driver for driver in (CM2600d, CM700d, CM3700d, SF600, Spectrolino, Spotread)
}
