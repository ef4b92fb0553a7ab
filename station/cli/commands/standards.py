"""`station standards`: the colours that batches are judged against."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from station.cli.arguments import (
    Lamps,
    MaterialName,
    Override,
    Placements,
    RawFiles,
    labelled_files,
    listed,
)
from station.cli.options import Condition, Extend, Scale
from station.cli.output import AsJson, print_json, print_table, say, warn
from station.cli.session import attended
from station.errors import InputError
from station.workflows.home import Home

if TYPE_CHECKING:
    from station.quality.standards import Standard, Standards
    from station.quality.tolerance import Tolerance

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="The colours that batches are judged against.")
app.add_typer(group, name="standards")

Limit = Annotated[float, typer.Option("--tolerance", help="The largest ΔE that passes.")]
FormulaName = Literal["cmc", "de2000", "deab"]
Formula = Annotated[FormulaName, typer.Option(case_sensitive=False)]
Ratio = Annotated[str, typer.Option("--lc", metavar="L:C", help="CMC's weights.")]
Illuminant = Annotated[str, typer.Option(metavar="NAME")]
Observer = Annotated[int, typer.Option(metavar="2|10")]
Replace = Annotated[bool, typer.Option("--replace", help="The old one stays on record.")]


@group.command()
def add(
    context: typer.Context,
    name: str,
    tolerance: Limit = 1.0,
    formula: Formula = "cmc",
    lc: Ratio = "2:1",
    illuminant: Illuminant = "D65",
    observer: Observer = 10,
    region: Annotated[str | None, typer.Option(metavar="X,Y,W,H")] = None,
    raw: RawFiles = None,
    lamps: Lamps = None,
    material: MaterialName = None,
    placements: Placements = 1,
    override: Override = None,
    replace: Replace = False,
    as_json: AsJson = False,
) -> None:
    """Measure what lies in the cabinet, and keep it as a standard."""
    from station.imaging.box import Box
    from station.workflows.measure import Job, add_standard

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
        standard = add_standard(station, operator, name, job, limits, replace=replace)
    _print_one(standard, as_json)


@group.command("import")
def import_file(
    file: Annotated[Path, typer.Argument(help="QTX, CxF, CGATS, CSV or xlsx.")],
    tolerance: Limit = 1.0,
    formula: Formula = "cmc",
    lc: Ratio = "2:1",
    illuminant: Illuminant = "D65",
    observer: Observer = 10,
    scale: Scale = None,
    condition: Condition = None,
    extend: Extend = False,
    replace: Replace = False,
    as_json: AsJson = False,
) -> None:
    """Make a standard of each spectrum in a file. A QTX file's batches are passed over."""
    from station.spectra.formats import read_set
    from station.workflows.measure import import_standards
    from station.workflows.station import Station

    limits = _tolerance(tolerance, formula, lc, illuminant, observer)
    spectra = read_set(
        file, scale=scale, condition=condition, extend=extend, mixed=True, notify=warn
    )
    standards = import_standards(Station.open(), spectra, limits, replace=replace)
    _print(standards if as_json else standards[:20], as_json)
    if not as_json:
        say(f"Imported {len(standards)} of the file's {len(spectra)} spectra as standards.")


@group.command("list")
def list_standards(as_json: AsJson = False) -> None:
    """List the standards."""
    _print(_standards().list(), as_json)


@group.command("tolerance")
def change_tolerance(
    name: str,
    limit: Annotated[float, typer.Argument(help="The largest ΔE that passes.")],
    formula: Annotated[FormulaName | None, typer.Option(case_sensitive=False)] = None,
    lc: Annotated[str | None, typer.Option("--lc", metavar="L:C")] = None,
    illuminant: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    observer: Annotated[int | None, typer.Option(metavar="2|10")] = None,
    as_json: AsJson = False,
) -> None:
    """Change a standard's tolerance. What is not given stays as it is."""
    from station.workflows.station import Station
    from station.workflows.tolerances import set_tolerance

    station = Station.open()
    old = station.standards.get(name).tolerance
    new = _tolerance(
        limit,
        formula or old.formula,
        lc or f"{old.l}:{old.c}",
        illuminant or old.illuminant,
        observer or old.observer,
    )
    _print_one(set_tolerance(station, name, new), as_json)


@group.command()
def remove(name: str, as_json: AsJson = False) -> None:
    """Take a standard out of use. It stays on record."""
    _standards().remove(name)
    if as_json:
        print_json({"removed": name})
    else:
        say(f"Standard {name} is removed.")


def _standards() -> "Standards":
    from station.quality.standards import Standards

    return Standards(Home.locate().database)


def _tolerance(limit: float, formula: str, lc: str, illuminant: str, observer: int) -> "Tolerance":
    from pydantic import ValidationError

    from station.quality.tolerance import Tolerance

    lightness, _, chroma = lc.partition(":")
    values = {"limit": limit, "formula": formula, "l": lightness, "c": chroma}
    try:
        return Tolerance.model_validate(values | {"illuminant": illuminant, "observer": observer})
    except ValidationError as error:
        first = error.errors()[0]
        option = {"limit": "tolerance", "observer": "observer"}.get(str(first["loc"][0]), "lc")
        raise InputError(f"Fix --{option}: {first['msg'].lower()}.") from None


def _print_one(standard: "Standard", as_json: bool) -> None:
    if as_json:
        print_json(standard.model_dump(mode="json"))
    else:
        _print([standard], as_json)


def _print(standards: Sequence["Standard"], as_json: bool) -> None:
    if as_json:
        print_json([standard.model_dump(mode="json") for standard in standards])
    elif standards:
        print_table(
            ["Standard", "L*", "a*", "b*", "Tolerance", "From"],
            (
                [
                    each.name,
                    *each.tolerance.lab(each.reading.values),
                    str(each.tolerance),
                    " ".join([each.reading.source, *each.reading.lamps, *each.reading.flags]),
                ]
                for each in standards
            ),
        )
    else:
        say("There are no standards yet: run station standards add, or import some.")
