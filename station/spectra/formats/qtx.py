"""Datacolor QTX: standards, each followed by its batches."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

import numpy as np

from station.spectra.formats import numbers
from station.spectra.formats.conditions import condition_in, geometry_in
from station.spectra.formats.grids import evenly_spaced
from station.spectra.formats.scale import Scale, listed_values
from station.spectra.formats.source import LineError, check_count
from station.spectra.spectrum import Spectrum
from station.spectra.types import Geometry
from station.text import printable

_SECTION = re.compile(r"^[ \t]*\[ *(STANDARD|BATCH)(?:_DATA)?[ \d]*\]\W*$", re.I | re.M)
_VIEWING = {
    Geometry.SCI: "SCI d/8",
    Geometry.SCE: "SCE d/8",
    Geometry.DIRECTIONAL: "45/0",
    "UV included": "UV Inc",
    "UV excluded": "UV Exc",
    "UV calibrated": "UV Cal",
}


@dataclass
class _Section:
    is_batch: bool
    line: int
    values: dict[str, str] = field(default_factory=dict)
    lines: dict[str, int] = field(default_factory=dict)

    def key(self, name: str) -> str:
        """Some programs give a standard's values the keys of a batch."""
        own = f"BAT_{name}" if self.is_batch else f"STD_{name}"
        return own if own in self.values else f"BAT_{name}"

    def text(self, name: str) -> str:
        return self.values.get(self.key(name), "").removesuffix(",").strip()

    def number(self, name: str) -> float:
        if not 0 < (value := numbers.number(self.text(name))) < 10_000:
            raise LineError(
                self.lines.get(self.key(name), self.line),
                f"{name} of '{self.text('NAME')}' is missing or is not a sound number; correct it.",
            )
        return value


def recognises(text: str) -> bool:
    return _SECTION.search(text, 0, 10_000) is not None


def read(text: str, scale: Scale | None) -> tuple[list[Spectrum], list[str]]:
    """The spectra, and the names of the entries that hold only a colour."""
    spectra, left_out = [], []
    standard = ""
    names: dict[str, str] = {}  # what a standard was called before its name was made unique
    for count, section in enumerate(_sections(text), 1):
        check_count(count)
        name = section.text("GIVEN_NAME") or section.text("NAME") or str(count)
        standard = section.values.get("STD_NAME", standard).removesuffix(",").strip()
        if not section.is_batch:
            names[standard] = name
        if section.text("R") or numbers.number(section.text("REFLPOINTS")) > 0:
            batch_of = names.get(standard, standard) if section.is_batch else None
            spectra.append(_spectrum(section, name, batch_of, scale or "percent"))
        else:
            left_out.append(name)
    return spectra, left_out


def _sections(text: str) -> Iterator[_Section]:
    section, key = None, ""
    for number, line in enumerate(text.split("\n"), 1):
        name, equals, value = line.partition("=")
        if not equals and line.lstrip().startswith("["):
            if section:
                yield section
            found, key = _SECTION.match(line), ""
            section = _Section(found[1].upper() == "BATCH", number) if found else None
        elif section and equals:
            key = name.strip().upper()
            if key in ("STD_R", "BAT_R") and key in section.values:
                raise LineError(number, f"{key} comes twice; a heading in brackets is missing.")
            section.values[key], section.lines[key] = value.strip(), number
        elif section and key in ("STD_R", "BAT_R") and line.strip():  # a long list may wrap
            section.values[key] = f"{section.values[key].rstrip(',')},{line.strip()}".lstrip(",")
    if section:
        yield section


def _spectrum(section: _Section, name: str, batch_of: str | None, scale: Scale) -> Spectrum:
    line = section.lines.get(section.key("R"), section.line)
    count, listing = section.number("REFLPOINTS"), section.text("R").rstrip(",; \t")
    cells = listing.split(";" if ";" in listing else ",") if listing else []
    if len(cells) != count or count < 2:
        raise LineError(
            line, f"'{name}' has {len(cells)} values, but REFLPOINTS says {count:g}; correct it."
        )
    viewing = section.text("VIEWING")
    if re.search(r"%T\b", viewing):
        raise LineError(line, f"'{name}' is a transmittance, not a reflectance; remove it.")
    wavelengths = section.number("REFLLOW") + section.number("REFLINTERVAL") * np.arange(count)
    geometry = geometry_in(viewing)
    if geometry is Geometry.UNKNOWN:
        geometry = geometry_in(section.text("MEASDLL_PARAMS"))
    seconds = numbers.number(section.text("DATETIME"))
    return Spectrum(
        name,
        wavelengths,
        listed_values(cells, wavelengths, scale, name, line),
        geometry=geometry,
        condition=section.text("UV_CONDITION") or condition_in(viewing),
        origin="estimated" if section.text("ORIGIN") == "estimated" else "measured",
        instrument=section.text("INST_TYPE"),
        batch_of=batch_of,
        position=section.text("POSITION"),
        time=datetime.fromtimestamp(seconds, UTC) if 0 < seconds < 1e10 else None,
    )


def write(spectra: Sequence[Spectrum]) -> str:
    now = datetime.now(UTC)
    taken = {spectrum.name for spectrum in spectra if spectrum.batch_of is None}
    seen: Counter[str] = Counter()
    lines = []
    for index, (name, standard, batches) in enumerate(_families(spectra)):
        unique = name
        if standard:
            # The format wants each standard's name once, so a repeat becomes "name (2)".
            seen[name] += 1
            while seen[name] > 1 and (unique := f"{name} ({seen[name]})") in taken:
                seen[name] += 1
            lines += [f"[STANDARD_DATA {index}]", *_entry("STD", standard, unique, now)]
        for number, batch in enumerate(batches):
            lines += [f"[BATCH_DATA {number}]", _line("STD_NAME", unique)]
            lines += _entry("BAT", batch, batch.name, now)
    return "\r\n".join([*lines, ""])


def _families(spectra: Sequence[Spectrum]) -> list[tuple[str, Spectrum | None, list[Spectrum]]]:
    """Each standard with its batches, and then the batches whose standard is not here."""
    families: list[tuple[str, Spectrum | None, list[Spectrum]]] = []
    latest: dict[str, list[Spectrum]] = {}
    waiting: defaultdict[str, list[Spectrum]] = defaultdict(list)
    for spectrum in spectra:
        if spectrum.batch_of is None:
            latest[spectrum.name] = waiting.pop(spectrum.name, [])
            families.append((spectrum.name, spectrum, latest[spectrum.name]))
        else:
            (latest if spectrum.batch_of in latest else waiting)[spectrum.batch_of].append(spectrum)
    return [*families, *((name, None, batches) for name, batches in waiting.items())]


def _line(key: str, text: str) -> str:
    # One comma may close any value, so a text that ends in one takes another.
    return f"{key}={printable(text)}{',' * text.endswith(',')}"


def _entry(prefix: str, spectrum: Spectrum, name: str, now: datetime) -> list[str]:
    even = evenly_spaced(spectrum, usual_step=True)
    iso = spectrum.condition if re.fullmatch(r"M\d", spectrum.condition) else ""
    viewing = ["%R", _VIEWING.get(spectrum.geometry), _VIEWING.get(spectrum.condition, iso)]
    texts = {
        "VIEWING": " ".join(filter(None, viewing)),
        "INST_TYPE": spectrum.instrument,
        "ORIGIN": spectrum.origin,
        "UV_CONDITION": "" if iso or spectrum.condition in _VIEWING else spectrum.condition,
        "POSITION": spectrum.position,
        "GIVEN_NAME": "" if name == spectrum.name else spectrum.name,
    }
    return [
        _line(f"{prefix}_NAME", name),
        f"{prefix}_DATETIME={(spectrum.time or now).timestamp():.0f},",
        f"{prefix}_REFLPOINTS={len(even.values)},",
        f"{prefix}_REFLINTERVAL={even.wavelengths[1] - even.wavelengths[0]:g},",
        f"{prefix}_REFLLOW={even.wavelengths[0]:g},",
        *(_line(f"{prefix}_{key}", text) for key, text in texts.items() if text),
        f"{prefix}_R={numbers.written(100 * even.values, ',', 6)},",
    ]
