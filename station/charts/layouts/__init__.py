"""The built-in chart layouts, and the reading of a layout file."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import numpy as np

from station.spectra.types import Array
from station.yaml_files import read_yaml

FORMAT = 1
KEYS = ("rows", "columns", "patch_fraction", "title", "glossy", "aliases", "lab", "format")
MAX_SIDE = len(ascii_uppercase)


def read_layout(path: Path) -> dict[str, Any]:
    """The fields of a Chart. A ValueError says what is wrong with a value in the file."""
    name, layout = path.stem.lower(), _mapping(read_yaml(path), "it", KEYS)
    if _number(layout.get("format", FORMAT), "format", 1, np.inf) > FORMAT:
        raise ValueError("its format is newer than this program, so update spectral-station")
    rows, columns = (_number(layout.get(key), key, 2, MAX_SIDE) for key in ("rows", "columns"))
    if rows % 1 or columns % 1:
        raise ValueError("rows and columns must be whole numbers")
    letters = ascii_uppercase[: int(columns)]
    patches = tuple(f"{letter}{row + 1}" for row in range(int(rows)) for letter in letters)
    glossy = _text(layout.get("glossy", "false"), "glossy").lower()
    if glossy not in ("true", "yes", "false", "no"):
        raise ValueError("glossy must be true or false")
    return {
        "name": name,
        "title": _text(layout.get("title") or name, "title"),
        "rows": int(rows),
        "columns": int(columns),
        "patch_fraction": _number(layout.get("patch_fraction"), "patch_fraction", 0.3, 0.95),
        "glossy": glossy in ("true", "yes"),
        "patches": patches,
        "aliases": _aliases(_mapping(layout.get("aliases") or {}, "aliases", patches), patches),
        "lab": _lab(_mapping(layout.get("lab") or {}, "lab", patches), patches),
    }


def _aliases(given: dict[str, Any], patches: Sequence[str]) -> dict[str, tuple[str, ...]]:
    aliases = {}
    owners = {patch.lower(): patch for patch in patches}
    for patch, names in given.items():
        listed = names if isinstance(names, list) else [names]
        aliases[patch] = tuple(_text(name, f"an alias of {patch}") for name in listed)
        for name in aliases[patch]:
            if (owner := owners.setdefault(name.lower(), patch)) != patch:
                raise ValueError(f"'{name}' names both {owner} and {patch}")
    return aliases


def _lab(given: dict[str, Any], patches: Sequence[str]) -> Array | None:
    if not given:
        return None
    for patch in patches:
        if not isinstance(given.get(patch), list) or len(given[patch]) != 3:
            raise ValueError(f"lab needs three numbers for {patch}, such as [37.5, 14.4, 14.9]")
    return np.array([[_number(v, f"lab of {p}", -150, 150) for v in given[p]] for p in patches])


def _mapping(value: Any, what: str, keys: Sequence[str]) -> dict[str, Any]:
    """Keys may come in any letter case."""
    if not isinstance(value, dict):
        raise ValueError(f"{what} must be lines of the form '{keys[0]}: ...'")
    known = {key.lower(): key for key in keys}
    if unknown := [key for key in value if key.lower() not in known]:
        choice = ", ".join(keys) if keys is KEYS else f"{keys[0]} to {keys[-1]}"
        raise ValueError(f"{what} has '{unknown[0]}', which is none of {choice}")
    if repeated := [key for key, count in Counter(map(str.lower, value)).items() if count > 1]:
        raise ValueError(f"'{repeated[0]}' is given twice")
    return {known[key.lower()]: item for key, item in value.items()}


def _text(value: Any, what: str) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError(f"{what} must be text on one line")
    return " ".join(value.split())


def _number(value: Any, what: str, low: float, high: float) -> float:
    with suppress(TypeError, ValueError):
        if low <= float(value) <= high:
            return float(value)
    raise ValueError(f"{what} must be a number from {low} to {high}, with a point for decimals")
