"""A lamp controller on a serial line. Like a cheap relay board, it never answers."""

from collections.abc import Callable, Sequence

from hardware_mocks.pty_device import PtyDevice

FAULTS: dict[str, tuple[bool, str]] = {
    "lamp-stuck": (True, "The lamp selector is stuck: the same lamp lights whichever is chosen."),
    "lamp-switch-unplugged": (True, "The lamp switch's cable is out."),
}


class LampSwitchSimulator(PtyDevice):
    unplugged_fault = "lamp-switch-unplugged"
    off_line = "OFF"

    def __init__(
        self, lamps: Sequence[str], switch: Callable[[str | None], None], faults: set[str]
    ) -> None:
        super().__init__(faults)
        self.lines = {lamp: f"LAMP {number}" for number, lamp in enumerate(lamps, 1)}
        self._lamps = {line: lamp for lamp, line in self.lines.items()}
        self._switch = switch
        self._selected = lamps[0]

    def _hear(self, line: str) -> None:
        if line == self.off_line:
            self._switch(None)
        elif line in self._lamps:
            if "lamp-stuck" not in self.faults:
                self._selected = self._lamps[line]
            self._switch(self._selected)
