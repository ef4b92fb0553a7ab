"""`station reference`: the measured spectra of each physical chart."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from station.cli.arguments import ChartName, Overwrite, Serial
from station.cli.options import Condition, Encoding, Extend, Repeats, Scale, file_keywords
from station.cli.output import AsJson, print_json, print_table, say
from station.cli.session import attended, opened, stored
from station.errors import InputError
from station.files import require_target

if TYPE_CHECKING:
    from station.records.references import Reference

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="The measured spectra of a chart or swatch board.")
app.add_typer(group, name="reference")


@group.command()
def read(
    context: typer.Context, chart: ChartName = None, serial: Serial = None, as_json: AsJson = False
) -> None:
    """Read a chart patch by patch with the instrument, or go on where that stopped."""
    from station.workflows.read_reference import read_reference

    with attended(context) as (station, operator):
        layout = station.chart(chart)
        reference = read_reference(station, operator, layout, station.chart_serial(layout, serial))
    _report(reference, as_json)


@group.command("import")
def import_file(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="CGATS, CxF, QTX, CSV or xlsx.")],
    chart: ChartName = None,
    serial: Serial = None,
    scale: Scale = None,
    condition: Condition = None,
    extend: Extend = False,
    repeats: Repeats = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Take a chart's spectra from a file."""
    from station.spectra.formats import read_set
    from station.workflows.read_reference import reference_from_spectra

    spectra = read_set(
        file, scale=scale, condition=condition, extend=extend, **file_keywords(encoding)
    )
    with opened(context) as session:
        station = session.station
        layout = station.chart(chart)
        serial = station.chart_serial(layout, serial)
        reference = reference_from_spectra(spectra, layout, serial, repeats)
        station.references.save(reference)
    _report(reference, as_json)


@group.command("list")
def list_references(context: typer.Context, as_json: AsJson = False) -> None:
    """List the references, unfinished ones included."""

    references = stored(context).references.all()
    if as_json:
        print_json([reference.summary() for reference in references])
    elif references:
        rows = (
            [r.serial, r.chart, f"{len(r.spectra)}/{len(r.patches)}", r.geometry, r.instrument]
            for r in references
        )
        print_table(["Serial", "Chart", "Read", "Geometry", "Instrument"], rows)
    else:
        say("There are no references yet: run station reference read, or import one.")


@group.command()
def export(
    context: typer.Context,
    serial: str,
    out: Annotated[Path, typer.Argument(help="Its ending picks the format.")],
    replace: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Write a reference to a spectral file."""
    from station.spectra.formats import write_spectra

    if not (reference := stored(context).references.get(serial)):
        raise InputError(f"There is no finished reference '{serial}': see station reference list.")
    require_target(out, replace=replace)
    write_spectra(out, reference.as_spectra(), **file_keywords(None))
    _report(reference, as_json)


def _report(reference: "Reference", as_json: bool) -> None:
    if as_json:
        print_json(reference.summary())
        return
    say(
        f"Reference {reference.serial} ({reference.chart}): {len(reference.spectra)} of "
        f"{len(reference.patches)} patches, geometry {reference.geometry}."
    )
    if not reference.complete:
        say("Run the same command to go on.")
