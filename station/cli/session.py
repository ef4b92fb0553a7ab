"""The station that a command works on: the real one, or the simulated one under --sim."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from station.config.home import Home
from station.workflows.station import Station

if TYPE_CHECKING:
    from station.workflows.operator import Operator
    from station.workflows.simulation import Simulation


@dataclass(frozen=True)
class SimulatorOptions:
    sample: str | None
    faults: tuple[str, ...]
    scenario: Path | None


@dataclass(frozen=True)
class Session:
    """A station with its devices at hand. Under --sim they are the simulation's."""

    station: Station
    simulation: "Simulation | None"


def stored(context: typer.Context) -> Station:
    """The station, for a command that needs only what it has stored."""
    return Station(simulated=context.obj is not None)


@contextmanager
def opened(context: typer.Context, home: Home | None = None) -> Iterator[Session]:
    """The station with its devices: under --sim, the simulator runs meanwhile."""
    sim: SimulatorOptions | None = context.obj
    if sim is None:
        yield Session(Station.open(home), None)
        return
    from station.workflows.simulation import DEFAULT_SAMPLE, simulate

    sample = sim.sample or DEFAULT_SAMPLE
    with simulate(home, sample=sample, faults=sim.faults, scenario=sim.scenario) as simulation:
        yield Session(simulation.station, simulation)


@contextmanager
def attended(context: typer.Context) -> Iterator[tuple[Station, "Operator"]]:
    """The station, and the person at this terminal."""
    from station.cli.terminal import operator_at_terminal

    with ExitStack() as stack:
        session = stack.enter_context(opened(context))
        yield session.station, stack.enter_context(operator_at_terminal(bool(session.simulation)))
