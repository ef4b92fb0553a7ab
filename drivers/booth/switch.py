"""What a lamp switch does. None of them can tell whether a lamp really lit."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Generic, Protocol, TypeVar

from drivers.errors import DeviceError

Order = TypeVar("Order")


class LampSwitch(Protocol):
    automatic: bool  # works with nobody there

    def select(self, lamp: str) -> None:
        """Light this lamp and no other."""

    def off(self) -> None: ...

    def close(self) -> None:
        """Let go of the switch, leaving the lamps as they are."""


class OperatorSwitch:
    """`ask` returns once a person has lit the lamp, or for None has put them all out."""

    automatic = False

    def __init__(self, ask: Callable[[str | None], None]) -> None:
        self._ask = ask

    def select(self, lamp: str) -> None:
        self._ask(lamp)

    def off(self) -> None:
        self._ask(None)

    def close(self) -> None:
        """Nothing is held."""


class AutomaticSwitch(ABC, Generic[Order]):
    """Has an order for each lamp, and one that puts them all out."""

    automatic = True

    def __init__(self, orders: Mapping[str, Order], off_order: Order) -> None:
        self._orders, self._off_order = orders, off_order
        self._lit: str | None = None

    def select(self, lamp: str) -> None:
        if lamp not in self._orders:
            raise DeviceError(f"The lamp switch has no entry for {lamp!r}; add it to the settings.")
        if lamp != self._lit:
            # On a board with a relay for each lamp, the last one would otherwise stay lit.
            self.off()
        self._give(self._orders[lamp])
        self._lit = lamp

    def off(self) -> None:
        self._lit = None
        self._give(self._off_order)

    @abstractmethod
    def _give(self, order: Order) -> None: ...
