"""The `station` command: global options, the list of commands, and exit codes."""

import sys
from importlib import import_module
from pathlib import Path

import typer

from drivers.errors import DeviceError
from station.cli.output import print_json, warn
from station.errors import InputError

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.callback()
def root() -> None:
    """A colour measurement station for a light cabinet."""


for _path in sorted(Path(__file__).with_name("commands").glob("[a-z]*.py")):
    app.add_typer(import_module(f"station.cli.commands.{_path.stem}").app)


def main() -> None:
    try:
        app()
    except Exception as error:
        known = isinstance(error, InputError | DeviceError | OSError)
        if not known and not type(error).__module__.startswith("profiles"):
            raise
        code = 3 if isinstance(error, DeviceError) else 2
        warn(str(error))
        if "--json" in sys.argv:
            print_json({"error": str(error), "exit_code": code})
        sys.exit(code)
