"""What a command prints: one JSON value, or text for a person."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from station.text import printable

if TYPE_CHECKING:
    from rich.text import Text

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value and nothing else.")]


def print_json(value: Any) -> None:
    def plain(item: Any) -> Any:
        return item.tolist() if hasattr(item, "tolist") else str(item)

    print(json.dumps(value, default=plain, allow_nan=False))


def say(line: str = "") -> None:
    print(printable(line))


def warn(line: str) -> None:
    print(printable(line), file=sys.stderr)


def print_table(header: Sequence[str], rows: Iterable[Sequence["str | float | Text"]]) -> None:
    """Floats get two decimals, and strings stay text."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    def cell(value: str | float | Text) -> Text:
        if isinstance(value, Text):
            return value
        if isinstance(value, str):
            return Text(printable(value))
        return Text(f"{value:.2f}" if isinstance(value, float) else str(value), justify="right")

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for title in header:
        table.add_column(cell(title), overflow="fold")
    for row in rows:
        table.add_row(*map(cell, row))
    # Down a pipe, a row stays on one line.
    Console(width=None if sys.stdout.isatty() else 1000).print(table)
