"""Logged measurements as a table for a spreadsheet, or in a spectral format."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from station.errors import InputError
from station.files import require_target
from station.records.lots import lot_name
from station.records.measurement import Measurement, Region
from station.reports.exchange import Entry, batch_entry, standard_entry, write_entries
from station.spectra.formats import Notify


def export(
    measurements: Iterable[Measurement | str],
    path: Path | str,
    *,
    encoding: str | None = None,
    notify: Notify | None = None,
) -> int:
    """Write in the format that the suffix names, and return the number of regions written.

    A measurement may be given as `Log.stored` gives it, which is far quicker for a long table.
    A table marks the void ones, and the spectral formats leave them out.
    """
    require_target(path := Path(path), replace=True)
    if path.suffix.lower() == ".csv":
        from station.reports.log_table import write_table

        records = (m if isinstance(m, str) else m.model_dump_json() for m in measurements)
        return write_table(records, path)
    whole = (Measurement.from_stored(m) if isinstance(m, str) else m for m in measurements)
    if not (counted := [m for m in whole if not m.void]):
        raise InputError("No measurement matches, so there is nothing to export.")
    write_entries(path, _entries(counted), any(m.simulated for m in counted), encoding, notify)
    return sum(len(m.regions) for m in counted)


def _entries(measurements: Iterable[Measurement]) -> list[Entry]:
    """Each batch follows the standard that it was judged against, as that was at the time."""
    groups = defaultdict[object, list[tuple[Measurement, Region]]](list)
    for m in measurements:
        for region in m.regions:
            then = region.standard
            groups[then and (then.name, then.created, bool(then.instrument))].append((m, region))
    entries, taken = list[Entry](), set[str]()
    for batches in groups.values():
        if standard := batches[0][1].standard:
            if standard.name in taken:
                standard = standard.changed(name=f"{standard.name} (as of #{batches[0][0].id})")
            taken.add(standard.name)
            entries.append(standard_entry(standard))
        entries += [batch_entry(m, region, lot_name(m, region), standard) for m, region in batches]
    return entries
