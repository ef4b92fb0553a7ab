import base64
import io

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader

from station.config.settings import LabSettings
from station.errors import InputError
from station.quality.tolerance import Tolerance
from station.quality.verdict import verdict_on
from station.records.measurement import Measurement, Region
from station.records.reading import Reading
from station.spectra.formats import read_archive
from station.workflows import amend
from station.workflows.lots import lots_of
from station.workflows.standard_records import add_lab_standard
from station.workflows.station import Station
from station.workflows.submission import write_submission

GREY = np.full(31, 0.2)


def log(station, standard, lot, level, source):
    Image.new("RGB", (60, 40), "grey").save(jpeg := io.BytesIO(), "JPEG")
    reading = Reading(reflectance=level * GREY, source=source, instrument=f"{source} 7")
    error = 1e-7 * np.eye(31) if source == "camera" else None
    verdict = verdict_on(standard.tolerance, standard.target, reading.values, error)
    read = {source: reading, f"{source}_verdict": verdict}
    region = Region(label="1", lot=lot, standard=standard, **read)
    picture = base64.b64encode(jpeg.getvalue()).decode()
    return station.log.append(Measurement(regions=[region], picture=picture))


def text_of(path):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())


@pytest.mark.slow
def test_a_report_and_its_qtx_hold_the_same_lots(tmp_path):
    station = Station(simulated=True)
    Image.new("RGB", (30, 10), "red").save(tmp_path / "logo.png")
    station.settings.lab = LabSettings(name="Färberei", logo=tmp_path / "logo.png")
    ash = add_lab_standard(station, "ash", "50 0 0", Tolerance(further={"A": 1.2}))
    ash = ash.changed(stated=None, instrument=Reading(reflectance=GREY, source="instrument"))
    station.standards.add([ash], replace=True)
    for lot, level, source in (
        ("染 1", 1, "camera"),
        ("Партия", 1.3, "instrument"),
        ("x", 1, "camera"),
    ):
        log(station, ash, lot, level, source)
    amend.void(station, 3, "creased")
    amend.comment(station, 1, "for our eyes only")

    lots = lots_of(station, "ash")
    written = write_submission(station, lots, tmp_path / "r.pdf", customer="{nb} <b>", groups=0.5)
    text = text_of(written.pdf)
    wanted = "Färberei", "{nb} <b>", "染", "Партия", "1 pass, 1 fail", "SIMULATED", "Table 5"
    assert [each for each in (*wanted, "camera 7", "instrument 7") if each not in text] == []
    assert "our eyes" not in text and written.warnings == []
    assert sum(len(page.images) for page in PdfReader(written.pdf).pages) >= 2
    sent = read_archive(written.qtx).spectra
    assert [(each.name, each.batch_of, each.origin) for each in sent] == [
        ("ash", None, "measured"),
        ("染 1", "ash", "estimated"),
        ("Партия", "ash", "measured"),
    ]


@pytest.mark.slow
def test_a_standard_given_as_lab_is_reported_under_its_own_light(tmp_path):
    station = Station()
    ash = add_lab_standard(station, "ash", "51.84 0 0", Tolerance(illuminant="A"))
    log(station, ash, "L1", 1, "instrument")
    written = write_submission(station, lots_of(station, "ash"), tmp_path / "r.pdf")
    assert "1 pass" in (text := text_of(written.pdf)) and "D65" not in text
    (colour,) = read_archive(written.qtx).colours
    assert (colour.values, colour.illuminant) == ((51.84, 0, 0), "A")


def test_nothing_is_written_over_and_nothing_without_lots(tmp_path):
    station = Station()
    ash = add_lab_standard(station, "ash", "52 0 0")
    with pytest.raises(InputError):
        write_submission(station, lots_of(station, "ash"), tmp_path / "r.pdf")
    log(station, ash, "L1", 1, "instrument")
    (tmp_path / "r.qtx").write_text("the customer's own")
    with pytest.raises(InputError):
        write_submission(station, lots_of(station, "ash"), tmp_path / "r.pdf")
    assert not (tmp_path / "r.pdf").exists()
