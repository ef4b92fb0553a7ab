"""`station convert`: any spectral format to any other."""

from pathlib import Path
from typing import Annotated

import typer

from station.cli.options import Scale
from station.cli.output import AsJson, print_json, say, warn
from station.files import require_target

app = typer.Typer()


@app.command()
def convert(
    source: Annotated[
        Path, typer.Argument(metavar="IN", help="A CSV, CGATS, CxF3, QTX or .xlsx file.")
    ],
    target: Annotated[
        Path, typer.Argument(metavar="OUT", help="Ends in .csv .txt .cie .ti3 .cxf .mxf or .qtx.")
    ],
    scale: Scale = None,
    as_json: AsJson = False,
) -> None:
    """Convert a spectral file, keeping every spectrum and its condition."""
    from station.spectra.formats import read_spectra, write_spectra

    require_target(target, (), source)
    spectra = read_spectra(source, scale=scale, notify=warn)
    write_spectra(target, spectra)
    if as_json:
        print_json({"file": target, "spectra": len(spectra)})
    else:
        say(f"Wrote {len(spectra)} {'spectrum' if len(spectra) == 1 else 'spectra'} to {target}.")
