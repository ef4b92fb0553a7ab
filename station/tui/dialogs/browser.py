"""Finding a file without typing its path."""

from pathlib import Path

from rich.text import Text
from textual.app import ComposeResult
from textual.screen import ModalScreen
from textual_fspicker import FileOpen, FileSave, Icons
from textual_fspicker.file_dialog import BaseFileDialog
from textual_fspicker.parts import CurrentDirectory
from textual_fspicker.safe_tests import is_dir

_KEYS = "↑↓ Enter choose, Tab to the name, Esc cancel"
Icons.set_picker(lambda path: Text("▸" if is_dir(Path(path)) else " "))  # not all fonts have emoji


class _Browser(BaseFileDialog):
    def _header_area(self) -> ComposeResult:
        yield CurrentDirectory(markup=False)  # a folder's name may have brackets


class _Open(_Browser, FileOpen):
    pass


class _Save(_Browser, FileSave):
    pass


def typed_path(typed: str) -> Path:
    # A file dragged into a terminal arrives in quotes.
    return Path(typed.strip().strip("'\"")).expanduser()


def browser(typed: str, *, to_write: bool) -> ModalScreen[Path | None]:
    """Opens at what has been typed so far, or else in the working folder."""
    path = typed_path(typed).absolute()
    folder = next(each for each in (path, *path.parents) if each.is_dir())
    if to_write:
        return _Save(
            folder, f"Save as · {_KEYS}", default_file=None if path == folder else path.name
        )
    return _Open(folder, f"Choose the file · {_KEYS}")
