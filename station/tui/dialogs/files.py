"""Naming a file to read or to write."""

from pathlib import Path
from typing import Any

from textual.app import App

from station.errors import CancelledError, InputError
from station.files import require_target
from station.tui.dialogs.form import Field, Form, Values
from station.tui.dialogs.question import confirmation
from station.tui.look import sentence

SOURCE_FIELD = Field("file", "File", hint="CGATS, CxF, QTX, CSV or xlsx")
# They settle what a file leaves open, and a refusal names the one that is needed.
READING_FIELDS = [
    Field(
        "scale",
        "Scale",
        choices={"": "as the file shows", "percent": "percent", "fraction": "fraction"},
    ),
    Field("condition", "Condition", hint="if it holds several: SCI, SCE, M0..."),
    Field("extend", "Extend", False, "repeat the ends out to 400 and 700 nm"),
]


def source(values: Values, notes: list[str]) -> dict[str, Any]:
    """The arguments with which to read the file. `notes` gets what was left out."""
    return {
        "path": _path(values["file"]),
        "scale": values["scale"] or None,
        "condition": values["condition"] or None,
        "extend": values["extend"],
        "notify": lambda notice: notes.append(sentence(notice)),
    }


async def ask_target(
    app: App[Any], title: str, name: str, intro: str, suffixes: tuple[str, ...] = ()
) -> Path:
    def accept(values: Values) -> Path:
        path = _path(values["file"]).absolute()
        require_target(path, suffixes)
        return path

    path = await app.push_screen_wait(
        Form(title, [Field("file", "File", name)], accept, "Write", intro)
    )
    if path and path.exists():
        question = confirmation(f"{path} exists. Write over it?", "Write over", "Keep it")
        path = path if await app.push_screen_wait(question) else None
    if not path:
        raise CancelledError
    return path


def _path(typed: str) -> Path:
    # A file dragged into a terminal arrives in quotes.
    if not (name := typed.strip("'\"")):
        raise InputError("Type the file's name.")
    return Path(name).expanduser()
