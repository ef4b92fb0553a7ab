"""The steps of a new cabinet that lie around those of `status`: focus, commission, a standard."""

from dataclasses import dataclass
from datetime import datetime

from station.quality.record import Record
from station.records.commissioning import Commissioning, Commissionings
from station.times import now
from station.workflows.station import Station
from station.workflows.status import Status

_FOCUSED = "focused"


@dataclass(frozen=True)
class ToDo:
    """The next step, and a sentence that asks for it."""

    step: str  # "look", "commission", "standards", or the next step of `Status`
    advice: str
    commissioning: Commissioning | None  # the last


class _Focused(Record):
    time: datetime


def note_focused(station: Station) -> None:
    """Remember that the live view has shown the chart in focus."""
    station.records.journal.set_draft(_FOCUSED, station.settings.booth, _Focused(time=now()))


def to_do(station: Station, state: Status) -> ToDo:
    """The one thing to do next. Whoever has gone on to the chart is not sent back."""
    if state.damage:  # the records may not open
        return ToDo(state.next_step, state.advice, None)
    booth = station.settings.booth
    last = Commissionings(station.records).last(booth)
    if state.next_step == "reference" and not station.references.all():
        if not last and booth not in station.records.journal.drafts(_FOCUSED):
            return ToDo("look", "Aim and focus the camera by its live view.", last)
        if not last:
            advice = "Commission the cabinet, which tries its devices and sets its limits."
            return ToDo("commission", advice, last)
        if last.faults:
            return ToDo("commission", f"{last.reasons[0]} Then commission it again.", last)
    if state.next_step == "reference" and not station.settings.instrument:
        return ToDo("reference", f"Import the spectra of the {station.chart().title}.", last)
    if state.next_step == "measure" and not _has_standards(station):
        return ToDo("standards", "Ready to measure. A verdict needs a standard: add one.", last)
    return ToDo(state.next_step, state.advice, last)


def _has_standards(station: Station) -> bool:
    with station.records.journal.transaction() as entries:
        query = "SELECT 1 FROM entries WHERE kind = 'standard' LIMIT 1"
        return bool(entries.execute(query).fetchone())
