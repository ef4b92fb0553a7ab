"""Refusing, before the work, a file that could not be written or would replace an input."""

from pathlib import Path

from station.errors import InputError

HTML = (".html", ".htm")


def check_target(target: Path | None, suffixes: tuple[str, ...], *sources: Path | str) -> None:
    """With no `suffixes`, the name is left for the writer to judge."""
    if target is None:
        return
    if suffixes and target.suffix.lower() not in suffixes:
        raise InputError(f"Name a {suffixes[0]} file to write, not {target}.")
    if target.is_dir():
        raise InputError(f"{target} is a folder: name a file to write.")
    if not target.parent.is_dir():
        raise InputError(f"There is no folder {target.parent} to write in: make it first.")
    if any(_same_file(target, Path(source)) for source in sources):
        raise InputError(f"{target} is also an input: write to another file.")


def _same_file(first: Path, second: Path) -> bool:
    if first.exists() and second.exists():
        return first.samefile(second)  # a disk may ignore case
    return first.resolve() == second.resolve()
