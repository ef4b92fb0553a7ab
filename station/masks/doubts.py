"""What a picture leaves open."""

from enum import Enum


class MaskDoubt(Enum):
    """The value finishes a sentence that begins with the name of the piece, or with "The view"."""

    FAINT = "can barely be told from the floor, and may be a mark on it"
    BARE = "looks like the bare floor"
    BEYOND_COVER = "lies outside the calibrated area, so the light on it is less sure"
    TOUCHING = "touches another piece, and may be part of it"
    MAY_BE_SEVERAL = "may be several pieces that touch"
    RAGGED = "is not shaped like a cutting, and may be a shadow or several pieces"
    SMALL = "is far smaller than the others, and may be a scrap or a label"
    CUT_OFF = "runs out of the measurable part of the view"
    LOOSE_STRANDS = "is made of separate strands, which may belong to several samples"
    CARD_OR_PRINT = "lies on a card, or is a motif of one print"
    GAP_ON_CARD = "lies on a card with a gap, where a swatch of the card's colour may be missed"
    OTHER_GROUND = "shows a ground that may be a cloth rather than the floor"
    NO_FLOOR = "shows no plain floor, so only the swatches on a card were looked for"
    SCRAPS = "shows something too small or narrow to measure"
    TOO_MANY = "shows more pieces than a tray can hold"
    PATTERNED = "is not one colour, so its mean is none of its colours"
    MUCH_LEFT_OUT = "is largely hidden by folds, shadows or labels"
    HOLES_OR_YARN = "shows the floor through it, or a yarn of that colour: say if it has holes"
    THIN_THREADS = "has threads too thin to be seen clear of the floor"
    DIRECTION = "looks the same from either end, so its first fibre is taken to be left or on top"
    TESTED_DIRECTION = "is stained at both ends, so both strips are taken to lie the same way round"
    WHICH_STRIPS = "shows more than two pieces that could be multifibre strips"
    UNEVEN_STRIPES = "does not fall into six even stripes"
