"""The table of a measurement's regions: pieces of a tray, colours of a print, or graded parts."""

from collections import Counter

from rich.text import Text

from station.quality.verdict import OUTCOMES
from station.records.measurement import Measurement, Region
from station.reports.fastness_rows import fastness_rows
from station.tui.look import DOUBT, MUTED, chip, marked, plain
from station.tui.result.pieces import has_pieces
from station.tui.widgets.basics import Rows

_ROOM_FOR_WORDS = 76  # cells
_NAME_SHARE = 4  # a lot or a standard takes at most this part of the width


class RegionRows(Rows):
    def __init__(self) -> None:
        super().__init__(id="regions")
        self.listed: list[Region] = []
        self._measurement: Measurement | None = None

    def show(self, measurement: Measurement | None) -> None:
        self._measurement = measurement
        regions = measurement.regions if measurement else ()
        graded = bool(measurement and measurement.fastness)
        self.listed = [each for each in regions if each.grades or not graded]
        self._fill()

    def on_resize(self) -> None:
        self._fill()

    def _fill(self) -> None:
        """A column that no row fills is left out."""
        if not (measurement := self._measurement):
            self.clear()
            return
        if measurement.fastness:
            rows, self.border_title = _graded_rows(measurement, self.listed), "Grades"
        else:
            rows = [_cells(measurement, each, self.size.width) for each in self.listed]
            self.border_title = _counts(measurement)
        self.headings = tuple(name for name in rows[0] if any(r[name] is not None for r in rows))
        with self.prevent(self.RowHighlighted):
            self.fill(([row[name] for name in self.headings] for row in rows), self.cursor_row)


def _counts(measurement: Measurement) -> str:
    regions = measurement.regions
    counts = Counter(each.verdict.outcome for each in regions if each.verdict)
    kind = "colours" if regions[0].area_fraction else "pieces" if has_pieces(measurement) else ""
    said = ", ".join(f"{counts[each]} {each}" for each in OUTCOMES if counts[each])
    return f"{len(regions)} {kind or 'regions'}" + f": {said}" * bool(said)


def _cells(measurement: Measurement, region: Region, width: int) -> dict[str, object]:
    area, verdict, pieces = region.area_fraction, region.verdict, has_pieces(measurement)
    standard = plain(region.standard.name) if region.standard else None
    if not standard and region.suggested:
        standard = plain(f"{region.suggested}?", MUTED)
    number = plain(region.label).append("!" * bool(region.doubts or region.levelness), DOUBT)
    said = verdict and marked(verdict.outcome, region.decision)
    roomy = width >= _ROOM_FOR_WORDS
    return {
        "No.": number.append(" " * (4 - number.cell_len)).append(chip(region.reading, 2)),
        "Lot": _cut(plain(region.lot or "-"), width) if pieces else None,
        "Area": area and f"{area:.0%}",
        "Verdict": said,
        "ΔE": verdict and verdict.delta_e,
        "Standard": standard and _cut(standard, width),
        "Read by": "instrument" if roomy and region.instrument else None,
        "Difference": verdict.words if roomy and verdict else None,
    }


def _cut(name: Text, width: int) -> Text:
    """Ids differ at their ends, so the start goes."""
    room = max(width // _NAME_SHARE, 10)
    return name if len(name) <= room else Text("…") + name[1 - room :]


def _graded_rows(measurement: Measurement, tested: list[Region]) -> list[dict[str, object]]:
    assert measurement.fastness
    untested = {each.label: each for each in measurement.regions}
    return [
        {
            "Graded": row.part,
            "": chip(untested[str(region.original)].reading, 2) + chip(region.reading, 2),
            "Grade": plain(row.grade, "bold"),
            "Min.": row.minimum or None,
            "Result": marked(row.outcome) if row.outcome else None,
        }
        for row, region in zip(fastness_rows(measurement.fastness), tested, strict=True)
    ]
