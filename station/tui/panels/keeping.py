"""Keeping what is on screen: as a standard, a print, a tray's template or a report."""

from asyncio import to_thread
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

from station.measuring.areas import Areas
from station.quality.words import colour_name
from station.records.measurement import Measurement, Region
from station.records.prints import Prints, PrintStandard
from station.records.trays import Trays
from station.tui.dialogs.files import ask_target
from station.tui.dialogs.form import Field, Form, Values
from station.tui.dialogs.override import ask_override
from station.tui.dialogs.pick import Pick
from station.tui.dialogs.standard import new_standard_form
from station.tui.panels.settling import SettlingPanel, Sitting
from station.tui.result.pieces import is_patterned
from station.workflows.job import Job
from station.workflows.measure import Photographs
from station.workflows.prints import colour_as_standard, keep_as_print
from station.workflows.standards import keep_as_standard
from station.workflows.trays import keep_as_tray

# Gives the name of what batches are to be judged against from now on, if there is one.
Keeping = Callable[[], Awaitable[str | None]]


async def keep(panel: SettlingPanel, standard: str | None) -> str | None:
    """In the one way that applies, or in the one that the operator picks."""
    ways: dict[str, Keeping] = {}
    sitting, shown, chosen = panel.sitting, panel.result.measurement, panel.result.chosen_region
    if sitting and sitting.photographs and shown and chosen:
        ways = _ways(panel, sitting, sitting.photographs, shown, chosen)
    if standard and (approved := await to_thread(panel.station.records.prints.find, standard)):
        label = f"One colour of {approved.name}, as a standard of its own"
        ways = {label: partial(_colour, panel, approved)} | ways
    if len(ways) > 1:
        return await ways[await panel.ask(Pick("Keep", {label: label for label in ways}))]()
    return await ways.popitem()[1]() if ways else None


async def write_report(panel: SettlingPanel) -> None:
    from station.workflows.fastness import write_fastness_report  # loads the PDF library

    _, shown = await panel.logged()
    intro = "A PDF with the method, the grades and the picture."
    path = await ask_target(panel.app, "Report", f"fastness-{shown.id}.pdf", intro, (".pdf",))
    write = partial(write_fastness_report, panel.station, shown.id, path, replace=True)
    written = await panel.job("Writing the report", lambda _: write())
    panel.tell(" ".join([f"Wrote {path}.", *written.warnings]))


async def remove_saved(panel: SettlingPanel) -> str:
    """Gives the name of the tray or print that went."""
    stores: dict[str, Trays | Prints] = {
        "Tray": panel.station.records.trays,
        "Print": panel.station.records.prints,
    }
    saved = await to_thread(
        lambda: [f"{k} {each.name}" for k in stores for each in stores[k].list()]
    )
    chosen = await panel.ask(Pick("Remove", {label: label for label in saved}))
    await panel.confirm(f"{chosen} will be removed. Its measurements stay in the log.", "Remove")
    kind, _, name = chosen.partition(" ")
    await to_thread(stores[kind].remove, name)
    panel.tell(f"{chosen} is removed.")
    return name


def _ways(
    panel: SettlingPanel, sitting: Sitting, frames: Photographs, shown: Measurement, chosen: Region
) -> dict[str, Keeping]:
    job, ways = sitting.job, dict[str, Keeping]()
    if job.areas:
        ways["This tray's places and standards, to use again"] = partial(_tray, panel, frames, job)
        area = replace(job.areas[chosen.area_label], standard=None)
        job = replace(job, areas=Areas((area,)), find=False, tray=None, nearest=False)
    elif len(job.regions) > 1:
        job = replace(job, regions=(job.regions[int(chosen.area_label) - 1],), grades=False)
    what = f"Region {chosen.area_label}" if job is not sitting.job else "The sample"
    job = replace(job, standard=None, same_recipe=False)
    if is_patterned(chosen):
        ways[f"{what}, as a print with all its colours"] = partial(_new, panel, frames, job, True)
    elif not job.grades:
        ways[f"{what}, as a standard"] = partial(_new, panel, frames, job, False)
    return ways


async def _new(panel: SettlingPanel, frames: Photographs, job: Job, is_print: bool) -> str | None:
    station = panel.station
    what = (
        "print is kept with all its colours"
        if is_print
        else "region on screen becomes the standard"
    )
    new = await panel.ask(new_standard_form(station, "Keep", f"The {what}."))
    job = replace(job, sample=new.name, override=await ask_override(panel.app, station))
    save = partial(
        keep_as_print if is_print else keep_as_standard,
        *(station, frames, new.name, job, new.tolerance),
        replace=new.replace,
    )
    await to_thread(save)
    if job.areas:  # the rest of the tray is still to be dealt with
        panel.tell(f"{new.name} is kept.")
        return None
    return new.name


async def _tray(panel: SettlingPanel, frames: Photographs, job: Job) -> None:
    def accept(values: Values) -> str:
        return keep_as_tray(
            panel.station, frames, values["name"], job, replace=values["replace"]
        ).name

    intro = "It keeps each place with its standard, and no lots."
    name = await panel.ask(Form("Save the tray", _name_fields(), accept, "Save", intro))
    panel.tell(f"Tray {name} is saved. Choose it with Ctrl+W.")


async def _colour(panel: SettlingPanel, approved: PrintStandard) -> None:
    labels = {
        str(number): f"{each.standard.name}   {colour_name(each.standard.lab())}, {each.area:.0%}"
        for number, each in enumerate(approved.colours, 1)
    }
    chosen = panel.result.chosen_region
    now = chosen.standard.name.rpartition("/")[2] if chosen and chosen.standard else None
    number = await panel.ask(Pick("Which colour?", labels, now))

    def accept(values: Values) -> str:
        which = panel.station, approved.name, int(number), values["name"]
        return colour_as_standard(*which, replace=values["replace"]).name

    intro = f"As it was approved: {labels[number]}."
    name = await panel.ask(Form("New standard", _name_fields(), accept, "Keep", intro))
    panel.tell(f"{name} is kept.")


def _name_fields() -> list[Field]:
    return [Field("name", "Name"), Field("replace", "Replace", False, "the one of that name")]
