"""A calibrated station that measures the simulated cabinet's samples from raw files."""

import shutil

from station.workflows.job import Job
from station.workflows.measure import measure
from station.workflows.standards import add_standard
from station.workflows.station import Station


class SampleLab:
    """A home of its own. Each sample is photographed once, for all the labs of one studio."""

    def __init__(self, studio, shots, home):
        self.cabinet, self._studio, self._shots = studio.cabinet, studio, shots
        shutil.copytree(studio.folder, home, ignore=shutil.ignore_patterns("*.nef"))
        self.station = Station.open(home)

    def files(self, sample):
        if sample not in self._shots:
            self._shots[sample] = self._studio.shoot(sample, name=f"shot-{len(self._shots)}")
        return self._shots[sample]

    def flags(self, sample):
        return [f"--raw={lamp}={file}" for lamp, file in self.files(sample).items()]

    def job(self, sample, **job):
        return Job(raw_files=self.files(sample), **job)

    def measure(self, sample, **job):
        return measure(self.station, self.job(sample, **job))

    def standard(self, sample, name=None, **job):
        return add_standard(self.station, name or sample, self.job(sample, **job))
