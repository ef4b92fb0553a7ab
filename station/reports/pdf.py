"""A4 pages with the lab's letterhead, on which text in any script prints.

Add to a `Document` from the top down with `heading`, `paragraph`, `facts`, `rows`, `plots` and
`photographs`, and then take its `content`. All lengths are in mm.
"""

import base64
import io
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple

from fpdf import FPDF
from PIL import Image, ImageOps

from station.errors import InputError
from station.reports.fonts import LATIN, font_for, latin_at, letters_of
from station.text import first_few, printable

if TYPE_CHECKING:
    from station.config.settings import LabSettings

INK, MUTED, _RULE = "#111111", "#555555", "#dddddd"
OUTCOME_INKS = {"pass": "#15803d", "fail": "#b91c1c", "marginal": "#92400e", "withheld": "#92400e"}
SIMULATED = "SIMULATED: made on the simulator. No real cloth was measured."
WIDTH = 180  # between the margins
_MARGIN, _LINE, _SIZE = 15, 4.3, 8.5
_JOINERS = "\u200c\u200d"  # unseen, but they decide how Persian and Indic letters join


class Cell(NamedTuple):
    """A table's cell that is more than plain text."""

    text: str
    ink: str = INK
    bold: bool = False
    chip: str | None = None  # a swatch before the text, as #rrggbb


class Column(NamedTuple):
    heading: str
    width: float  # as a share of the page, against the other columns' widths
    align: str = "R"


class Document(FPDF):
    """A PDF under the lab's letterhead, which is written from the top down."""

    def __init__(self, title: str, lab: "LabSettings", *, simulated: bool = False) -> None:
        super().__init__(format="A4")
        self._title, self._simulated = title, simulated
        self._unprinted: dict[str, None] = {}
        self._families: dict[Path, str] = {LATIN: "latin"}
        self._folder = TemporaryDirectory(prefix="station-fonts-")
        for style, weight in ("", 400), ("B", 700):
            (file := Path(self._folder.name, f"{weight}.ttf")).write_bytes(latin_at(weight))
            self.add_font("latin", style, file)
        self.set_title(printable(title))
        self.set_creator("spectral-station")
        self.set_margins(_MARGIN, _MARGIN)
        self.set_auto_page_break(True, 18)
        self.c_margin = 0
        # Or "{nb}" in a name would become the number of pages.
        self.alias_nb_pages(None)  # type: ignore[arg-type]
        self.add_page()
        try:
            self._letterhead(lab)
        except InputError:
            self._folder.cleanup()
            raise

    @property
    def warnings(self) -> list[str]:
        """What whoever asked for the document should be told."""
        if not self._unprinted:
            return []
        return [
            f"No font has the letters {first_few([*self._unprinted])}, so their Unicode numbers "
            "are printed: install a font for that script on this computer, and write it again."
        ]

    def content(self) -> bytes:
        """The finished file."""
        with self._folder:
            return bytes(self.output())

    def heading(self, text: str, room: float = 25) -> None:
        """It goes to the next page unless there is this much `room` for what follows."""
        self.make_room(room + 11)
        self.ln(4.5)
        self._block(text, _MARGIN, WIDTH, size=10.5, bold=True)
        self.ln(1.2)

    def paragraph(self, text: str, ink: str = INK, size: float = _SIZE) -> None:
        self._block(text, _MARGIN, WIDTH, ink=ink, size=size)
        self.ln(1)

    def facts(self, facts: Mapping[str, str]) -> None:
        """Names and their values, leaving out the empty ones."""
        for name, value in facts.items():
            if value:
                self.make_room(_LINE)
                top = self.y
                self._block(name, _MARGIN, 28, ink=MUTED)
                self.y = top
                self._block(value, _MARGIN + 28, WIDTH - 28)
                self.ln(0.5)

    def rows(self, columns: Sequence[Column], rows: Iterable[Sequence[str | Cell]]) -> None:
        """A table. Long cells wrap, and each page repeats the headings."""
        self.row_groups(columns, ([row] for row in rows))

    def row_groups(
        self, columns: Sequence[Column], groups: Iterable[Sequence[Sequence[str | Cell]]]
    ) -> None:
        """A table in which the rows of a group have no rule or page break between them."""
        scale = WIDTH / sum(column.width for column in columns)
        columns = [column._replace(width=column.width * scale) for column in columns]
        headings = [Cell(column.heading, MUTED) for column in columns]
        self._row(columns, headings)
        self._rule(INK, 0.15)
        for group in groups:
            rows = [[c if isinstance(c, Cell) else Cell(c) for c in row] for row in group]
            if self.make_room(sum(self._row_height(columns, cells) for cells in rows)):
                self._row(columns, headings)
                self._rule(INK, 0.15)
            for cells in rows:
                self._row(columns, cells)
            self._rule(_RULE, 0.15)
        self.ln(1.5)

    def plots(self, height: float, *svgs: str) -> None:
        """Side by side, each drawn for this height."""
        self.make_room(height)
        left, top = float(_MARGIN), self.y
        self.set_fill_color(INK)  # an SVG's letters take it
        for svg in svgs:
            left += self.image(io.BytesIO(svg.encode()), left, top, h=height).rendered_width
        self.set_y(top + height + 2)

    def photographs(
        self, pictures: Sequence[tuple[str, str]], height: float = 56, abreast: int = 2
    ) -> None:
        """Base64 JPEGs, each with its caption."""
        width = (WIDTH + 6) / abreast - 6
        for first in range(0, len(pictures), abreast):
            self.make_room(height + 3 * _LINE)
            top = bottom = self.y
            for place, (picture, caption) in enumerate(pictures[first : first + abreast]):
                left = _MARGIN + place * (width + 6)
                data = io.BytesIO(base64.b64decode(picture))
                with Image.open(data) as opened:
                    shown = min(height, width * opened.height / opened.width)
                self.image(data, left, top, h=shown)
                self.y = top + shown + 1
                self._block(caption, left, width, ink=MUTED, size=7.5)
                bottom = max(bottom, self.y)
            self.set_y(bottom + 3)

    def make_room(self, height: float) -> bool:
        """Start a new page if this much would not fit, and say whether it did."""
        if turned := self.will_page_break(height):
            self.add_page()
        return turned

    def header(self) -> None:
        if self._simulated:
            self.set_xy(_MARGIN, 7)
            text = self._set(SIMULATED, bold=True, ink=OUTCOME_INKS["fail"])
            self.cell(WIDTH, _LINE, text, align="C")
            self.set_xy(_MARGIN, _MARGIN)

    def footer(self) -> None:
        self.set_y(-13)
        self.cell(WIDTH - 25, _LINE, self._set(self._title[:100], size=7, ink=MUTED))
        self.cell(25, _LINE, self._set(f"Page {self.page}", size=7, ink=MUTED), align="R")

    def _letterhead(self, lab: "LabSettings") -> None:
        if lab.logo:
            logo = open_logo(lab.logo)
            height = min(16, 55 * logo.height / logo.width)
            self.image(logo, _MARGIN + WIDTH - height * logo.width / logo.height, _MARGIN, h=height)
        if lab.name:
            self._block(lab.name, _MARGIN, WIDTH - 60, size=11, bold=True)
        for line in lab.address.splitlines():
            self._block(line, _MARGIN, WIDTH - 60, ink=MUTED)
        self.set_y(max(self.y, _MARGIN + 16 * bool(lab.logo)) + 3 * bool(lab.name or lab.logo))
        self._block(self._title, _MARGIN, WIDTH, size=17, bold=True)
        self._rule(INK, 0.5, 1.5)
        self.ln(4.5)

    def _rule(self, ink: str, thickness: float, gap: float = 0) -> None:
        self.set_draw_color(ink)
        self.set_line_width(thickness)
        self.line(_MARGIN, self.y + gap, _MARGIN + WIDTH, self.y + gap)

    def _row_height(self, columns: Sequence[Column], cells: Sequence[Cell]) -> float:
        most = 1
        for column, cell in zip(columns, cells, strict=True):
            room = column.width - 2 - 7 * bool(cell.chip)
            if not self._surely_fits(cell.text, room):
                text = self._set(cell.text, bold=cell.bold)
                lines = self.multi_cell(room, _LINE, text, align="L", dry_run=True, output="LINES")
                most = max(most, len(lines))  # type: ignore[arg-type]
        return most * _LINE + 1

    def _row(self, columns: Sequence[Column], cells: Sequence[Cell]) -> None:
        left, top, bottom = float(_MARGIN), self.y + 0.5, self.y + 0.5 + _LINE
        for column, cell in zip(columns, cells, strict=True):
            start = left + (2 if left > _MARGIN else 0)
            if cell.chip:
                self.set_fill_color(cell.chip)
                self.set_draw_color(MUTED)
                self.set_line_width(0.1)
                self.rect(start, top + 0.5, 5.5, _LINE - 1, "DF")
                start += 7
            room = column.width - 2 - 7 * bool(cell.chip)
            if not self._surely_fits(cell.text, room):
                self.y = top
                self._block(cell.text, start, room, cell.ink, bold=cell.bold, align=column.align)
                bottom = max(bottom, self.y)
            elif text := self._set(cell.text, ink=cell.ink, bold=cell.bold):
                # Many times quicker than a block, which counts in a table of thousands.
                spare = room - self.get_string_width(text) if column.align == "R" else 0
                self.text(start + spare, top + _LINE / 2 + 0.3 * self.font_size, text)
            left += column.width
        self.set_y(bottom + 0.5)

    def _surely_fits(self, text: str, room: float) -> bool:
        """Whether it is plain Latin, and narrower than this even in bold."""
        if not all(" " <= letter <= "~" or letter in "−±" for letter in text):
            return False
        widths = self.fonts["latinB"].cw
        units: list[float] = [widths[ord(letter)] for letter in text]  # type: ignore[index]
        return sum(units) * _SIZE / 1000 / self.k <= room

    def _block(
        self,
        text: str,
        left: float,
        width: float,
        ink: str = INK,
        size: float = _SIZE,
        *,
        bold: bool = False,
        align: str = "L",
    ) -> None:
        text = self._set(text, size, ink, bold)
        self.x = left
        line = _LINE * size / _SIZE
        self.multi_cell(width, line, text, align=align, new_x="LMARGIN", new_y="NEXT")

    def _set(self, text: str, size: float = _SIZE, ink: str = INK, bold: bool = False) -> str:
        """Choose the fonts for a text, and return it as it can be printed."""
        family, shaped = "latin", False
        if not (text.isascii() and text.isprintable()):
            text = "".join(map(self._printed, unicodedata.normalize("NFC", text)))
            needed = [font for font in dict.fromkeys(map(font_for, text)) if font and font != LATIN]
            for font in (font for font in needed if font not in self._families):
                self._families[font] = name = f"script{len(self._families)}"
                self.add_font(name, "", font)
                self.set_fallback_fonts([*self._families.values()], exact_match=False)
            scripts = [font for font in needed if any(_is_letter_of(font, each) for each in text)]
            shaped = bool(scripts) or any(map(unicodedata.combining, text))
            # A change of font at each space would break up a line that runs from right to left.
            if scripts and _runs_leftwards(text) and set(map(ord, text)) <= letters_of(scripts[0]):
                family, bold = self._families[scripts[0]], False
        self.set_font(family, "B" if bold else "", size)
        self.set_text_color(ink)
        self.set_text_shaping(shaped)
        return text

    def _printed(self, letter: str) -> str:
        if letter in _JOINERS:
            return letter
        if unicodedata.category(letter) == "Cf":
            return ""
        if font_for(letter := printable(letter)):
            return letter
        self._unprinted[letter] = None
        return f"[U+{ord(letter):04X}]"


def _is_letter_of(font: Path, letter: str) -> bool:
    return letter.isalpha() and font_for(letter) == font


def _runs_leftwards(text: str) -> bool:
    return any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in text)


def open_logo(path: Path) -> Image.Image:
    try:
        with Image.open(path.expanduser()) as opened:
            logo = ImageOps.exif_transpose(opened).convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError):
        raise InputError(
            f"The lab's logo, {path}, is not a picture that can be read: name a PNG or JPEG file."
        ) from None
    logo.thumbnail((900, 900))
    return logo
