"""The whole job on the simulator, scored on swatches that the profile never saw."""

from dataclasses import dataclass

from station.imaging.box import Box
from station.quality.reading import Reading
from station.spectra.types import Array
from station.workflows.bench import open_bench
from station.workflows.calibrate import Candidate, Plan, calibrate
from station.workflows.capture import shoot_sample
from station.workflows.operator import Aim, Operator, Place, Progress
from station.workflows.read_reference import ready_instrument, spectrum_of
from station.workflows.readings import Reader, see
from station.workflows.simulation import Simulation

SWATCHES = 24


@dataclass(frozen=True, eq=False)
class Swatch:
    name: str
    estimated: Reading
    measured: Array  # by the instrument


def demo(simulation: Simulation, operator: Operator) -> tuple[Candidate, list[Swatch]]:
    station, names = simulation.station, simulation.rig.swatches[:SWATCHES]
    candidate, _ = calibrate(station, operator, Plan())
    swatches = []
    with open_bench(station, operator) as bench:
        profile = station.require_profile(bench.identity)
        reader = Reader(profile, profile.details.lamps, None)
        instrument, _ = ready_instrument(bench)
        for done, name in enumerate(names):
            bench.ask(Place(name, text=f"Lay {name} in the cabinet."))
            capture = shoot_sample(bench, profile, reader.lamps)
            operator.report(Progress("Swatches measured", done + 1, len(names)))
            estimated = reader.read(see(capture, Box.central(capture.main.size)).responses[None])
            bench.ask(Aim(name, text=f"Hold the instrument to {name}."))
            measured = spectrum_of(instrument.measure(), name).on_grid()
            swatches.append(Swatch(name, estimated, measured))
    return candidate, swatches
