"""The errors that the simulators raise at their users."""

from collections.abc import Collection
from difflib import get_close_matches


class ScenarioError(ValueError):
    """The simulator was asked for something that it does not have or cannot read."""


class RigError(RuntimeError):
    """The simulator's process has ended or does not answer."""


def require(kind: str, name: str, known: Collection[str]) -> None:
    """Refuse a name that is not known, and say which ones are."""
    if name in known:
        return
    close = get_close_matches(name, known, n=1)
    listed = ", ".join(list(known)[:60]) + (", ..." if len(known) > 60 else "")
    advice = f"did you mean {close[0]!r}?" if close else f"choose from {listed}."
    raise ScenarioError(f"The simulator has no {kind} {name!r}; {advice}")
