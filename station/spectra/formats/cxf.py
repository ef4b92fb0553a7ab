"""CxF3 (ISO 17972), and the .mxf files of i1Profiler."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from html import escape
from string import ascii_uppercase
from xml.etree.ElementTree import Element, ParseError, TreeBuilder
from xml.parsers.expat import ErrorString

import numpy as np
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from station.errors import InputError
from station.spectra.formats import numbers
from station.spectra.formats.conditions import condition_in, geometry_in
from station.spectra.formats.grids import evenly_spaced
from station.spectra.formats.scale import Scale, listed_values
from station.spectra.formats.source import LineError, check_count
from station.spectra.spectrum import Spectrum
from station.spectra.types import Geometry
from station.text import printable

NAMESPACE = "http://colorexchangeformat.com/CxF3-core"
_CC = f"{{{NAMESPACE}}}"
_OUR_TAGS = "spectral-station"
_GEOMETRIES = {
    Geometry.SCI: "<SphereGeometry>Specular_Included</SphereGeometry>",
    Geometry.SCE: "<SphereGeometry>Specular_Excluded</SphereGeometry>",
    Geometry.DIRECTIONAL: "<SingleAngle><SingleAngleConfiguration>Annular"
    "</SingleAngleConfiguration><IlluminationAngle>45.0</IlluminationAngle>"
    "<MeasurementAngle>0.0</MeasurementAngle></SingleAngle>",
    Geometry.UNKNOWN: "<UnknownGeometry>unknown</UnknownGeometry>",
}
_ILLUMINATIONS = {
    "M0": "M0_Incandescent",
    "M1": "M1_Daylight",
    "M2": "M2_UVExcluded",
    "M3": "M3_Polarized",
}


@dataclass(frozen=True)
class _Specification:
    start: str
    step: str
    geometry: Geometry
    condition: str
    instrument: str


def recognises(text: str) -> bool:
    return re.match(r"\s*<(\?xml|!--|!DOCTYPE|(\w+:)?CxF\b)", text) is not None


def read(text: str, scale: Scale | None) -> tuple[list[Spectrum], list[str]]:
    """The spectra, and the names of the objects that hold only a colour."""
    root, lines = _parse(text)
    if root.tag != f"{_CC}CxF":
        raise InputError("it is XML, but not CxF3; export it as CxF3, CGATS or QTX.")
    specifications = {e.get("Id"): _specification(e) for e in root.iter(f"{_CC}ColorSpecification")}
    spectra, left_out = [], []
    for item in root.iter(f"{_CC}Object"):
        name = item.get("Name", "").strip() or item.get("Id", "")
        tags = {tag.get("Name", ""): tag.get("Value", "") for tag in item.iter(f"{_CC}Tag")}
        elements = list(item.iter(f"{_CC}ReflectanceSpectrum"))
        if not elements and item.find(f"{_CC}ColorValues") is not None:
            left_out.append(name)
        for element in elements:
            line, cells = lines[element], (element.text or "").split()
            if (spec := specifications.get(element.get("ColorSpecification"))) is None:
                raise LineError(line, f"the ColorSpecification of '{name}' is not in the file.")
            start, step = map(numbers.number, (element.get("StartWL", spec.start), spec.step))
            if not (0 < start < 10_000 and 0 < step < 1000 and len(cells) > 1):
                raise LineError(line, f"'{name}' lacks its StartWL, its Increment or its values.")
            wavelengths = start + step * np.arange(len(cells))
            spectra.append(
                Spectrum(
                    name,
                    wavelengths,
                    listed_values(cells, wavelengths, scale or "fraction", name, line),
                    geometry=spec.geometry,
                    condition=tags.get("UVCondition") or spec.condition,
                    origin="estimated" if tags.get("Origin") == "estimated" else "measured",
                    instrument=spec.instrument,
                    batch_of=tags.get("BatchOf"),
                    position=_position(tags),
                    time=_time(item.findtext(f"{_CC}CreationDate", "")),
                )
            )
    return spectra, left_out


def _parse(text: str) -> tuple[Element, dict[Element, int]]:
    """The tree, and the line of each spectrum in it."""
    lines: dict[Element, int] = {}

    def element(tag: str, attributes: dict[str, str]) -> Element:
        made = Element(tag, attributes)
        if tag.endswith("ReflectanceSpectrum"):
            lines[made] = skipped + parser.parser.CurrentLineNumber
            check_count(len(lines))
        return made

    body = text.lstrip()
    skipped = text.count("\n", 0, len(text) - len(body))
    parser = DefusedXMLParser(target=TreeBuilder(element_factory=element))
    try:
        parser.feed(body)
        return parser.close(), lines
    except DefusedXmlException:
        raise InputError("it declares XML entities, which are never expanded.") from None
    except ParseError as error:
        problem = f"the XML is broken ({ErrorString(error.code)}); export it again."
        raise LineError(skipped + error.position[0], problem) from None


def _specification(element: Element) -> _Specification:
    def text(name: str) -> str:
        return element.findtext(f".//{_CC}{name}", "").strip()

    span = next((e.attrib for e in element.iter(f"{_CC}WavelengthRange")), {})
    angles = (numbers.number(text(f"{side}Angle")) for side in ("Illumination", "Measurement"))
    geometry = text("SphereGeometry") or text("UnknownGeometry") or "{:g}/{:g}".format(*angles)
    conditions = (text("DeviceIllumination"), element.get("Id", ""), text("DeviceFilter"))
    return _Specification(
        span.get("StartWL", ""),
        span.get("Increment", ""),
        geometry_in(geometry),
        next(filter(None, map(condition_in, conditions)), ""),
        text("Model"),
    )


def _position(tags: dict[str, str]) -> str:
    """i1Profiler counts rows and columns from 0, and letters the rows."""
    with suppress(KeyError, ValueError, IndexError):
        if tags.get("Page", "1") == "1" and min(int(tags["Row"]), int(tags["Column"])) >= 0:
            return f"{ascii_uppercase[int(tags['Row'])]}{int(tags['Column']) + 1}"
    return tags.get("Position", "")


def _time(text: str) -> datetime | None:
    try:
        time = datetime.fromisoformat(text.strip())
    except ValueError:
        return None
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def write(spectra: Sequence[Spectrum]) -> str:
    now = datetime.now(UTC)
    specifications: dict[str, str] = {}
    objects = []
    for number, spectrum in enumerate(spectra, 1):
        even = evenly_spaced(spectrum, usual_step=True)
        key = specifications.setdefault(_measurement(even), f"cs{len(specifications) + 1}")
        objects.append("".join(_object(even, f"o{number}", key, now)))
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        f'<CxF xmlns="{NAMESPACE}">',
        f"<FileInformation><Creator>{_OUR_TAGS}</Creator></FileInformation>",
        "<Resources>\n<ObjectCollection>",
        *objects,
        "</ObjectCollection>\n<ColorSpecificationCollection>",
        *(
            f'<ColorSpecification Id="{key}">{measurement}</ColorSpecification>'
            for measurement, key in specifications.items()
        ),
        "</ColorSpecificationCollection>\n</Resources>\n</CxF>\n",
    ]
    return "\n".join(lines)


def _escaped(text: str) -> str:
    return escape(printable(text))


def _object(spectrum: Spectrum, key: str, specification: str, now: datetime) -> Iterator[str]:
    kind = "Standard" if spectrum.batch_of is None else "Trial"
    yield f'<Object ObjectType="{kind}" Name="{_escaped(spectrum.name)}" Id="{key}">'
    yield f"<CreationDate>{(spectrum.time or now).isoformat(timespec='seconds')}</CreationDate>"
    yield f'<ColorValues><ReflectanceSpectrum StartWL="{spectrum.wavelengths[0]:g}" '
    yield f'ColorSpecification="{specification}">{numbers.written(spectrum.values, " ")}'
    yield f'</ReflectanceSpectrum></ColorValues><TagCollection Name="{_OUR_TAGS}">'
    tags = {
        "Origin": spectrum.origin,
        "BatchOf": spectrum.batch_of,
        "Position": spectrum.position,
        "UVCondition": "" if spectrum.condition in _ILLUMINATIONS else spectrum.condition,
    }
    yield from (f'<Tag Name="{n}" Value="{_escaped(v)}"/>' for n, v in tags.items() if v)
    yield "</TagCollection></Object>"


def _measurement(spectrum: Spectrum) -> str:
    first, second = spectrum.wavelengths[:2]
    parts = {
        "Model": spectrum.instrument,
        "DeviceIllumination": _ILLUMINATIONS.get(spectrum.condition),
    }
    device = "".join(f"<{tag}>{_escaped(text)}</{tag}>" for tag, text in parts.items() if text)
    return (
        "<MeasurementSpec><MeasurementType>Spectrum_Reflectance</MeasurementType>"
        f"<GeometryChoice>{_GEOMETRIES[spectrum.geometry]}</GeometryChoice>"
        f'<WavelengthRange StartWL="{first:g}" Increment="{second - first:g}"/>'
        f"{device and f'<Device>{device}</Device>'}</MeasurementSpec>"
    )
