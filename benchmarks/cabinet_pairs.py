"""Responses from the simulated cabinet, through the station's own raw decoding and flat field."""

import numpy as np

from hardware_mocks.cabinet import Cabinet
from hardware_mocks.scenario import Scenario
from station.charts.layout import load_chart
from station.charts.patches import patch_means
from station.imaging.box import Box
from station.imaging.flat import from_board
from station.imaging.means import region_means
from station.imaging.raw import decode
from station.spectra.samples import Pairs
from tests.support.cabinet_files import SHUTTERS, nef


class Photographer:
    """Gives each capture twice: divided by the white tile, and as if there were no tile."""

    def __init__(self, **scenario):
        self.cabinet = Cabinet(Scenario(**scenario))
        self.cabinet.place("flat-board")
        self.flats = {lamp: from_board(decode(nef(self.cabinet, lamp))) for lamp in SHUTTERS}

    def chart(self, name="sg"):
        chart = load_chart(name)
        self.cabinet.place(name)
        corners = self.cabinet.chart_corners()
        responses = self._capture(
            lambda frame: patch_means(frame, chart, corners), chart.centres(corners)
        )
        spectra = [self.cabinet.reflectance(name, patch) for patch in chart.patches]
        return _pairs(chart.patches, responses, spectra)

    def samples(self, names):
        size = self.cabinet.scenario.frame_size
        box, responses = Box.central(size, 0.2), []
        for name in names:
            self.cabinet.place(name)
            centre = np.array([size]) / 2
            responses.append(self._capture(lambda frame: region_means(frame, [box]), centre))
        spectra = [self.cabinet.reflectance(name) for name in names]
        return _pairs(names, np.concatenate(responses, axis=1), spectra)

    def _capture(self, means, points):
        lamps = []
        for lamp, flat in self.flats.items():
            frame = decode(nef(self.cabinet, lamp))
            even = means(frame).rgb / flat.at(points)
            lamps.append([even / region_means(frame, [Box(*self.cabinet.tile_box)]).rgb, even])
        return np.concatenate(lamps, axis=2)


def _pairs(names, responses, spectra):
    common = {"names": tuple(names), "lamps": tuple(SHUTTERS), "reflectance": np.array(spectra)}
    return [Pairs(responses=each, **common) for each in responses]
