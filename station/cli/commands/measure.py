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
    listed,
)
from station.cli.output import AsJson, print_json, say
from station.cli.session import attended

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
    from station.workflows.job import Job
    from station.workflows.measure import measure as run
    from station.workflows.measure import measure_print
    from station.workflows.print_colours import parse_colours

    job = Job(
        regions=[Box.parse(text) for text in region or ()],
        colours=None if colours is None else parse_colours(colours),
        standard=standard[0] if standard else None,
        lamps=listed(lamps),
        material=material,
        placements=placements,
        raw_files=labelled_files(raw),
        grades=grades,
        lot=lot,
        sample=name,
        override=override,
    )
    several = standard if standard and len(standard) > 1 else None
    with attended(context) as (station, operator):
        if several:
            measurements = measure_print(station, operator, job, several)
        else:
            measurements = [run(station, operator, job)]
    if as_json:
        values = [measurement_json(each) for each in measurements]
        print_json(values if several else values[0])
    else:
        for each in measurements:
            print_measurement(each)
        if several:
            outcomes = zip(several, measurements, strict=True)
            say("\n" + ", ".join(f"{name}: {each.outcome}" for name, each in outcomes))
    raise typer.Exit(0 if all(each.outcome in (None, "pass") for each in measurements) else 1)
