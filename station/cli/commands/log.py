"""`station log`: search, show, export and certify logged measurements."""

from collections.abc import Iterator
from enum import StrEnum
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from station.cli.arguments import Overwrite
from station.cli.output import AsJson, print_json, print_table, say, warn
from station.cli.session import stored
from station.errors import InputError, Step
from station.files import HTML, require_target, write_whole
from station.times import end_of, local_time, start_of

if TYPE_CHECKING:
    from station.records.measurement import Measurement

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="Search, export and certify past measurements.")
app.add_typer(group, name="log")


class OutcomeChoice(StrEnum):
    PASS = "pass"
    MARGINAL = "marginal"
    FAIL = "fail"
    WITHHELD = "withheld"


_WORDS = "Words in the lot, sample, operator, standard, profile or override."
Words = Annotated[list[str] | None, typer.Argument(metavar="[WORDS]", help=_WORDS)]
Id = Annotated[int | None, typer.Argument(metavar="[ID]", help="Default: the latest.")]
StandardName = Annotated[str | None, typer.Option(help="Only those judged against this standard.")]
Outcome = Annotated[OutcomeChoice | None, typer.Option(case_sensitive=False)]
Since = Annotated[str | None, typer.Option(metavar="DATE", help="From, such as 2026-03-01.")]
Until = Annotated[str | None, typer.Option(metavar="DATE", help="Up to and including this day.")]


@group.command("list")
def list_measurements(
    context: typer.Context,
    search: Words = None,
    standard: StandardName = None,
    outcome: Outcome = None,
    since: Since = None,
    until: Until = None,
    limit: Annotated[int, typer.Option(min=0, max=10**9, help="0 lists them all.")] = 50,
    as_json: AsJson = False,
) -> None:
    """List measurements, newest first."""
    matches = _matching(context, search, standard, outcome, since, until)
    found = islice(matches, limit or None)
    if as_json:
        print_json([_summary(measurement) for measurement in found])
    elif rows := [_row(measurement) for measurement in found]:
        print_table(["Id", "Time", "Lot or sample", "Standard", "ΔE", "Outcome"], rows)
    else:
        say("No measurement matches.")
    if next(matches, None):
        warn(f"These are the newest {limit}: narrow the search, or raise --limit.")


@group.command()
def show(context: typer.Context, id: Id = None, as_json: AsJson = False) -> None:
    """Show one measurement in full."""
    from station.cli.measurement_view import measurement_json, print_measurement

    if as_json:
        print_json(measurement_json(_chosen(context, id)))
    else:
        print_measurement(_chosen(context, id))


@group.command()
def export(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="A .csv table, or any spectral format by suffix.")],
    search: Words = None,
    standard: StandardName = None,
    outcome: Outcome = None,
    since: Since = None,
    until: Until = None,
    replace: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Write the matching measurements to a file, newest first."""
    from station.reports.export import export as write

    require_target(file, replace=replace)
    count = write(_matching(context, search, standard, outcome, since, until), file)
    if as_json:
        print_json({"file": file, "regions": count})
    else:
        say(f"Wrote {file}. Regions: {count}.")


@group.command()
def certificate(
    context: typer.Context,
    id: Id = None,
    out: Annotated[Path | None, typer.Option(help="Default: certificate-ID.html.")] = None,
    as_json: AsJson = False,
) -> None:
    """Write a one-page HTML certificate. Print it for a PDF."""
    from station.reports.certificate import certificate as render

    measurement = _chosen(context, id)
    out = out or Path(f"certificate-{measurement.id}.html")
    require_target(out, HTML)
    write_whole(out, render(measurement))
    if as_json:
        print_json({"id": measurement.id, "file": out})
    else:
        say(f"Wrote {out}.")


@group.command("prune-raw")
def prune_raw(
    context: typer.Context,
    before: Annotated[str, typer.Option(metavar="DATE", help="The first day to keep.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count, but remove nothing.")] = False,
    as_json: AsJson = False,
) -> None:
    """Delete the raw files of earlier measurements. The measurements stay in the log."""
    cutoff = start_of(before)
    archive = stored(context).records.raw_files
    files = (archive.older if dry_run else archive.prune)(
        cutoff, stored(context).log.raw_last_used()
    )
    size = sum(files.values())
    if as_json:
        print_json({"files": len(files), "bytes": size, "removed": not dry_run})
    else:
        say(
            f"Raw files {'to remove' if dry_run else 'removed'}: {len(files)}, {size / 1e6:.1f} MB."
        )


def _matching(
    context: typer.Context,
    words: list[str] | None,
    standard: str | None,
    outcome: str | None,
    since: str | None,
    until: str | None,
) -> Iterator["Measurement"]:
    start, end = start_of(since) if since else None, end_of(until) if until else None
    return stored(context).log.matching(
        text=" ".join(words or ()), standard=standard, outcome=outcome, since=start, until=end
    )


def _chosen(context: typer.Context, id: int | None) -> "Measurement":
    if id is not None:
        return stored(context).log.get(id)
    if latest := stored(context).log.search(limit=1):
        return latest[0]
    raise InputError("The log is empty: ", Step.MEASURE, " first.")


def _summary(measurement: "Measurement") -> dict[str, Any]:
    fields = {"id", "time", "operator", "sample", "profile", "override"}
    worst = measurement.worst
    return measurement.model_dump(mode="json", include=fields) | {
        "lot": measurement.lot,
        "raw_hashes": measurement.raw_hashes,
        "standard": measurement.standard and measurement.standard.name,
        "outcome": worst and worst.outcome,
        "delta_e": worst and worst.delta_e,
    }


def _row(m: "Measurement") -> list[str | float]:
    judged: list[str | float] = [worst.delta_e, worst.outcome] if (worst := m.worst) else ["", ""]
    standard = m.standard.name if m.standard else ""
    return [m.id or "", local_time(m.time), m.lot or m.sample, standard, *judged]
