"""What a driver takes on trust about its device, and whether this device bore it out."""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple


class AssumptionState(StrEnum):
    HELD = "held"
    FAILED = "did not hold"
    NOT_TRIED = "not tried"


class Assumption(NamedTuple):
    """`key` is stable, for programs. `statement` and `seen` are for people, and name nobody."""

    key: str
    statement: str
    state: AssumptionState
    seen: str


class AssumptionLedger:
    """Collects evidence during ordinary work. One failure outweighs any later success."""

    def __init__(self, statements: Mapping[str, str]) -> None:
        self._entries = {
            key: Assumption(key, statement, AssumptionState.NOT_TRIED, "")
            for key, statement in statements.items()
        }

    def note(self, key: str, held: bool, seen: str) -> None:
        if self._entries[key].state is not AssumptionState.FAILED:
            state = AssumptionState.HELD if held else AssumptionState.FAILED
            self._entries[key] = self._entries[key]._replace(state=state, seen=seen)

    def entries(self) -> list[Assumption]:
        return list(self._entries.values())
