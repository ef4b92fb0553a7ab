"""Options that settle what a spectral file leaves open, for every command that reads one."""

from typing import Annotated, Literal

import typer

Scale = Annotated[
    Literal["percent", "fraction"] | None,
    typer.Option("--scale", help="How the file gives reflectance, where it does not show."),
]
Condition = Annotated[
    str | None,
    typer.Option(
        "--condition",
        metavar="NAME",
        help="Which spectra to take from a file that has several kinds: SCI, SCE, M0, M2...",
    ),
]
Extend = Annotated[
    bool,
    typer.Option("--extend", help="Repeat the end values of spectra short of 400 to 700 nm."),
]
Repeats = Annotated[
    Literal["average", "order"] | None,
    typer.Option(
        "--repeats",
        help="Where a patch name is repeated: average its readings, or go by the file's order.",
    ),
]
