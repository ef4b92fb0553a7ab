"""Which version was made active, when and by whom, for one camera and booth."""

import json
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Literal

from profiles.disk import sealed, unsealed, write_file
from profiles.errors import DamagedError, NewerFormatError
from profiles.version import FORMAT

HISTORY = "history.json"
Action = Literal["activate", "rollback", "import"]


@dataclass(frozen=True)
class Activation:
    id: str
    time: datetime
    by: str
    attended: bool
    action: Action


def read_history(folder: Path) -> list[Activation]:
    path = folder / HISTORY

    def load(data: bytes) -> object:
        content = json.loads(data)
        match content:
            case {"format": int(found)} if found > FORMAT:
                raise NewerFormatError(str(path), found)
        return content

    try:
        entries = unsealed(path.read_bytes(), load)["activations"]
    except FileNotFoundError:
        return []
    except ValueError:
        raise DamagedError(
            f"{path} is damaged, so the active profile is not known: activate the one to use."
        ) from None
    return [Activation(**e | {"time": datetime.fromisoformat(e["time"])}) for e in entries]


def write_history(folder: Path, history: list[Activation]) -> None:
    entries = [vars(entry) | {"time": entry.time.isoformat()} for entry in history]
    content = {"format": FORMAT, "activations": entries}
    write_file(folder / HISTORY, sealed(content, partial(json.dumps, indent=1)))


def standing(history: list[Activation]) -> list[Activation]:
    """The activations that no rollback has undone. The last one names the active version."""
    stack: list[Activation] = []
    for entry in history:
        if entry.action == "rollback":
            while stack[-1].id != entry.id:
                stack.pop()
        else:
            stack.append(entry)
    return stack
