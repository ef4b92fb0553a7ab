"""A made-up cabinet: flat pieces on a grey floor, judged by the real rules."""

from types import SimpleNamespace

import numpy as np

from station.errors import FrameError, Option
from station.imaging.box import Box
from station.measuring.areas import Area, Areas
from station.measuring.finding import rectangles
from station.quality.verdict import Advice
from station.records.measurement import Amendment, Measurement, Region
from station.records.reading import Reading
from station.spectra.colorimetry import swatch
from station.workflows.measure import Photographs

SIZE = 1200, 800
_USERS = {
    "measure": ("photograph", "work_out", "record"),
    "regions": ("photo", "areas_of", "work_out"),
    "settling": ("record", "rework"),
}


class LaidOut:
    """`levels` are the pieces' reflectances over the standard's. They lie in rows of three."""

    def __init__(self, stored, monkeypatch, time):
        self.stored, self.time, self.standard = stored, time, stored.standard()
        self.levels, self.shots = [1.0, 0.8, 1.01, 0.945, 0.99], 0
        for module, names in _USERS.items():
            for name in names:
                monkeypatch.setattr(f"station.tui.panels.{module}.{name}", getattr(self, name))

    @property
    def pieces(self):
        places = (divmod(n, 3) for n in range(len(self.levels)))
        boxes = (Box(120 + 340 * x, 100 + 330 * y, 260, 260) for y, x in places)
        return Areas(tuple(Area(str(n), b, np.ones((9, 9), bool)) for n, b in enumerate(boxes, 1)))

    def photograph(self, station, operator, job):
        self.shots += 1
        return Photographs(None, [SimpleNamespace(main=SimpleNamespace(size=SIZE))])

    def photo(self, profile, capture, view):
        pixels = np.full((*SIZE[::-1], 3), 128, np.uint8)
        for piece, level in zip(self.pieces, self.levels, strict=True):
            x, y, width, height = piece.box
            colour = bytes.fromhex(swatch(level * self.stored.navy)[1:])
            pixels[y : y + height, x : x + width] = list(colour)
        return pixels

    def areas_of(self, station, photographs, job):
        if job.areas is not None or job.regions:
            return job.areas or rectangles(job.boxes, SIZE)
        if len(self.levels) > 1 and not job.is_tray:
            raise FrameError("Several pieces lie here: leave one, or ", Option("find"), ".")
        return self.pieces

    def work_out(self, station, photographs, job, amending=None):
        regions = [self._region(each, job) for each in self.areas_of(station, photographs, job)]
        return Measurement(time=self.time, operator="day shift", regions=regions)

    def record(self, station, photographs, measurement):
        return station.log.append(measurement)

    def rework(self, station, photographs, job, shown, reason=""):
        again = self.work_out(station, photographs, job)
        amendment = Amendment(what="Changed the regions", by="day shift", reason=reason)
        return station.log.amend(shown.id, amendment, lambda _: again) if shown.id else again

    def _region(self, area, job):
        under = self.pieces.at(*area.centre)
        values = self.levels[int(under.label) - 1] * self.stored.navy if under else [0.2] * 31
        label, lot = area.label, area.lot or job.lot
        if not (name := area.standard or next(iter(job.standards), None)):
            reading, suggested = Reading(reflectance=values, lamps=("D65",)), job.is_tray and "navy"
            return Region(
                label=label, box=area.box, lot=lot, camera=reading, suggested=suggested or None
            )
        standard = self.stored.station.standards.get(name)
        region = self.stored.region(np.array(values), standard, 0.0006, label, lot)
        advice = Advice(step="instrument") if region.verdict.is_open else None
        return region.changed(box=area.box, camera_verdict=region.verdict.changed(advice=advice))
