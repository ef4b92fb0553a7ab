"""Regenerate docs/screenshot.svg: a batch judged in the simulated cabinet."""

import asyncio
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from station.config.home import Home
from station.quality.tolerance import Tolerance
from station.tui.app import StationApp
from station.workflows.job import Job
from station.workflows.simulation import SimulatedOperator, Simulation, simulate
from station.workflows.standards import add_standard

TARGET = Path(__file__).parents[1] / "docs" / "screenshot.svg"
TOLERANCE = Tolerance(further={"A": 1.2, "TL84": 1})


async def judged_batch(simulation: Simulation) -> str:
    app = StationApp(simulation.station, simulation, "measure")
    app.desk.standard = "navy"
    async with app.run_test(size=(160, 48)) as pilot:
        while not app.panel:
            await pilot.pause(0.1)
        for keys in ([*"24-0117", "enter"], ["enter"]):
            await pilot.press(*keys)
            await pilot.pause()
            while not all(worker.is_finished for worker in app.workers):
                await pilot.pause(0.1)
        await pilot.pause(0.5)
        return app.export_screenshot()


def main() -> None:
    with TemporaryDirectory() as folder, simulate(Home(Path(folder))) as simulation:
        station = simulation.station
        station.settings.operator = "day shift"
        simulation.calibrate_once()
        add_standard(station, SimulatedOperator(), "navy", Job(), TOLERANCE)
        simulation.sample = "navy-off-shade"
        svg = asyncio.run(judged_batch(simulation))
    # A picture in a README cannot fetch a font.
    svg = re.sub(r"@font-face \{.*?\}|<!--.*?-->", "", svg, flags=re.DOTALL)
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1)
    TARGET.write_text(svg.replace("Fira Code", "DejaVu Sans Mono, Menlo, Consolas"), "utf-8")


if __name__ == "__main__":
    main()
