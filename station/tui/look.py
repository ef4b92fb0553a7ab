"""Colours, and text that stays text."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime

from rich.table import Table
from rich.text import Text
from textual.theme import Theme

from drivers.errors import DeviceError
from profiles.errors import StoreError
from station.errors import BusyError, InputError, explain
from station.text import printable

ACCENT, MUTED, FAINT = "#6cb6ff", "#9a9a9a", "#505050"
GOOD, DOUBT, BAD = "#57c785", "#f0b849", "#ff7066"
# Pure greys, so that nothing around a swatch tints it.
THEME = Theme(
    name="cabinet",
    primary="#3b82c4",
    secondary=MUTED,
    accent=ACCENT,
    success=GOOD,
    warning=DOUBT,
    error=BAD,
    foreground="#e4e4e4",
    background="#161616",
    surface="#222222",
    panel="#303030",
    variables={"footer-key-foreground": ACCENT, "footer-background": "#222222"},
)

_GOOD, _DOUBT, _BAD = ("✓", GOOD), ("!", DOUBT), ("✗", BAD)
_MARKS = {
    **dict.fromkeys(("pass", "passed", "promoted", "ok", "active", "finished"), _GOOD),
    **dict.fromkeys(("fail", "failed", "rejected", "error", "fault"), _BAD),
    "withheld": ("?", MUTED),
}
# Refusals are worded for the command line, and here the same things are keys and fields.
_REWORDED = {
    r"run station calibrate": "calibrate (F5)",
    r"run station reference read.*": "read or import it (F4).",
    r"with station init, or bring (.*) with station reference import": r"in Set-up, or import \1",
    r"with station standards add": "on Standards (F3)",
    r"with station materials add": "on Profiles (F6)",
    r"(with|use) `station profiles activate( ID)?`": r"\1 Ctrl+A on Profiles (F6)",
    r"`station standards list` shows": "Standards (F3) shows",
    r"`station profiles list` shows": "Profiles (F6) shows",
    r"give a reason with --override": "measure again, and give a reason",
    r"(replace it with|give) --replace": "tick “Replace”",
    r"with --tile X,Y,W,H, (.*) --tile none": r"under tile in the settings, \1 tile: none",
    r"leave out --method": "calibrate again (F5)",
    r"an off_(line|command)": r"a \1 for all off",
    r"give --extend": "tick “Extend”",
    r"give --scale percent or --scale": "set “Scale” to percent or",
    r"give --scale": "set “Scale” to",
    r"give --repeats": "set “Repeats” to",
    r"as in --condition": "by setting “Condition” to",
    r"--condition": "“Condition”",
    r"--extend": "“Extend”",
}


def plain(text: object, style: str = "") -> Text:
    """No markup is read, and no control character reaches the terminal."""
    return Text(printable(str(text)), style)


def lines(*texts: Text | str) -> Text:
    return Text("\n").join(text if isinstance(text, Text) else plain(text) for text in texts)


def marked(state: str, text: str | None = None) -> Text:
    """A state's colour always comes with a sign."""
    sign, colour = _MARKS.get(state, _DOUBT)
    return plain(f"{sign} {state if text is None else text}", colour)


def facts(rows: Mapping[str, object]) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for name, value in rows.items():
        table.add_row(plain(name, MUTED), value if isinstance(value, Text) else plain(value))
    return table


def figures(*headings: str) -> Table:
    """A table of a name and its numbers."""
    table = Table(box=None, pad_edge=False, collapse_padding=True, header_style=MUTED, expand=True)
    for index, heading in enumerate(headings):
        table.add_column(plain(heading), justify="right" if index else "left", no_wrap=True)
    return table


def ink_on(red: int, green: int, blue: int) -> str:
    return "#000000" if 0.3 * red + 0.59 * green + 0.11 * blue > 125 else "#ffffff"


def ago(time: datetime) -> str:
    minutes = (datetime.now(UTC) - time).total_seconds() / 60
    if minutes < 120:
        return "just now" if minutes < 1 else f"{minutes:.0f} min ago"
    return f"{minutes / 60:.0f} hours ago" if minutes < 2880 else f"{minutes // 1440:.0f} days ago"


def sentence(error: Exception | str) -> str:
    if isinstance(error, OSError):
        return printable(explain(error))
    if not isinstance(error, str | InputError | DeviceError | StoreError | BusyError):
        return printable(f"Something unexpected went wrong ({type(error).__name__}: {error}).")
    text = str(error)
    for pattern, replacement in _REWORDED.items():
        text = re.sub(pattern, replacement, text)
    return printable(text)
