"""The station: its settings and everything that it has stored."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from profiles.store import Identity, Store, Version
from station.charts.layout import Chart, load_chart
from station.errors import InputError
from station.quality.log import Log
from station.quality.raw_archive import RawArchive
from station.quality.standards import Standards
from station.spectra.colorimetry import lab
from station.spectra.types import Array
from station.workflows.home import Home
from station.workflows.operator import Request
from station.workflows.profile import Profile, describe
from station.workflows.references import References
from station.workflows.runs import Runs
from station.workflows.settings import Settings, load_settings

SIMULATED_BOOTH = "simulated cabinet"


@dataclass
class Station:
    """Holds no device and no lock: each job takes those for as long as it runs."""

    home: Home
    settings: Settings
    # Told of every request once the operator has seen it. The simulator lends its hands here.
    hands: Callable[[Request], None] = lambda request: None

    @classmethod
    def open(cls, home: Home | None = None) -> Self:
        home = home or Home.locate()
        return cls(home, load_settings(home.settings))

    @property
    def simulated(self) -> bool:
        return self.settings.booth == SIMULATED_BOOTH

    @cached_property
    def store(self) -> Store:
        return Store(self.home.profiles)

    @cached_property
    def references(self) -> References:
        return References(self.home.references)

    @cached_property
    def standards(self) -> Standards:
        return Standards(self.home.database)

    @cached_property
    def log(self) -> Log:
        return Log(self.home.database)

    @cached_property
    def raw_files(self) -> RawArchive:
        return RawArchive(self.home.raw)

    @cached_property
    def runs(self) -> Runs:
        return Runs(self.home.runs)

    def chart(self, name: str | None = None) -> Chart:
        return load_chart(name or self.settings.chart, self.home.charts)

    def chart_serial(self, chart: Chart, typed: str | None = None) -> str:
        """A lab with one chart of a kind need not number it."""
        return (typed or "").strip() or self.settings.chart_serials.get(chart.name, chart.name)

    def chart_of(self, profile: Profile) -> Chart:
        return with_colours(self.chart(profile.details.chart), profile.pairs.reflectance)

    def identity(self, camera_model: str, camera_serial: str) -> Identity:
        return Identity(camera_model, camera_serial, self.settings.booth)

    def profile(self, identity: Identity) -> Profile | None:
        version = self.store.active(identity)
        return Profile.load(self.store, version) if version else None

    def booth_versions(self) -> list[Version]:
        """The active version of each camera in this booth, the last calibrated at the end."""
        versions = self.store.versions()
        return [v for v in versions if v.active and v.identity.booth == self.settings.booth]

    def booth_profile(self) -> Profile:
        """The active profile, where no camera or file is at hand to say whose is meant."""
        if not (versions := self.booth_versions()):
            raise InputError("This booth has no active profile: run station calibrate.")
        return Profile.load(self.store, versions[-1])

    def require_profile(self, identity: Identity) -> Profile:
        if profile := self.profile(identity):
            return profile
        others = [describe(version.identity) for version in self.store.versions() if version.active]
        but = f", only for {' and '.join(others)}" if others else ""
        remedy = "correct the booth's name or the camera, or " if others else ""
        raise InputError(
            f"There is no active profile for {describe(identity)}{but}: "
            f"{remedy}run station calibrate."
        )


def with_colours(chart: Chart, reflectance: Array) -> Chart:
    """The finder tells which way up a chart lies by its colours, which a layout may lack."""
    return chart if chart.lab is not None else replace(chart, lab=lab(reflectance, "D50", 2))
