"""Colour from spectra on the 31-band grid, by ASTM E308 weights. Arrays broadcast."""

import re
from functools import cache
from importlib.resources import files
from typing import Final

import numpy as np

from station.errors import InputError
from station.spectra.types import Array

# In degrees. Textile labs use 10; screens, charts' published colours and the papers use 2.
OBSERVER: Final = 10
REPORTED_ILLUMINANTS = ("D65", "D50", "A", "F2", "F11")
# The weights are built by ASTM E2022 for spectra that are corrected for the instrument's bandpass,
# as E308's Table 5 is. Table 6 has that correction built in, and gives slightly other colours.
E308_TABLE: Final = 5
WEIGHTING: Final = f"ASTM E308 Table {E308_TABLE} (ASTM E2022 weights), 400 to 700 nm at 10 nm"
# The CIE illuminants that stand for a light cabinet's lamps.
_TRADE_NAMES = {"CWF": "F2", "TL84": "F11", "TL83": "F12", "U30": "F12"}
_LAB_KNEE = (6 / 29) ** 3
XYZ_TO_SRGB: Array = np.array(
    [[3.2406, -1.5372, -0.4986], [-0.9689, 1.8758, 0.0415], [0.0557, -0.2040, 1.0570]]
)


@cache
def _table() -> dict[tuple[str, int], str]:
    lines = files(__package__).joinpath("weights.csv").read_text().splitlines()[1:]
    rows = (line.split(",") for line in lines)
    return {(name, int(observer)): values for name, observer, values in rows}


def illuminant_name(typed: str) -> str:
    """The table's name for an illuminant as people type it: d65, FL11, F02, TL 84, LED B3."""
    name = re.sub(r"[\s_-]", "", typed.upper())
    name = re.sub("^FL?0?", "F", name).replace("LED", "LED-")
    name = _TRADE_NAMES.get(name, name)
    if (name, 2) in _table():
        return name
    known = list(dict.fromkeys(name for name, _ in _table()))
    if name == "LED-":
        kinds = ", ".join(each for each in known if each.startswith(name))
        raise InputError(f"LEDs differ: choose from {kinds}. LED-B3 is the usual 4000 K white.")
    choices = ", ".join([*known, *_TRADE_NAMES])
    raise InputError(f"There is no illuminant '{typed}': choose from {choices}.")


def illuminant_label(name: str) -> str:
    """An illuminant with the name that a dye house knows it by, if it has one: F11 (TL84)."""
    return next((f"{name} ({trade})" for trade, cie in _TRADE_NAMES.items() if cie == name), name)


@cache
def weights(illuminant: str = "D65", observer: int = OBSERVER) -> Array:
    """The (31, 3) matrix from reflectance to XYZ, with Y = 1 for a perfect white."""
    if observer not in (2, 10):
        raise InputError(f"The observer is 2 or 10 degrees, not {observer}.")
    values = _table()[illuminant_name(illuminant), observer]
    matrix = np.array(values.split(), dtype=float).reshape(-1, 3)
    matrix.flags.writeable = False
    return matrix


def white_point(illuminant: str = "D65", observer: int = OBSERVER) -> Array:
    white: Array = weights(illuminant, observer).sum(axis=0)
    return white


def xyz(reflectance: Array, illuminant: str = "D65", observer: int = OBSERVER) -> Array:
    return reflectance @ weights(illuminant, observer)


def xyz_to_lab(tristimulus: Array, white: Array) -> Array:
    ratio = tristimulus / white
    f = np.where(ratio > _LAB_KNEE, np.cbrt(ratio), ratio * (841 / 108) + 4 / 29)
    x, y, z = f[..., 0], f[..., 1], f[..., 2]
    return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], axis=-1)


def lab_to_xyz(colour: Array, white: Array) -> Array:
    f = (colour[..., :1] + 16) / 116 + colour[..., [1, 0, 2]] * [1 / 500, 0, -1 / 200]
    tristimulus: Array = white * np.where(f**3 > _LAB_KNEE, f**3, (f - 4 / 29) * (108 / 841))
    return tristimulus


def lab(reflectance: Array, illuminant: str = "D65", observer: int = OBSERVER) -> Array:
    return xyz_to_lab(xyz(reflectance, illuminant, observer), white_point(illuminant, observer))


def lab_to_lch(colour: Array) -> Array:
    a, b = colour[..., 1], colour[..., 2]
    return np.stack([colour[..., 0], np.hypot(a, b), np.degrees(np.arctan2(b, a)) % 360], axis=-1)


def srgb_encode(linear: Array) -> Array:
    linear = np.clip(linear, 0, 1)
    return np.where(linear > 0.0031308, 1.055 * linear ** (1 / 2.4) - 0.055, 12.92 * linear)


def swatch(reflectance: Array) -> str:
    """One spectrum's nearest screen colour under D65, as #rrggbb."""
    return screen_colour(xyz(reflectance, observer=2))


def screen_colour(tristimulus: Array) -> str:
    """From XYZ under D65, as #rrggbb."""
    encoded = srgb_encode(tristimulus @ XYZ_TO_SRGB.T)
    return "#" + bytes(np.round(255 * encoded).astype(np.uint8)).hex()
