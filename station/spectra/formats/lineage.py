"""Which entries of an archive are batches of which standard, where its format has no rule."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from station.errors import InputError
from station.spectra.formats.dates import dates_in
from station.spectra.formats.layout import has_wavelengths
from station.spectra.formats.notices import Notice, Notify
from station.spectra.formats.reading import Archive, read_table
from station.spectra.formats.source import naming
from station.spectra.formats.table import Table
from station.spectra.spectrum import Spectrum
from station.text import first_few, folded

_STANDARD, _TIME = "(standard|std|target)(name)?", "time|date|datetime|timestamp"
_OBJECT_TYPE = re.compile(r'<Object [^>]*?ObjectType="([^"]*)"')


def with_lineage(
    archive: Archive, path: Path, encoding: str | None, notify: Notify, *, batches: bool
) -> Archive:
    """With `batch_of` from a table's `standard` column, or from the order of a CxF's objects.

    Unless `batches` are wanted, a CxF's trials stay standards, and so do a table's rows unless
    that column names one of them.
    """
    formats = {key.partition(":")[0] for each in archive.spectra[:1] for key in each.file_fields}
    if "cxf" in formats:
        return _from_objects(archive, notify) if batches else archive
    table = None
    if archive.spectra and "qtx" not in formats:
        with suppress(InputError):  # it was read, so it is several tables, or of another format
            table = read_table(path, has_wavelengths, encoding=encoding, notify=lambda _: None)
    if not table:
        return archive
    standards = set(map(folded, table.column(_STANDARD))) - {""}
    if not (batches or standards & set(map(folded, table.names))):
        return archive
    with naming(path):
        times = _times(table) if batches else [""] * len(table.names)
        return archive._replace(spectra=_from_columns(archive.spectra, table, times, notify))


def _from_columns(
    spectra: list[Spectrum], table: Table, times: list[str], notify: Notify
) -> list[Spectrum]:
    dates = dates_in(times)
    rows = defaultdict[str, list[tuple[str, str]]](list)
    for name, standard, typed in zip(table.names, table.column(_STANDARD), times, strict=True):
        rows[name].append((standard, typed))
    read, seen = Counter(each.name for each in spectra), Counter[str]()
    named = {folded(name) for name, said in rows.items() for standard, _ in said if not standard}
    kept, unsure, undated = [], [], []
    for each in spectra:
        said = rows.get(each.name) or [("", "")]
        if read[each.name] == len(said):
            standard, typed = said[seen[each.name]]
            seen[each.name] += 1
        elif len({standard for standard, _ in said}) == 1:  # some rows of this name were left out
            standard, typed = said[0][0], said[0][1] * (len(set(said)) == 1)
        else:
            unsure.append(each.name)
            continue
        if folded(standard) == folded(each.name) and folded(standard) not in named:
            named.add(folded(standard))  # a standard's own row may name itself
            standard = ""
        if (time := dates.get(typed)) is None and typed:
            undated.append(typed)
        kept.append(
            replace(each, batch_of=each.batch_of or standard or None, time=each.time or time)
        )
    if unsure:
        notify(Notice(f"Left out, since it is not clear whose they are: {first_few(unsure)}."))
    if undated:
        problem = f"Times such as '{undated[0]}' cannot be read, so those batches are dated today"
        notify(Notice(f"{problem}: write them year first, as 2026-03-31 14:00."))
    return kept


def _times(table: Table) -> list[str]:
    if table.find("date") and table.find("time"):
        both = zip(table.column("date"), table.column("time"), strict=True)
        return [f"{date} {time}".strip() for date, time in both]
    return table.column(_TIME)


def _from_objects(archive: Archive, notify: Notify) -> Archive:
    """A trial belongs to the only standard, to the one of its own name, or to the one before it."""
    kinds = [_kind(each.file_fields.get("cxf:Object", "")) for each in archive.spectra]
    names = [e.name for e, kind in zip(archive.spectra, kinds, strict=True) if kind == "standard"]
    names += [c.name for c in archive.colours if _kind(c.file_fields["cxf:Object"]) == "standard"]
    known = set(names)
    # Where all the standards come first, the order says nothing.
    in_order = "trial" in kinds and "standard" in kinds[kinds.index("trial") :]
    kept, unsure, last = [], [], names[0] if len(known) == 1 else None
    for each, kind in zip(archive.spectra, kinds, strict=True):
        if kind != "trial" or each.batch_of:
            last = each.name if in_order and kind == "standard" else last
            kept.append(each)
        elif standard := each.name if each.name in known else last:
            kept.append(replace(each, batch_of=standard))
        else:
            unsure.append(each.name)
    if unsure:
        notify(Notice(f"Left out, since no standard is named for them: {first_few(unsure)}."))
    return archive._replace(spectra=kept)


def _kind(xml: str) -> str:
    stated = found[1].lower() if (found := _OBJECT_TYPE.match(xml)) else ""
    return {"target": "standard", "sample": "trial", "batch": "trial"}.get(stated, stated)
