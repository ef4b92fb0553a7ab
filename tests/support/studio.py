"""A station calibrated from the simulated cabinet's raw files, with no device in between."""

import shutil
import tempfile
from functools import cached_property
from pathlib import Path

from hardware_mocks.cabinet import Cabinet
from hardware_mocks.scenario import Scenario
from station.config.home import Home
from station.records.reading import Reading
from station.records.references import Reference
from station.spectra.types import Geometry
from station.workflows.calibrate import Plan, calibrate
from station.workflows.job import Job
from station.workflows.measure import photograph
from station.workflows.operator import Operator
from station.workflows.station import Station
from tests.support.cabinet_files import SHUTTERS, shoot


class Studio:
    def __init__(self, folder, lamps=tuple(SHUTTERS), libraries=None, **scenario):
        self.folder, self.lamps = Path(tempfile.mkdtemp(dir=folder)), lamps
        self.cabinet = Cabinet(Scenario(seed=1, **scenario))
        self.station = Station.open(Home(self.folder))
        patches = self.station.chart("sg").patches
        spectra = {
            patch: Reading(reflectance=self.cabinet.reflectance("sg", patch)) for patch in patches
        }
        plan = Plan(
            chart="sg",
            reference=Reference(
                chart="sg",
                serial="1",
                geometry=Geometry.SCE,
                patches=list(patches),
                spectra=spectra,
            ),
            raw_files=self.shoot("sg"),
            flat_files=self.shoot("flat-board"),
            libraries=libraries or {},
        )
        self.profile = calibrate(self.station, Operator(), plan)[0].profile

    @classmethod
    def copy_of(cls, template, home):
        """One that is calibrated already, in a home of its own."""
        studio = cls.__new__(cls)
        studio.folder, studio.lamps = shutil.copytree(template, home), tuple(SHUTTERS)
        studio.station = Station.open(Home(home))
        studio.renew_cabinet()
        return studio

    @cached_property
    def profile(self):
        return self.station.booth_profile()

    def copy_home(self, to):
        shots = shutil.ignore_patterns("*.nef")
        shutil.copytree(self.folder, to, ignore=shots, dirs_exist_ok=True)

    def renew_cabinet(self, **scenario):
        """Its noise and its placings start afresh, whatever was shot before."""
        self.cabinet = Cabinet(Scenario(seed=3, **scenario))

    def shoot(self, item, lamps=None, name=None):
        self.cabinet.place(item)
        return {
            lamp: shoot(self.cabinet, lamp, self.folder / f"{name or item}-{lamp}.nef")
            for lamp in lamps or self.lamps
        }


def photographs(station, files):
    return photograph(station, Operator(), Job(raw_files=files))
