"""Users' text in messages and on a terminal."""

from collections.abc import Sequence


def printable(text: str) -> str:
    """Replace control characters, so that a name cannot move the cursor or recolour the screen."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c.isspace() else "\ufffd" for c in text)


def first_few(names: Sequence[str], most: int = 6) -> str:
    """The first names, and how many more there are."""
    rest = len(names) - most
    return ", ".join(names[:most]) + (f" and {rest} more" if rest > 0 else "")
