"""Progress of a long computation, on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from station.cli.output import warn


@contextmanager
def showing_progress() -> Iterator[Callable[[str, int, int], None]]:
    """A bar on a terminal. In a log, a line whenever the stage changes."""
    from rich.console import Console
    from rich.progress import Progress

    on_terminal = sys.stderr.isatty()
    with Progress(console=Console(stderr=True), transient=True, disable=not on_terminal) as bar:
        task = bar.add_task("")

        def show(stage: str, done: int, total: int) -> None:
            if not on_terminal and stage != bar.tasks[0].description:
                warn(f"{done / total:4.0%} {stage}")
            bar.update(task, description=stage, completed=done, total=total)

        yield show
