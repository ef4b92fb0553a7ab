import csv
from html.parser import HTMLParser

import pytest

from station.cli.measurement_view import measurement_json, print_measurement
from station.quality.fastness import Grade
from station.records.measurement import Measurement, Region
from station.reports.certificate import certificate
from station.reports.export import export
from station.spectra.formats import read_spectra

MARKUP = '<script>alert("x")</script>[bold]{{ 7*7 }}\x1b[2J'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


def test_json_holds_every_colour(measurement):
    logged = measurement(0.8)
    found = measurement_json(logged)
    assert (found["outcome"], found["lamps"]) == ("fail", ["D65", "A"])
    (region,) = found["regions"]
    assert region["reflectance"] == list(logged.regions[0].reading.reflectance)
    assert len(region["lab"]) == len(region["lch"]) == 10
    assert region["lab"]["F11/2"] == pytest.approx(logged.regions[0].reading.lab("F11", 2))
    assert (region["verdict"]["outcome"], region["flags"]) == ("fail", [])


def test_names_stay_text_on_the_terminal(measurement, capsys):
    print_measurement(measurement(0.8, name=MARKUP, lot=MARKUP, notes=[MARKUP]))
    printed = capsys.readouterr().out
    assert printed.count("[bold]") == 3 and "\x1b" not in printed
    assert "FAIL" in printed and "darker" in printed


def test_names_stay_text_on_the_certificate(measurement):
    fields = dict.fromkeys(["name", "lot", "sample", "operator", "override"], MARKUP)
    grades = {"change": Grade(value=4.4, label="4-5")}
    made = measurement(1, 0.8, notes=[MARKUP], **fields)
    page = Page(certificate(made.changed(regions=[r.changed(grades=grades) for r in made.regions])))
    assert not {"script", "link", "img"} & set(page.tags)
    assert page.text.count(MARKUP) == 7
    assert page.tags.count("svg") == 1
    assert all(word in page.text for word in ("Estimated", "FAIL", "4-5", "MI F11"))


def test_a_certificate_of_a_measured_spectrum_without_a_standard(reading):
    region = Region(label="tile", camera=reading(30, source="instrument", sigma=None))
    text = Page(certificate(Measurement(regions=[region]))).text
    assert "Measured" in text and "Estimated" not in text and "Verdict" not in text


def test_the_table_is_safe_in_a_spreadsheet_and_reads_back_as_spectra(log, measurement, tmp_path):
    logged = log.append(measurement(1, 0.8, lot="=1+1", operator="@é", name='-2+3,"x"'))
    log.append(Measurement(regions=[logged.regions[0].model_copy(update={"camera_verdict": None})]))
    assert export(log.search(), tmp_path / "log.csv") == 3

    with (tmp_path / "log.csv").open(encoding="utf-8-sig", newline="") as file:
        unjudged, _, row = csv.DictReader(file)
    assert (row["lot"], row["operator"], row["standard"]) == ("'=1+1", "'@é", '\'-2+3,"x"')
    assert float(row["dL"]) == pytest.approx(logged.regions[1].verdict.dL, abs=1e-3)
    assert (row["outcome"], unjudged["outcome"], unjudged["700"]) == ("fail", "", "0.03")
    spectrum = read_spectra(tmp_path / "log.csv")[2]
    assert spectrum.values == pytest.approx(logged.regions[1].reading.values, abs=1e-6)
    assert spectrum.origin == "estimated"


def test_batches_are_exported_under_the_standard_that_judged_them(log, measurement, tmp_path):
    first = log.append(measurement(lot="A"))
    log.append(first.changed(regions=[first.regions[0].changed(lot="B")]))
    log.append(measurement(lot="C"))
    export(log.search(), tmp_path / "log.qtx")
    assert [(s.name, s.batch_of) for s in read_spectra(tmp_path / "log.qtx")] == [
        ("Navy", None),
        ("C", "Navy"),
        ("Navy (as of #2)", None),
        ("B", "Navy (as of #2)"),
        ("A", "Navy (as of #2)"),
    ]


@pytest.mark.slow
def test_the_log_commands(station, log, measurement, tmp_path):
    assert station("log", "list", "--json").json == []
    log.extend([measurement(lot="L1"), measurement(0.8, lot="L2")])
    (row,) = station("log", "list", "navy", "--outcome", "FAIL", "--json").json
    assert (row["id"], row["lot"], row["standard"]) == (2, "L2", "Navy")
    assert station("log", "show", 1, "--json").json["lot"] == "L1"
    assert station("log", "export", tmp_path / "l.csv", "l2", "--json").json["regions"] == 1
    station("log", "certificate", "--out", tmp_path / "c.html")
    assert "L2" in (tmp_path / "c.html").read_text()
