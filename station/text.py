"""Keeping users' text inert on a terminal."""


def printable(text: str) -> str:
    """Replace control characters, so that a name cannot move the cursor or recolour the screen."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c.isspace() else "\ufffd" for c in text)
