"""What the panels share."""

from dataclasses import dataclass

from station.tui.jobs import Jobs
from station.workflows.simulation import Simulation
from station.workflows.station import Station


@dataclass
class Desk:
    station: Station
    simulation: Simulation | None
    jobs: Jobs
    standard: str | None = None  # that batches are judged against
