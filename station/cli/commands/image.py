"""`station image`: a spectrum, or its colour, for every pixel of a capture."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from station.cli.arguments import Lamps, MaterialName, Override, Overwrite, RawFiles, split_label
from station.cli.output import AsJson, print_json, say, warn, worded
from station.cli.session import attended
from station.errors import InputError
from station.text import listed

if TYPE_CHECKING:
    from station.workflows.image import WrittenImage

app = typer.Typer()


@app.command()
def image(
    context: typer.Context,
    out: Annotated[
        Path,
        typer.Option(metavar="FILE", help=".hdr, .tif or .png; {name} is the raw file's name."),
    ],
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="[[LAMP=]FILE]...", help="As --raw, for many pictures at once."),
    ] = None,
    raw: RawFiles = None,
    kind: Annotated[
        Literal["cube", "lab", "rgb", "delta-e"] | None,
        typer.Option(case_sensitive=False, help="Default: .hdr cube, .tif lab, .png rgb."),
    ] = None,
    standard: Annotated[str | None, typer.Option(metavar="NAME", help="Map ΔE from it.")] = None,
    illuminant: Annotated[
        str | None, typer.Option(metavar="NAME", help="Of Lab and RGB. Default: D65.")
    ] = None,
    observer: Annotated[
        int | None, typer.Option(metavar="2|10", help="Default: 10 for Lab, 2 for RGB.")
    ] = None,
    crop: Annotated[str | None, typer.Option(metavar="X,Y,W,H", help="Sensor pixels.")] = None,
    binning: Annotated[
        int, typer.Option("--bin", metavar="N", min=1, max=64, help="Average N × N pixels.")
    ] = 1,
    lab_bits: Annotated[
        int | None,
        typer.Option(metavar="8|16|32", help="Of Lab. Default: 16. 32 is floating point."),
    ] = None,
    lamps: Lamps = None,
    material: MaterialName = None,
    override: Override = None,
    replace: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Estimate every pixel's spectrum, and write a cube, a Lab or RGB picture, or a map of ΔE."""
    from station.imaging.box import Box
    from station.workflows.image import ImageOutput, captures_in, require_possible
    from station.workflows.image import image as run
    from station.workflows.job import Job

    output = ImageOutput(
        path=out,
        kind=kind,
        illuminant=illuminant,
        observer=observer,
        crop=None if crop is None else Box.parse(crop),
        binning=binning,
        lab_bits=lab_bits,
        replace=replace,
    )
    jobs = [
        Job(
            raw_files=each,
            standard=standard,
            lamps=listed(lamps),
            material=material,
            override=override,
        )
        for each in captures_in([split_label(value) for value in (*(raw or ()), *(files or ()))])
    ]
    require_possible(jobs, output)
    written, failed = [], []
    with attended(context) as (station, operator):
        for job in jobs:
            try:
                written.append(run(station, operator, job, output))
            except (InputError, FileNotFoundError) as error:
                if len(jobs) == 1:
                    raise
                sources = [str(path) for path in job.files.values()]
                failed.append({"raw": sources, "error": worded(error)})
                warn(f"Skipped {', '.join(sources)}: {worded(error)}")
    if as_json:
        print_json({"images": [_json(each) for each in written], "failed": failed})
    else:
        for each in written:
            _print(each)
    raise typer.Exit(2 if failed else 0)


def _json(written: "WrittenImage") -> dict[str, Any]:
    fields = vars(written) | written.facts | {"masked_fraction": sum(written.masked.values())}
    del fields["facts"]
    return fields


def _print(written: "WrittenImage") -> None:
    facts = written.facts
    viewing = f", {facts['illuminant']}/{facts['observer']}°" if "illuminant" in facts else ""
    say(f"Wrote {written.path}: {facts['kind']}, {written.width}×{written.height}{viewing}.")
    causes = [
        f"{max(100 * share, 0.001):.3g} % {cause.replace('_', ' ')}"
        for cause, share in written.masked.items()
        if share
    ]
    say(f"Masked: {', '.join(causes) or 'nothing'}.")
    for note in written.notes:
        say(f"Note: {note}")
