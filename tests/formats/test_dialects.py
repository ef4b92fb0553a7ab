from contextlib import suppress
from random import Random

import pytest

from station.errors import InputError
from station.spectra.formats import read_archive, read_set, read_spectra
from station.spectra.types import Geometry

CGATS = """CGATS.17
MEASUREMENT_GEOMETRY\t"d/8, specular excluded"
BEGIN_DATA_FORMAT
SAMPLE_ID\tSAMPLE_NAME\tSPECTRAL_400\tSPECTRAL_550\tSPECTRAL_700
END_DATA_FORMAT
BEGIN_DATA
B2\t"dark skin"\t5.5\t8.5\t19.0
END_DATA
"""
QTX = """[STANDARD_DATA 0]
STD_NAME=Navy
STD_REFLPOINTS=3,
STD_REFLINTERVAL=150,
STD_REFLLOW=400,
STD_VIEWING=%R SAV SCE UV 400
STD_R=5.5,8.5,19.0,
"""
CXF = """<c:CxF xmlns:c="http://colorexchangeformat.com/CxF3-core"><c:Resources>
<c:ObjectCollection><c:Object Name="Navy" Id="1"><c:ColorValues>
<c:ReflectanceSpectrum ColorSpecification="s">0.055 0.085 0.19</c:ReflectanceSpectrum>
</c:ColorValues></c:Object></c:ObjectCollection>
<c:ColorSpecificationCollection><c:ColorSpecification Id="s"><c:MeasurementSpec>
<c:GeometryChoice><c:SphereGeometry>Specular_Excluded</c:SphereGeometry></c:GeometryChoice>
<c:WavelengthRange StartWL="400" Increment="150"/>
</c:MeasurementSpec></c:ColorSpecification></c:ColorSpecificationCollection></c:Resources></c:CxF>
"""
ROWS = "name,L,a,380,400,550,700\nx,35,0,5,5.5,8.5,19\ny,35,0,,5.5,8.5,19\n"
COLUMNS = "Title\nnm,x,y\n380,5,5\n400,5.5,6\n550,8.5,9\n700,19,20\n"
BATCH = QTX.replace("STANDARD", "BATCH").replace("STD_", "BAT_").replace("400\nB", "Inc\nB")
DIALECTS = {
    "cgats": CGATS,
    "spaces and a comment": CGATS.replace("\t", "  ").replace("19.0", "19.0 # checked"),
    "lower case": CGATS.lower(),
    "wrapped": CGATS.replace("\t8.5", "\n8.5").replace("\tSPECTRAL_550", "\nSPECTRAL_550"),
    "fields beside their markers": CGATS.replace("FORMAT\nS", "FORMAT S").replace("700\n", "700 "),
    "unquoted name": CGATS.replace('"dark skin"', "dark skin"),
    "requoted by a spreadsheet": CGATS.replace('"', '"""').replace("\n", "\t\t\n"),
    "saved as csv": CGATS.replace("\t", ";").replace("\n", ";;\n").replace(".5", ",5"),
    "a second table": CGATS + "CAL\nBEGIN_DATA_FORMAT\nI\nEND_DATA_FORMAT\nBEGIN_DATA\n1\nEND_DATA",
    "qtx": QTX,
    "qtx wrapped": QTX.replace("8.5,", "\n 8.5\n"),
    "qtx with a batch's keys": QTX.replace("_DATA", "").replace("STD_R", "BAT_R"),
    "cxf": CXF,
    "cxf after an empty line": '\n<?xml version="1.0" encoding="UTF-16"?>' + CXF,
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_dialects(saved, dialect):
    (spectrum,) = read_spectra(saved(DIALECTS[dialect], "any.dat"))
    assert spectrum.name in ("dark skin", "Navy")
    assert (spectrum.geometry, spectrum.batch_of) == (Geometry.SCE, None)
    assert spectrum.wavelengths.tolist() == [400, 550, 700]
    assert spectrum.values == pytest.approx([0.055, 0.085, 0.19])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CGATS.replace("\t8.5", ""), "line 7: there are 4 values for 5 fields"),
        (CGATS.replace("8.5", "x"), "line 7: the value at 550 nm of 'dark skin' is 'x'"),
        (CGATS.removesuffix("END_DATA\n"), "line 6: no END_DATA follows"),
        (QTX.replace("8.5,", ""), "line 7: 'Navy' has 2 values, but REFLPOINTS says 3"),
        (QTX.replace("8.5", "850"), "line 7: the value at 550 nm of 'Navy' is 850"),
        (QTX.replace("STD_REFLLOW=400,\n", ""), "line 1: REFLLOW of 'Navy' is missing"),
        (QTX.replace("%R", "%T"), "transmittance"),
        (CXF.replace("0.085", "NaN"), "line 3: the value at 550 nm of 'Navy' is missing"),
        (CXF.replace("0.085", "8.5"), "scale to percent"),
        (CXF.replace('Id="s"', 'Id="t"'), "line 3: the ColorSpecification of 'Navy'"),
        (CXF[:200], "line 3: the XML is broken"),
        (CXF.replace("CxF3-core", "v2"), "not CxF3"),
        ('<!DOCTYPE c [<!ENTITY a "aaaa">]>' + CXF.replace("Navy", "&a;"), "never expanded"),
    ],
    ids=lambda value: value[:24],
)
def test_refusals(refusal, text, words):
    assert words in refusal(text)


def test_an_archive_may_mix_conditions_and_hold_bare_colours(saved, refusal):
    archive = QTX + BATCH + "[STANDARD_DATA 1]\nSTD_NAME=Old\nSTD_REFLPOINTS=-1,\nSTD_X=5,\n"
    notes = []
    spectra = read_set(saved(archive), mixed=True, notify=notes.append)
    assert [(s.batch_of, s.condition) for s in spectra] == [
        (None, "UV excluded"),
        ("Navy", "UV included"),
    ]
    assert str(notes[0]).endswith("left out, for want of a spectrum: Old.")
    assert "condition to UV excluded" in refusal(archive, read_set)
    assert "'Navy' has SCE and SCI" in refusal(
        QTX + QTX.replace("SCE", "SCI"), read_set, mixed=True
    )


def test_a_condition_labels_a_silent_file_and_never_overrules_one(saved, refusal):
    (spectrum,) = read_set(saved(QTX.replace("SCE", "")), condition="sci")
    assert spectrum.geometry is Geometry.SCI
    assert "no SCI spectra, only SCE" in refusal(QTX, read_set, condition="SCI")


@pytest.mark.parametrize("text", [CGATS, QTX, CXF, ROWS, COLUMNS], ids=lambda text: text[:5])
def test_a_damaged_file_is_read_soundly_or_refused(saved, text):
    random = Random(0)
    junk = ["", "\n", ",", "\t", '"', "-", "0", "nan", "1e999", "#", " ", "=", "550", "x"]
    for _ in range(150):
        damaged = text
        for _ in range(random.choice([1, 3])):
            at = random.randrange(len(damaged))
            damaged = damaged[:at] + random.choice(junk) + damaged[at + random.choice([0, 1, 6]) :]
        with suppress(InputError):
            for spectrum in read_archive(saved(damaged), notify=str).spectra:
                assert len(spectrum.values) == len(spectrum.wavelengths) > 1
                assert all(-0.1 <= value <= 3 for value in spectrum.values)
