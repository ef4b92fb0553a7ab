"""What a lamp switch does. None of them can tell whether a lamp really lit."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Generic, TypeVar

from drivers.assumptions import Assumption
from drivers.errors import DeviceError
from drivers.traffic import Tape, taped

Order = TypeVar("Order")


class LampSwitch(ABC, Generic[Order]):
    """Has an order for each lamp, and one that puts them all out."""

    def __init__(self, orders: Mapping[str, Order], off_order: Order, tape: Tape) -> None:
        self._tape = tape
        self._orders, self._off_order = orders, off_order
        self._lit: str | None = None

    @taped
    def select(self, lamp: str) -> None:
        """Light this lamp and no other."""
        if lamp not in self._orders:
            raise DeviceError(f"The lamp switch has no entry for {lamp!r}; add it to the settings.")
        if lamp != self._lit:
            # On a board with a relay for each lamp, the last one would otherwise stay lit.
            self.off()
        self._give(self._orders[lamp])
        self._lit = lamp

    @taped
    def off(self) -> None:
        self._lit = None
        self._give(self._off_order)

    def assumptions(self) -> list[Assumption]:
        """Always "not tried": only the camera can tell whether a lamp obeyed."""
        return []

    @abstractmethod
    def close(self) -> None:
        """Let go of the switch, leaving the lamps as they are."""

    @abstractmethod
    def _give(self, order: Order) -> None: ...
