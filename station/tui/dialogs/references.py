"""Naming a physical chart, and importing its spectra."""

from asyncio import to_thread
from collections.abc import Sequence

from station.charts.layout import Chart, chart_names, load_chart
from station.errors import CancelledError, InputError
from station.records.references import Reference
from station.spectra.formats import read_set
from station.tui.dialogs.files import READING_FIELDS, SOURCE_FIELD, source
from station.tui.dialogs.form import Field, Form, Values
from station.tui.dialogs.question import Question
from station.tui.look import lines
from station.tui.panels.base import Panel
from station.workflows.read_reference import reference_from_spectra
from station.workflows.station import Station

_REPEATS = {"": "refuse a repeated name", "average": "average", "order": "order: as the chart's"}


def chart_title(station: Station, name: str) -> str:
    """A layout that cannot be read is refused only once it is chosen."""
    try:
        return load_chart(name, station.home.charts).title
    except InputError:
        return name


def chart_fields(station: Station, stored: Sequence[Reference]) -> list[Field]:
    unfinished = next((each for each in stored if not each.complete), None)
    chart = unfinished.chart if unfinished else station.settings.chart
    charts = {
        name: chart_title(station, name) for name in (*chart_names(station.home.charts), chart)
    }
    serial = unfinished.serial if unfinished else ""
    return [
        Field("chart", "Chart", chart, choices=charts),
        Field("serial", "Its serial", serial, "needed only with several of a kind"),
    ]


def named_chart(station: Station, values: Values) -> tuple[Chart, str]:
    chart = station.chart(values["chart"])
    return chart, station.chart_serial(chart, values["serial"])


async def confirm_replacing(panel: Panel, stored: Sequence[Reference], serial: str) -> None:
    if any(each.serial == serial and each.complete for each in stored):
        await panel.confirm(f"Chart {serial} has a reference. Make a new one?", "Replace it")


async def import_reference(panel: Panel) -> Reference:
    """What the reader left out or guessed is shown first, since a guess may be wrong."""
    station, notices = panel.station, list[str]()

    def accept(values: Values) -> Reference:
        notices.clear()  # those of an attempt that was refused
        spectra = read_set(**source(values, notices))
        chart, serial = named_chart(station, values)
        return reference_from_spectra(spectra, chart, serial, values["repeats"] or None)

    stored = (await to_thread(station.references.all))[::-1]
    repeats = Field("repeats", "Repeats", choices=_REPEATS)
    fields = [SOURCE_FIELD, *chart_fields(station, stored), *READING_FIELDS, repeats]
    reference = await panel.ask(Form("Import a reference", fields, accept, "Import"))
    about = Question("About that file", lines(*notices), "Import", "Cancel", enter_agrees=True)
    if notices and not await panel.app.push_screen_wait(about):
        raise CancelledError
    await confirm_replacing(panel, stored, reference.serial)
    await to_thread(station.references.save, reference)
    return reference
