"""The table of a measurement's regions: the colours of a print, or the pieces of a tray."""

from collections import Counter

from station.quality.verdict import OUTCOMES
from station.records.measurement import Measurement, Region
from station.tui.look import marked
from station.tui.result.pages import chip
from station.tui.widgets.basics import Rows


def has_several_lots(measurement: Measurement) -> bool:
    return len({region.lot for region in measurement.regions}) > 1


class RegionRows(Rows):
    def __init__(self) -> None:
        super().__init__(id="regions")

    def show(self, measurement: Measurement) -> None:
        """A column that tells no region from another is left out."""
        regions = measurement.regions
        wanted = {
            "Lot": has_several_lots(measurement),
            "Area": any(each.area_fraction for each in regions),
            "ΔE": bool(measurement.worst),
            "Verdict": bool(measurement.worst),
            "Standard": len(measurement.standards) > 1,
        }
        self.headings = "No.", "", *(name for name in wanted if wanted[name])
        self.fill([cells[name] for name in self.headings] for cells in map(_cells, regions))
        counts = Counter(each.verdict.outcome for each in regions if each.verdict)
        self.border_title = ", ".join(f"{counts[o]} {o}" for o in OUTCOMES if counts[o]) or None


def _cells(region: Region) -> dict[str, object]:
    area, verdict = region.area_fraction, region.verdict
    return {
        "No.": region.label,
        "": chip(region.reading, 2),
        "Lot": region.lot,
        "Area": area and f"{area:.0%}",
        "ΔE": verdict and verdict.delta_e,
        "Verdict": verdict and marked(verdict.outcome),
        "Standard": region.standard and region.standard.name,
    }
