"""Changing how far batches may lie from a standard."""

from station.quality.standards import Standard
from station.quality.tolerance import Tolerance
from station.workflows.station import Station


def set_tolerance(station: Station, name: str, tolerance: Tolerance) -> Standard:
    """The reading is kept. The old tolerance stays on record, and with its measurements."""
    old = station.standards.get(name)
    person = station.settings.person
    new = Standard(name=old.name, reading=old.reading, tolerance=tolerance, operator=person)
    station.standards.add([new], replace=True)
    return new
