"""The built-in samples, as strengths of dyes."""

Recipe = dict[str, float]

SWATCHES: dict[str, Recipe] = {
    "navy": {"navy": 12.0, "red": 2.0, "gold": 0.8},
    "grey": {"navy": 0.9, "red": 0.42, "gold": 0.62},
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
    "navy-near-match": {"navy": 12.15, "red": 2.05, "gold": 0.8},
    "navy-off-shade": {"navy": 10.5, "red": 2.9, "gold": 0.7},
    "grey-metamer": {"turquoise": 0.9, "violet": 0.6, "orange": 0.5},
    "white": {},
    "crimson-faded": {"red": 8.0, "gold": 2.0, "navy": 0.09},
    "white-stained": {"red": 0.04, "gold": 0.008},
}

PRINT_DYES = ("cream", "navy", "crimson", "mustard", "teal")  # the ground comes first

# Two solid samples side by side, the original on the left.
PAIRS = {
    "fastness-pair": ("crimson", "crimson-faded"),
    "staining-pair": ("white", "white-stained"),
}
