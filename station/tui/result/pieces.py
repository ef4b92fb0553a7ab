"""Telling the pieces of a tray from the colours of a print, and showing one piece alone."""

import re

from station.masks.doubts import MaskDoubt
from station.records.measurement import Measurement, Region


def is_patterned(region: Region) -> bool:
    """Whether it is a colour of a print, or a print that was measured as one colour."""
    return bool(region.area_fraction) or MaskDoubt.PATTERNED.value in region.doubts


def has_pieces(measurement: Measurement) -> bool:
    """Whether it holds samples that each get a verdict of their own."""
    regions = measurement.regions
    if measurement.fastness or measurement.grades or len({r.area_label for r in regions}) < 2:
        return False
    return len({each.lot for each in regions}) > 1 or not measurement.lot


def alone(measurement: Measurement, chosen: Region) -> Measurement:
    """The chosen piece, without what holds for the other pieces. A single sample stays whole."""
    if not has_pieces(measurement):
        return measurement
    piece = chosen.area_label
    own = re.compile(rf"(colour |region ){re.escape(piece)}\b")
    return measurement.model_copy(
        update={
            "regions": tuple(each for each in measurement.regions if each.area_label == piece),
            "failures": tuple(filter(own.search, measurement.failures)),
            "unjudged": measurement.unjudged and chosen.area_fraction is not None,
        }
    )


def notes_on(notes: list[str], measurement: Measurement, chosen: Region) -> list[str]:
    """Of a tray's notes, those on the chosen piece and then those on the whole."""
    if not has_pieces(measurement):
        return notes
    own = re.compile(rf"Region {re.escape(chosen.area_label)}[ .]")
    of_verdicts = {note for r in measurement.regions if r.verdict for note in r.verdict.notes}
    first = [n for n in notes if own.match(n) or (chosen.verdict and n in chosen.verdict.notes)]
    return first + [n for n in notes if n not in of_verdicts and not n.startswith("Region ")]
