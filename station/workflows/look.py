"""Setting up by looking: the camera's live view, for aiming and focusing."""

import time

from station.acquisition.requests import Place, Progress
from station.charts.live_picture import LivePicture, decode_view, sight
from station.workflows.first_steps import note_focused
from station.workflows.operator import Operator
from station.workflows.station import Station, operator_optional

_PICTURE_SECONDS = 0.1  # a terminal draws no faster


@operator_optional
def look(station: Station, operator: Operator) -> LivePicture:
    """Report each `LivePicture` until the operator steers in any way, and return the last."""
    chart = station.chart()
    with station.bench(operator) as bench:
        bench.switch_to(station.settings.lamps.names[0])
        text = f"Lay the {chart.title} in the middle of the cabinet, with the white tile in view."
        bench.ask(Place(chart.name, text=text))
        operator.report(Progress("Looking through the camera"))
        with bench.live_view() as picture:
            while True:
                due = time.monotonic() + _PICTURE_SECONDS
                seen = sight(bench.step(lambda: decode_view(picture())), chart)
                operator.report(seen)
                if operator.steer():
                    break
                time.sleep(max(0, due - time.monotonic()))
    if seen.ready:
        note_focused(station)
    return seen
