"""A calibrated station that measures the simulated cabinet's samples from raw files."""

from station.workflows.job import Job
from station.workflows.measure import measure
from station.workflows.standards import add_standard
from tests.support.studio import Studio


class SampleLab:
    """A home of its own. Each sample is photographed once."""

    def __init__(self, template, home):
        self._studio, self._shots = Studio.copy_of(template, home), {}
        self.cabinet, self.station = self._studio.cabinet, self._studio.station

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
