"""`station lots` and `station report`: all the lots of a standard."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from station.cli.arguments import Overwrite
from station.cli.commands.log import Since, Until
from station.cli.output import AsJson, print_json, print_table, say, warn
from station.cli.session import stored
from station.times import local_time, period

if TYPE_CHECKING:
    from station.records.lots import Lots, ShadeSorting

app = typer.Typer()

Groups = Annotated[
    str | None,
    typer.Option(metavar="LIMIT", help="Sort into groups in which no two lots differ by more."),
]
LotNames = Annotated[
    list[str] | None, typer.Option("--lot", metavar="LOT", help="Only this lot. Repeatable.")
]
Repeats = Annotated[
    bool, typer.Option("--repeats", help="Every measurement of a lot, and not only its latest.")
]


@app.command("lots")
def list_lots(
    context: typer.Context,
    standard: str,
    groups: Groups = None,
    lot: LotNames = None,
    since: Since = None,
    until: Until = None,
    repeats: Repeats = False,
    as_json: AsJson = False,
) -> None:
    """Rank a standard's lots, best first, or sort them by shade into a cutting order."""
    from station.quality.tolerance_text import parse_group_limit
    from station.workflows.lots import lots_of

    limit = None if groups is None else parse_group_limit(groups)
    start, end = period(since, until)
    lots = lots_of(stored(context), standard, lot or (), since=start, until=end, repeats=repeats)
    sorting = lots.sorted_by_shade(limit) if limit else None
    if as_json:
        print_json(_lots_json(lots, sorting))
    elif lots.lots:
        _print_lots(lots, sorting)
    else:
        say(f"Standard {lots.standard.name} has no lots{' in that time' * bool(start or end)}.")


@app.command()
def report(
    context: typer.Context,
    standard: str,
    out: Annotated[Path, typer.Option(metavar="FILE.pdf", help="The QTX is written beside it.")],
    customer: Annotated[str, typer.Option(metavar="NAME")] = "",
    order: Annotated[str, typer.Option(metavar="TEXT")] = "",
    groups: Groups = None,
    lot: LotNames = None,
    since: Since = None,
    until: Until = None,
    repeats: Repeats = False,
    replace: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Write a PDF report on a standard's lots, and a QTX of the same lots."""
    from station.quality.tolerance_text import parse_group_limit
    from station.workflows.lots import lots_of
    from station.workflows.submission import write_submission

    limit = None if groups is None else parse_group_limit(groups)
    station, (start, end) = stored(context), period(since, until)
    lots = lots_of(station, standard, lot or (), since=start, until=end, repeats=repeats)
    written = write_submission(
        station, lots, out, customer=customer, order=order, groups=limit, replace=replace
    )
    for warning in written.warnings:
        warn(warning)
    if as_json:
        print_json({"file": written.pdf, "qtx": written.qtx, "lots": [e.name for e in lots.lots]})
    else:
        say(f"Wrote {written.pdf} and {written.qtx}. Lots: {written.lots.tally}.")


def _lots_json(lots: "Lots", sorting: "ShadeSorting | None") -> dict[str, Any]:
    from station.reports.lot_rows import remarks

    boxes, drift, rows = lots.boxes(sorting.limit if sorting else None), lots.chart.drift, []
    for rank, index in enumerate(lots.ranking, 1):
        lot = lots.lots[index]
        row = {
            "lot": lot.name,
            "rank": rank,
            "id": lot.measurement.id,
            "region": lot.region.label,
            "time": lot.time.isoformat(),
            "source": lot.region.reading.source,
            **lot.verdict.model_dump(mode="json"),
            "box": boxes[index],
            "decision": lot.region.decision,
            "supersedes": lot.earlier,
            "remarks": remarks(lot),
        }
        if sorting:
            row |= {"group": sorting.groups[index], "cut": sorting.cutting_places[index]}
        rows.append(row)
    return {
        "standard": lots.standard.name,
        "tolerance": lots.standard.applied.model_dump(mode="json"),
        "simulated": any(lot.measurement.simulated for lot in lots.lots),
        "drift": drift and drift.model_dump(),
        "lots": rows,
    }


def _print_lots(lots: "Lots", sorting: "ShadeSorting | None") -> None:
    from station.reports import lot_rows

    further, boxes = (
        lot_rows.further_illuminants(lots),
        lots.boxes(sorting.limit if sorting else None),
    )

    def row(place: int, index: int) -> list[Any]:
        lot = lots.lots[index]
        verdict = lot.verdict
        return [
            *([place, sorting.groups[index]] if sorting else [place]),
            *(lot.name, lot.outcome, verdict.delta_e),
            *(lot_rows.delta_e_under(lot, name) or 0.0 for name in further),
            *(verdict.dL, verdict.dC, verdict.dH, lot_rows.strength_percent(verdict)),
            *(
                boxes[index] or "",
                local_time(lot.time),
                lot.region.reading.source,
                lot_rows.in_words(verdict),
            ),
        ]

    say(f"{lots.standard.name}: {lots.standard.applied}")
    headings = ["Cut", "Group"] if sorting else ["Rank"]
    headings += ["Lot", "Verdict", "ΔE", *further.values(), "dL*", "dC*", "dH*", "Strength", "555"]
    order = sorting.order if sorting else lots.ranking
    print_table([*headings, "Time", "Read by", ""], (row(*each) for each in enumerate(order, 1)))
    say(f"Lots: {lots.tally}.")
    for sentence in lot_rows.changes_since(lots):
        say(sentence)
    if superseded := len({id for lot in lots.lots for id in lot.earlier}):
        say(f"Earlier measurements of the same lots: {superseded}. --repeats lists them too.")
    if sorting:
        say(lot_rows.sorting_summary(lots, sorting))
    if lots.chart.drift:
        say(str(lots.chart.drift))
