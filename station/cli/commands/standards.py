"""`station standards`: the colours that batches are judged against."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from station.cli.arguments import (
    InstrumentGeometry,
    Lamps,
    MaterialName,
    Override,
    Placements,
    RawFiles,
    labelled_files,
)
from station.cli.options import Condition, Extend, Scale
from station.cli.output import AsJson, print_json, print_table, say, warn
from station.cli.session import attended, stored
from station.text import listed

if TYPE_CHECKING:
    from station.quality.tolerance import Tolerance
    from station.records.standards import Standard

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="The colours that batches are judged against.")
app.add_typer(group, name="standards")

# An option left out keeps its default or, where a standard is replaced, that standard's value.
Limit = Annotated[str, typer.Option("--tolerance", help="The largest ΔE that passes: 1.")]
Formula = Annotated[
    Literal["cmc", "de2000", "deab"] | None,
    typer.Option(case_sensitive=False, help="Default: cmc."),
]
Ratio = Annotated[str, typer.Option("--lc", metavar="L:C", help="CMC's weights: 2:1.")]
Illuminant = Annotated[str | None, typer.Option(metavar="NAME", help="Default: D65.")]
Observer = Annotated[int | None, typer.Option(metavar="2|10", help="Default: 10.")]
Replace = Annotated[bool, typer.Option("--replace", help="The old one stays on record.")]


@group.command()
def add(
    context: typer.Context,
    name: str,
    tolerance: Limit = "",
    formula: Formula = None,
    lc: Ratio = "",
    illuminant: Illuminant = None,
    observer: Observer = None,
    region: Annotated[str | None, typer.Option(metavar="X,Y,W,H")] = None,
    raw: RawFiles = None,
    lamps: Lamps = None,
    material: MaterialName = None,
    placements: Placements = 1,
    by: Annotated[
        Literal["camera", "instrument", "both"],
        typer.Option(help="The instrument says what colour it is; the camera gives differences."),
    ] = "camera",
    geometry: InstrumentGeometry = None,
    override: Override = None,
    replace: Replace = False,
    as_json: AsJson = False,
) -> None:
    """Measure what lies in the cabinet, and keep it as a standard."""
    from station.imaging.box import Box
    from station.workflows.job import Job
    from station.workflows.standards import add_standard

    limits = _tolerance(tolerance, formula, lc, illuminant, observer)
    job = Job(
        regions=[Box.parse(region)] if region else [],
        lamps=listed(lamps),
        material=material,
        placements=placements,
        raw_files=labelled_files(raw),
        sample=name,
        override=override,
    )
    with attended(context) as (station, operator):
        standard = add_standard(
            station, operator, name, job, limits, by=by, geometry=geometry, replace=replace
        )
    _print_one(standard, as_json)


@group.command()
def complete(
    context: typer.Context,
    name: str,
    raw: RawFiles = None,
    placements: Placements = 1,
    geometry: InstrumentGeometry = None,
    as_json: AsJson = False,
) -> None:
    """Read a standard with the device that has not read it yet, and keep both readings."""
    from station.workflows.job import Job
    from station.workflows.standards import complete_standard

    job = Job(raw_files=labelled_files(raw), placements=placements, sample=name)
    with attended(context) as (station, operator):
        standard = complete_standard(station, operator, name, job, geometry)
    _print_one(standard, as_json)


@group.command("import")
def import_file(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="QTX, CxF, CGATS, CSV or xlsx.")],
    tolerance: Limit = "",
    formula: Formula = None,
    lc: Ratio = "",
    illuminant: Illuminant = None,
    observer: Observer = None,
    material: MaterialName = None,
    scale: Scale = None,
    condition: Condition = None,
    extend: Extend = False,
    replace: Replace = False,
    as_json: AsJson = False,
) -> None:
    """Make a standard of each spectrum in a file. A QTX file's batches are passed over."""
    from station.spectra.formats import read_set
    from station.workflows.import_standards import import_standards

    limits = _tolerance(tolerance, formula, lc, illuminant, observer)
    spectra = read_set(
        file, scale=scale, condition=condition, extend=extend, mixed=True, notify=warn
    )
    standards = import_standards(
        stored(context), spectra, limits, material=material, replace=replace
    )
    if as_json or standards:
        _print(standards if as_json else standards[:20], as_json)
    if not as_json:
        batches = sum(each.batch_of is not None for each in spectra)
        same = len(spectra) - batches - len(standards)
        say(f"Standards imported: {len(standards)}. Here already: {same}. Batches left: {batches}.")


@group.command("list")
def list_standards(context: typer.Context, as_json: AsJson = False) -> None:
    """List the standards."""
    from station.workflows.standards import standards_today

    _print(standards_today(stored(context)), as_json)


@group.command("tolerance")
def change_tolerance(
    context: typer.Context,
    name: str,
    limit: Annotated[str, typer.Argument(help="The largest ΔE that passes.")],
    formula: Formula = None,
    lc: Ratio = "",
    illuminant: Illuminant = None,
    observer: Observer = None,
    as_json: AsJson = False,
) -> None:
    """Change a standard's tolerance. What is not given stays as it is."""
    from station.workflows.standards import set_tolerance

    new = _tolerance(limit, formula, lc, illuminant, observer)
    _print_one(set_tolerance(stored(context), name, new), as_json)


@group.command()
def remove(context: typer.Context, name: str, as_json: AsJson = False) -> None:
    """Take a standard out of use. It stays on record."""
    stored(context).standards.remove(name)
    if as_json:
        print_json({"removed": name})
    else:
        say(f"Standard {name} is removed.")


def _tolerance(
    limit: str, formula: Formula, ratio: str, illuminant: Illuminant, observer: Observer
) -> "Tolerance":
    from station.quality.tolerance_text import parse_tolerance

    light = {"illuminant": illuminant, "observer": observer}
    return parse_tolerance({"limit": limit, "formula": formula, "ratio": ratio, **light})


def _print_one(standard: "Standard", as_json: bool) -> None:
    from station.cli.measurement_view import standard_json

    if as_json:
        print_json(standard_json(standard))
    else:
        _print([standard], as_json)


def _print(standards: Sequence["Standard"], as_json: bool) -> None:
    from station.cli.measurement_view import standard_json

    if as_json:
        print_json([standard_json(standard) for standard in standards])
    elif standards:
        print_table(
            ["Standard", "L*", "a*", "b*", "Tolerance", "Material", "From"],
            (
                [
                    each.name,
                    *each.lab(),
                    str(each.tolerance),
                    each.material or "",
                    each.origin,
                ]
                for each in standards
            ),
        )
    else:
        say("There are no standards yet: run station standards add, or import some.")
