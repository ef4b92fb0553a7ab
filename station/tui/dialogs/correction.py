"""Correcting a logged measurement: what to do, and then why."""

from asyncio import to_thread
from collections.abc import Callable
from functools import partial

from station.measuring.nearest import nearest
from station.records.measurement import Measurement
from station.tui.dialogs.form import Field, Form, Values
from station.tui.dialogs.pick import Pick
from station.tui.panels.base import Panel
from station.workflows import amend

_CORRECTIONS = {
    "lot": "Correct the lot id",
    "comment": "Add a comment",
    "rejudge": "Judge it again, against the right standard",
    "void": "Void it, so that it no longer counts",
    "reinstate": "Reinstate what was voided",
}


async def correct(panel: Panel, part: Measurement) -> Measurement:
    """`part` holds the regions that are meant, such as one piece of a tray."""
    station, id, first = panel.station, part.id or 0, part.regions[0]
    title = f"No. {id}" + f", lot {part.lot}" * bool(part.lot)
    offered = ["comment", "reinstate"] if part.void else ["lot", "comment", "rejudge", "void"]
    offered += ["reinstate"] * amend.was_voided(part)
    kind = await panel.ask(Pick(title, {key: _CORRECTIONS[key] for key in offered}))

    fields = [Field("reason", "Reason", hint="it goes on record with your name")]
    change: Callable[..., Measurement] = partial(amend.void, station, id)
    if kind == "lot":
        fields.insert(0, Field("lot", "Right lot id", first.lot))
        change = partial(amend.correct_lot, station, id)
    elif kind == "comment":
        fields, change = [Field("text", "Comment")], partial(amend.comment, station, id)
    elif kind == "reinstate":
        change = partial(amend.reinstate, station, id)
    elif kind == "rejudge":
        standard = await ask_nearest(panel, part, "Judge it against")
        title += f", against {standard}"
        change = partial(amend.rejudge, station, id, standard)
    labels = [region.label for region in part.regions]
    if len(labels) > 1 and kind != "reinstate":
        choices = {"": "all of them"} | {region.label: region.title for region in part.regions}
        fields.append(Field("region", "Region", choices=choices))
    fields.append(Field("by", "Your name", station.settings.person))

    def accept(values: Values) -> Measurement:
        if kind != "reinstate":
            values["region"] = [values["region"]] if values.get("region") else labels
        return change(**values)

    intro = f"{_CORRECTIONS[kind]}. What it was before stays on record."
    amended = await panel.ask(Form(title, fields, accept, "Record", intro))
    panel.tell(f"{amended.amendments[-1].what}.")
    return amended


async def ask_nearest(panel: Panel, sample: Measurement, title: str) -> str:
    """A standard's name, from a list in which the nearest to the sample come first."""
    standards = await to_thread(panel.station.standards.list)
    found = await to_thread(nearest, sample.deciding_region.reading, standards, len(standards))
    labels = {each.standard.name: f"ΔE {each.delta_e:5.1f}  {each.standard.name}" for each in found}
    intro = "The nearest come first, in CMC(2:1) under D65." if found else "There are no standards."
    return await panel.ask(Pick(title, labels, intro=intro))
