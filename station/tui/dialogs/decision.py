"""What is to be done with a lot, and why."""

from typing import get_args

from station.errors import InputError
from station.records.measurement import Action, Measurement, Region
from station.tui.dialogs.form import Field, Form, Values, required_reason
from station.workflows.settle import decide
from station.workflows.station import Station

_REASON = Field("reason", "Reason", hint="it goes on record with your name")


def correction_form(old: Measurement) -> Form[str]:
    intro = "A piece gets another lot or standard than it was logged with."
    return Form(f"Correct no. {old.id}", [_REASON], required_reason, "Record", intro)


def decision_form(station: Station, shown: Measurement, only: Region | None) -> Form[Measurement]:
    """Gives the measurement with the decision on record. No decision is chosen beforehand."""

    def accept(values: Values) -> Measurement:
        if not values["action"]:
            raise InputError("Choose the decision with ← and →.")
        label = only.label if only else None
        return decide(station, values["action"], values["reason"], shown.id, label)

    lot, verdict = (only.lot, only.verdict) if only else (shown.lot, shown.worst)
    actions = {"": "choose with ← →"} | {name: name for name in get_args(Action)}
    fields = [
        Field("action", "Decision", choices=actions),
        _REASON,
    ]
    title = f"Decide on lot {lot}" if lot else f"Decide on no. {shown.id}"
    title += f", piece {only.label}" if only and not lot else ""
    intro = f"{verdict.summary}. The verdict stays as it is." if verdict else ""
    return Form(title, fields, accept, "Record", intro)
