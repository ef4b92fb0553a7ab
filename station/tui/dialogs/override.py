"""Going on with a calibration that has expired or failed its check."""

from asyncio import to_thread
from typing import Any

from textual.app import App

from station.errors import CancelledError
from station.tui.dialogs.form import Field, Form, required_reason
from station.tui.look import sentence
from station.workflows.station import Station
from station.workflows.status import status


async def ask_override(app: App[Any], station: Station) -> str | None:
    """The operator's reason, if the calibration is such that one is needed."""
    now = await to_thread(status, station)
    if not (now.profile and now.next_step == "calibrate"):
        return None

    intro = f"{sentence(now.advice)} To go on all the same, give a reason, which goes on record."
    form = Form("Override", [Field("reason", "Reason")], required_reason, "Go on", intro)
    if not (reason := await app.push_screen_wait(form)):
        raise CancelledError
    return reason
