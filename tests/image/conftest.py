import shutil
from dataclasses import replace

import pytest

from benchmarks.speed import Studio
from station.workflows.capture import read_capture
from station.workflows.operator import Operator
from station.workflows.picture import Picture, compiled
from station.workflows.readings import Reader


class Lab(Studio):
    def capture(self, item, lamps=None):
        return read_capture(self.station, self.shoot(item, lamps))

    def picture(self, capture, crop=None, binning=1):
        reader = Reader(capture.profile, capture.lamps, None)
        lattice = compiled(self.station.home, reader, Operator())
        return Picture(capture, reader, lattice, crop, binning)

    def edited(self, capture, lamp, edit):
        mosaic = capture.frames[lamp].mosaic.copy()
        edit(mosaic)
        frames = capture.frames | {lamp: replace(capture.frames[lamp], mosaic=mosaic)}
        return replace(capture, frames=frames)


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("image"))
    yield lab
    shutil.rmtree(lab.folder)
