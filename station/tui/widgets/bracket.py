"""How near each channel's white is to clipping."""

from math import log2

from rich.text import Text

from station.acquisition.requests import Exposed
from station.imaging.exposure import WELL_EXPOSED, shutter_label
from station.tui.look import FAINT, MUTED, lines, marked, plain
from station.tui.widgets.basics import Card

_CHANNELS = {"R": "#ff7066", "G": "#57c785", "B": "#6cb6ff"}
_BAR = 14


class Bracket(Card):
    def __init__(self) -> None:
        super().__init__("Exposure", "bracket")
        self.border_subtitle = "white, and stops of headroom"
        self._latest: dict[str, list[Text]] = {}

    def reset(self) -> None:
        self._latest.clear()
        self.update(plain("No frame yet.", MUTED))

    def add(self, exposed: Exposed) -> None:
        """The lamp in use stands first, where a small window still shows it."""
        peak, (low, high) = exposed.levels.max(), WELL_EXPOSED
        state = (
            marked("ok", "good")
            if low <= peak <= high
            else marked("dim" if peak < low else "bright")
        )
        head = plain(f"{exposed.lamp} at {shutter_label(exposed.frame.shutter)} s  ", "bold")
        bars = map(_bar, _CHANNELS, exposed.levels.tolist())
        self._latest.pop(exposed.lamp, None)
        self._latest[exposed.lamp] = [head + state, *bars]
        self.update(lines(*(line for rows in reversed(self._latest.values()) for line in rows)))


def _bar(channel: str, level: float) -> Text:
    filled = round(_BAR * min(max(level, 0), 1))
    headroom = "clipped" if level >= 1 else f"{-log2(max(level, 1e-4)):.1f}"
    return Text.assemble(
        f"{channel} ",
        ("━" * filled, _CHANNELS[channel]),
        ("─" * (_BAR - filled), FAINT),
        f" {level:4.0%}  {headroom}",
    )
