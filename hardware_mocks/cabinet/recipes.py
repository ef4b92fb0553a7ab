"""The built-in samples, as strengths of dyes."""

from hardware_mocks.cabinet.bands import BANDS
from hardware_mocks.cabinet.dyes import dyed
from hardware_mocks.cabinet.sheen import cloth
from hardware_mocks.cabinet.surfaces import Surface
from hardware_mocks.errors import require

Recipe = dict[str, float]

SWATCHES: dict[str, Recipe] = {
    "navy": {"navy": 18.0, "red": 2.5, "gold": 0.5},
    "grey": {"navy": 0.9, "red": 0.36, "gold": 0.62},
    "crimson": {"red": 11.0, "gold": 2.5, "navy": 0.1},
    "mustard": {"gold": 5.0, "red": 0.15, "blue": 0.08},
    "teal": {"turquoise": 5.0, "lemon": 1.0, "blue": 1.2},
    "cream": {"gold": 0.1, "red": 0.012},
    "sky": {"blue": 0.45, "turquoise": 0.2},
    "cobalt": {"royal": 6.0, "red": 0.2},
    "denim": {"navy": 3.0, "gold": 0.2},
    "aqua": {"turquoise": 1.3, "lemon": 0.1},
    "mint": {"green": 0.4, "lemon": 0.08},
    "emerald": {"green": 4.0, "lemon": 2.0},
    "forest": {"blue": 6.0, "gold": 6.5},
    "olive": {"gold": 4.0, "navy": 1.4, "red": 0.5},
    "lime": {"lemon": 3.5, "turquoise": 0.5},
    "primrose": {"lemon": 1.4, "gold": 0.15},
    "tangerine": {"orange": 3.0, "gold": 2.5},
    "rust": {"orange": 4.0, "brown": 2.5, "red": 1.0},
    "coral": {"scarlet": 1.5, "gold": 0.45},
    "blush": {"red": 0.22, "gold": 0.07},
    "fuchsia": {"red": 3.5, "violet": 0.4},
    "burgundy": {"rubine": 10.0, "gold": 3.0, "navy": 1.0},
    "plum": {"violet": 4.0, "red": 2.0, "gold": 0.6},
    "lavender": {"violet": 0.45, "royal": 0.15},
    "khaki": {"gold": 1.0, "red": 0.22, "blue": 0.28},
    "chocolate": {"brown": 7.0, "red": 1.5, "navy": 1.0},
    "silver": {"black": 0.3},
    "charcoal": {"black": 7.0},
}

# Samples for one check each, which a demonstration of accuracy leaves out.
SPECIALS: dict[str, Recipe] = {
    "navy-near-match": {"navy": 18.4, "red": 2.62, "gold": 0.5},
    "navy-off-shade": {"navy": 15.2, "red": 4.5, "gold": 0.4},
    "grey-metamer": {"turquoise": 0.852, "violet": 0.744, "orange": 0.835},
    "white": {},
    "black": {"black": 30.0},
    "crimson-faded": {"red": 7.5, "gold": 1.9, "navy": 0.09},
    "white-stained": {"red": 0.03, "gold": 0.006},
}

# Tries at navy. Three are within CMC 1 of it, the fourth is at the limit, and the rest beyond.
LAB_DIPS: dict[str, Recipe] = {
    "dip-1": {"navy": 18.3, "red": 2.6, "gold": 0.5},
    "dip-2": {"navy": 17.2, "red": 2.4, "gold": 0.5},
    "dip-3": {"navy": 18.0, "red": 2.5, "gold": 0.62},
    "dip-4": {"navy": 18.0, "red": 3.4, "gold": 0.5},
    "dip-5": {"navy": 18.0, "red": 1.5, "gold": 0.5},
    "dip-6": {"navy": 13.0, "red": 1.8, "gold": 0.36},
    "dip-7": {"navy": 18.0, "red": 2.5, "gold": 1.3},
    "dip-8": {"navy": 16.0, "red": 4.8, "gold": 0.3},
}

PRINT_DYES = ("cream", "navy", "crimson", "mustard", "teal")  # the ground comes first

# Two solid samples side by side, the original on the left.
PAIRS = {
    "fastness-pair": ("crimson", "crimson-faded"),
    "staining-pair": ("white", "white-stained"),
}


def swatch(name: str, material: str = "cotton") -> Surface:
    """A built-in cloth. A name such as "navy-off-shade" is a batch of the same cloth as "navy"."""
    if name == "brightened-white":
        return swatch("white", material).brightened()
    recipes = SWATCHES | SPECIALS
    require("swatch", name, recipes)
    return cloth(name, dyed(recipes[name]), BANDS, batch_of=name.split("-")[0], material=material)
