"""`station find-chart`: where a chart lies in a picture."""

from pathlib import Path
from typing import Annotated

import typer

from station.cli.arguments import Overwrite
from station.cli.output import AsJson, print_json, print_table, say
from station.files import require_target

app = typer.Typer()


@app.command("find-chart")
def find(
    image: Annotated[Path, typer.Argument(help="A raw file, TIFF, PNG or JPEG.")],
    chart: Annotated[
        str, typer.Option(metavar="NAME", help="sg, classic, or a layout's name or file.")
    ] = "sg",
    overlay: Annotated[
        Path | None, typer.Option(help="Save the picture with the patches drawn on it.")
    ] = None,
    replace: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Find a chart in a picture, and print the centres of its corner patches."""
    from station.charts.finder import find_chart
    from station.charts.layout import load_chart
    from station.charts.overlay import save_overlay
    from station.charts.photo import load_photo
    from station.config.home import Home

    require_target(overlay, (".png", ".jpg", ".jpeg"), image, replace=replace)
    layout = load_chart(chart, Home().charts)
    picture = load_photo(image)
    found = find_chart(picture.pixels, layout)
    if overlay:
        save_overlay(overlay, picture.pixels, layout, found)
    corners = picture.to_file(found).round(2)
    names = [layout.patches[index] for index in layout.corner_patches]
    if as_json:
        print_json({"chart": layout.name, "corner_patches": names, "corners": corners})
        return
    say(f"Found the {layout.title}.")
    print_table(("Patch", "x", "y"), [(n, *c) for n, c in zip(names, corners, strict=True)])
    if overlay:
        say(f"The overlay is in {overlay}.")
