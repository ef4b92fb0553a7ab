"""`station measure`."""

from typing import Annotated

import typer

from station.cli.arguments import (
    Lamps,
    MaterialName,
    Override,
    Placements,
    RawFiles,
    Regions,
    labelled_files,
)
from station.cli.output import AsJson, print_json
from station.cli.session import attended
from station.text import listed

app = typer.Typer()


@app.command()
def measure(
    context: typer.Context,
    standard: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Judge against it. With --colours, repeatable."),
    ] = None,
    lot: Annotated[str, typer.Option(metavar="ID", help="The batch's lot id.")] = "",
    name: Annotated[str, typer.Option(metavar="TEXT", help="The sample's name.")] = "",
    region: Regions = None,
    colours: Annotated[
        str | None, typer.Option(metavar="N|auto", help="Split each region into its colours.")
    ] = None,
    raw: RawFiles = None,
    lamps: Lamps = None,
    material: MaterialName = None,
    placements: Placements = 1,
    grades: Annotated[
        bool, typer.Option("--grades", help="Grey-scale grades of region 2 against region 1.")
    ] = False,
    override: Override = None,
    as_json: AsJson = False,
) -> None:
    """Estimate the spectrum of what lies in the cabinet, and log it. Only a pass exits with 0."""
    from station.cli.measurement_view import measurement_json, print_measurement
    from station.imaging.box import Box
    from station.measuring.print_colours import parse_colours
    from station.workflows.job import Job
    from station.workflows.measure import measure as run

    job = Job(
        regions=[Box.parse(text) for text in region or ()],
        colours=None if colours is None else parse_colours(colours),
        standard=standard,
        lamps=listed(lamps),
        material=material,
        placements=placements,
        raw_files=labelled_files(raw),
        grades=grades,
        lot=lot,
        sample=name,
        override=override,
    )
    with attended(context) as (station, operator):
        measurement = run(station, operator, job)
    if not as_json:
        print_measurement(measurement)
    elif len(job.standards) > 1:
        print_json([measurement_json(each) for each in measurement.by_standard(job.standards)])
    else:
        print_json(measurement_json(measurement))
    raise typer.Exit(0 if measurement.outcome in (None, "pass") else 1)
