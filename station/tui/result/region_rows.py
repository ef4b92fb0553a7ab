"""The table of a measurement's regions: pieces of a tray, colours of a print, or graded parts."""

from collections import Counter
from collections.abc import Iterable, Sequence

from rich.text import Text

from station.quality.verdict import OUTCOMES
from station.records.measurement import Measurement, Region
from station.reports.fastness_rows import fastness_rows
from station.reports.result_rows import FigureCell, illuminant_rows
from station.tui.look import BAD, DOUBT, MUTED, chip, marked, plain
from station.tui.result.pieces import has_pieces
from station.tui.widgets.fitted_rows import FittedRows

_Row = dict[str, Text | None]
_NEEDED = "No.", "Lot", "Verdict", "ΔE", "Graded", "Grade", "Result"
_LAST = "Read by", "Difference"
_NAME_SHARE = 6  # a lot or a standard takes at most this part of the screen's width


class RegionRows(FittedRows):
    def __init__(self) -> None:
        super().__init__()
        self.id = "regions"
        self.listed: list[Region] = []

    def tabulate(self, measurement: Measurement) -> None:
        """A column that no row fills is left out. The last ones go first where room is short."""
        self.listed = [r for r in measurement.regions if r.grades or not measurement.fastness]
        if measurement.fastness:
            rows, self.border_title = _graded_rows(measurement, self.listed), "Grades"
        else:
            pieces, self.border_title = has_pieces(measurement), _counts(measurement)
            named = len(measurement.standards) > 1 or not all(r.standard for r in self.listed)
            width = self.app.size.width
            rows = [_cells(each, width, pieces, named and pieces) for each in self.listed]
        names = sorted(dict.fromkeys(name for row in rows for name in row), key=_LAST.count)
        headings = [name for name in names if any(row.get(name) for row in rows)]
        spare = [n for n, name in enumerate(headings) if name not in _NEEDED][::-1]
        self.show(headings, spare, ([row.get(name) for name in headings] for row in rows))

    def fill(self, rows: Iterable[Sequence[object]], cursor: int = 0) -> None:
        with self.prevent(self.RowHighlighted):  # which would be taken for a click
            super().fill(rows, cursor)

    def empty(self) -> None:
        self.listed = []
        self.show((), (), ())


def _counts(measurement: Measurement) -> str:
    regions = measurement.regions
    counts = Counter(each.verdict.outcome if each.verdict else "not judged" for each in regions)
    kind = "colours" if regions[0].area_fraction else "pieces" if has_pieces(measurement) else ""
    said = ", ".join(f"{counts[o]} {o}" for o in (*OUTCOMES, "not judged") if counts[o])
    return f"{len(regions)} {kind or 'regions'}" + f": {said}" * bool(measurement.standards)


def _cells(region: Region, width: int, is_piece: bool, names_standard: bool) -> _Row:
    area, verdict = region.area_fraction, region.verdict
    standard = plain(region.standard.name) if region.standard else None
    if not standard and region.suggested:
        standard = plain(f"{region.suggested}?", MUTED)
    number = plain(region.label).append("!" * bool(region.doubts or region.levelness), DOUBT)
    number.append(" " * ((5 if area else 3) - number.cell_len))
    main, *further = illuminant_rows(verdict) if verdict else [[]]
    return {
        "No.": number.append(chip(region.reading, 2)),
        "Lot": _cut(plain(region.lot or "-"), width) if is_piece else None,
        "Area": Text(f"{area:.0%}", justify="right") if area else None,
        "Verdict": marked(verdict.outcome, region.decision) if verdict else None,
        "ΔE": _figure(main[1]) if main else None,
        "Standard": _cut(standard, width) if standard and names_standard else None,
        **{name.text.partition(" ")[0]: _figure(delta_e) for name, delta_e, *_ in further},
        "Read by": plain("instrument") if region.instrument else None,
        "Difference": plain(verdict.words) if verdict else None,
    }


def _figure(cell: FigureCell) -> Text:
    return Text(cell.text, f"bold {BAD}" if cell.over else "", justify="right")


def _cut(name: Text, width: int) -> Text:
    """Ids differ at their ends, so the start goes."""
    room = max(width // _NAME_SHARE, 10)
    return name if len(name) <= room else Text("…") + name[1 - room :]


def _graded_rows(measurement: Measurement, tested: list[Region]) -> list[_Row]:
    assert measurement.fastness
    untested = {each.label: each for each in measurement.regions}
    return [
        {
            "Graded": plain(row.part),
            "": chip(untested[str(region.original)].reading, 2) + chip(region.reading, 2),
            "Grade": plain(row.grade, "bold"),
            "Min.": plain(row.minimum),
            "Result": marked(row.outcome) if row.outcome else None,
        }
        for row, region in zip(fastness_rows(measurement.fastness), tested, strict=True)
    ]
