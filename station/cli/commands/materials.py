"""`station materials`: tuning the active profile to what is measured."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from station.cli.options import Condition, Extend, Scale
from station.cli.output import AsJson, print_json, print_table, say, warn
from station.cli.session import attended, opened
from station.errors import InputError

if TYPE_CHECKING:
    from profiles.store import Version

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="Tune the active profile to a material.")
app.add_typer(group, name="materials")


@group.command()
def add(
    context: typer.Context,
    name: str,
    library: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Spectra of the material, in any format.")
    ] = None,
    swatches: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Spectra of swatches to photograph now.")
    ] = None,
    scale: Scale = None,
    condition: Condition = None,
    extend: Extend = False,
    as_json: AsJson = False,
) -> None:
    """Add a material, or more spectra to one, as a new version. Later calibrations keep it."""
    from station.spectra.formats import read_set
    from station.workflows.materials import add_material, read_library

    if not (library or swatches):
        raise InputError("Give the material's spectra with --library or --swatches.")
    spectra = read_library(library, scale, condition, extend, warn) if library else None
    loose = read_set(swatches, scale=scale, condition=condition, extend=extend) if swatches else []
    with attended(context) as (station, operator):
        version = add_material(station, operator, name, spectra, loose)
    _report(version, as_json)


@group.command()
def remove(context: typer.Context, name: str, as_json: AsJson = False) -> None:
    """Drop a material, as a new version. A rollback brings it back."""
    from station.workflows.materials import remove_material

    with attended(context) as (station, operator):
        _report(remove_material(station, operator, name), as_json)


def _report(version: "Version", as_json: bool) -> None:
    materials = version.details["materials"]
    if as_json:
        print_json({"id": version.id, "materials": materials})
    else:
        say(f"Profile {version.id} is now active, with {', '.join(materials) or 'no material'}.")


@group.command("list")
def list_materials(context: typer.Context, as_json: AsJson = False) -> None:
    """List the active profile's materials."""
    with opened(context) as session:
        materials = session.station.booth_profile().materials
    rows = [
        {"name": name, "library": len(material.library), "swatches": len(material.swatches or ())}
        for name, material in materials.items()
    ]
    if as_json:
        print_json(rows)
    elif rows:
        print_table(["Material", "Library", "Swatches"], ([*map(str, r.values())] for r in rows))
    else:
        say("The profile is tuned to no material: run station materials add.")
