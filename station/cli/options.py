"""Options that settle what a spectral file leaves open, for every command that uses one."""

from collections.abc import Callable
from typing import Annotated, Literal, TypedDict

import typer

from station.cli.output import warn
from station.config.home import Home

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
Encoding = Annotated[
    str | None,
    typer.Option(
        "--encoding",
        metavar="CODEPAGE",
        help="Of files that are not in Unicode: cp1252, gbk... Default: the settings'.",
    ),
]


class FileKeywords(TypedDict):
    encoding: str | None
    notify: Callable[[Exception], None]


def file_keywords(encoding: str | None) -> FileKeywords:
    """What every reader and `write_spectra` take: the code page, and who hears of omissions."""
    if encoding is None and (path := Home().settings).exists():
        from station.config.settings import load_settings

        encoding = load_settings(path, only="encoding").encoding
    return {"encoding": encoding, "notify": warn}
