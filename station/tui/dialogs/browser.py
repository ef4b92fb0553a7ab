"""Finding a file without typing its path."""

from pathlib import Path

from textual.screen import ModalScreen
from textual_fspicker import FileOpen, FileSave


def typed_path(typed: str) -> Path:
    # A file dragged into a terminal arrives in quotes.
    return Path(typed.strip().strip("'\"")).expanduser()


def browser(typed: str, *, to_write: bool) -> ModalScreen[Path | None]:
    """Opens at what has been typed so far, or else in the working folder."""
    path = typed_path(typed).absolute()
    folder = next(each for each in (path, *path.parents) if each.is_dir())
    if to_write:
        return FileSave(folder, "Save as", default_file=None if path == folder else path.name)
    return FileOpen(folder, "Choose the file")
