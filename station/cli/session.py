"""The station that a command works on: the real one, or the simulated one under --sim."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from station.workflows.home import Home

if TYPE_CHECKING:
    from station.workflows.operator import Operator
    from station.workflows.simulation import Simulation
    from station.workflows.station import Station


@dataclass(frozen=True)
class Sim:
    sample: str | None
    faults: tuple[str, ...]
    scenario: Path | None


@dataclass(frozen=True)
class Session:
    station: "Station"
    simulation: "Simulation | None"


@contextmanager
def opened(context: typer.Context, home: Home | None = None) -> Iterator[Session]:
    sim: Sim | None = context.obj
    if sim is None:
        from station.workflows.station import Station

        yield Session(Station.open(home), None)
        return
    from station.workflows.simulation import DEFAULT_SAMPLE, simulate

    sample = sim.sample or DEFAULT_SAMPLE
    with simulate(home, sample=sample, faults=sim.faults, scenario=sim.scenario) as simulation:
        yield Session(simulation.station, simulation)


@contextmanager
def attended(context: typer.Context) -> Iterator[tuple["Station", "Operator"]]:
    """The station, and the person at this terminal."""
    from station.cli.terminal import operator_at_terminal

    with ExitStack() as stack:
        session = stack.enter_context(opened(context))
        yield session.station, stack.enter_context(operator_at_terminal(bool(session.simulation)))
