"""The fonts of PDF pages: which file has the letters of a text."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path

import uharfbuzz

LATIN = Path(str(files("fontpkg_noto_sans") / "files" / "NotoSans[wdth,wght].ttf"))


@cache
def font_for(letter: str) -> Path | None:
    """One that comes with the station or, failing that, one that is installed on this computer."""
    return next((font for font in _candidates() if ord(letter) in letters_of(font)), None)


@cache
def letters_of(font: Path) -> frozenset[int]:
    """The code points that a font can draw in a PDF."""
    face = _face(font)
    has_outlines = {"glyf", "CFF "} & set(face.table_tags)
    return frozenset(face.unicodes if has_outlines else ())


@cache
def latin_at(weight: int) -> bytes:
    """The Latin font at one weight. HarfBuzz does in a moment what takes fontTools seconds."""
    face, plan = _face(LATIN), uharfbuzz.SubsetInput()
    plan.unicode_set.update(face.unicodes)
    plan.pin_axis_to_default(face, "wdth")
    plan.pin_axis_location(face, "wght", weight)
    return bytes(uharfbuzz.subset(face, plan).blob.data)


def _face(font: Path) -> uharfbuzz.Face:
    return uharfbuzz.Face(uharfbuzz.Blob.from_file_path(font))


def _candidates() -> Iterator[Path]:
    yield LATIN
    for script in "arabic", "devanagari", "thai":
        yield from Path(str(files(f"fontpkg_noto_sans_{script}") / "files")).glob("*.ttf")
    # Mathematical signs, Hebrew, Armenian, Georgian and Lao.
    yield Path(str(files("matplotlib") / "mpl-data" / "fonts" / "ttf" / "DejaVuSans.ttf"))
    yield Path(str(files("noto_cjk_sans_jp_regular") / "NotoSansCJKjp-Regular.otf"))
    yield from _installed()


@cache
def _installed() -> list[Path]:
    from matplotlib.font_manager import findSystemFonts

    paths = map(Path, findSystemFonts())
    return sorted(paths, key=lambda path: ("Regular" not in path.name, path.name))
