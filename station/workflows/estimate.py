"""Estimating spectra from tables of responses, and judging them against a table of standards."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from station.errors import InputError
from station.estimation.batches import batches
from station.estimation.difference import difference
from station.estimation.disagreement import counts_gloss_differently
from station.estimation.estimator import SCENE_NOISE, Estimate, Estimator, fit
from station.estimation.lamps import under_lamps_of, under_shared_lamps
from station.estimation.teaching import Lesson, lesson
from station.quality.conformity import Conformity, conformity
from station.quality.tolerance import Tolerance
from station.spectra.formats import read_pairs, read_samples, read_set, source
from station.spectra.formats.layout import has_wavelengths
from station.spectra.formats.reading import read_table
from station.spectra.formats.responses import has_responses
from station.spectra.samples import Pairs, Samples
from station.spectra.types import WAVELENGTHS, Array, Geometry, Indices
from station.text import first_few

Columns = dict[str, list[Any]]
FLAGS = "unfamiliar", "fluorescent"
_BANDS = [f"{wavelength:g}" for wavelength in WAVELENGTHS]
_PER_ROW = 1000  # values, so that some 250 rows are worked on at once


@dataclass(frozen=True)
class Tables:
    """The files of one job, and how their spectra are to be read (see `read_set`)."""

    train: Path
    responses: Path
    libraries: Sequence[Path] = ()
    swatches: Path | None = None
    standards: Path | None = None
    reading: dict[str, Any] = field(default_factory=dict)

    @property
    def paths(self) -> list[Path]:
        given = self.train, self.responses, *self.libraries, self.swatches, self.standards
        return [path for path in given if path]

    @property
    def pairs_reading(self) -> dict[str, Any]:
        """A library's scale says nothing of a table's, which it could shrink a hundredfold unseen."""
        return self.reading | {"scale": None} if self.libraries or self.standards else self.reading

    def training_and_samples(self) -> tuple[Pairs, Samples]:
        """Under the lamps that both have."""
        pairs = read_pairs(self.train, **self.pairs_reading)
        return under_shared_lamps(pairs, read_samples(self.responses))


class TableResult(NamedTuple):
    lamps: tuple[str, ...]
    columns: Columns  # by heading, `name` first, with a value for each row of the responses
    lesson: Lesson | None = None


class StandardsTable(NamedTuple):
    """Standards as a camera saw them, as an instrument read them, or both."""

    names: tuple[str, ...]
    samples: Samples | None
    spectra: Array | None
    geometries: Sequence[Geometry]


def estimate_tables(
    tables: Tables,
    notify: Callable[[str], None],
    *,
    k: float | None = None,
    tolerance: Tolerance | None = None,
    same_recipe: bool = False,
) -> TableResult:
    """By the default method. `notify` is told of anything that makes the result less sure."""
    pairs, samples = tables.training_and_samples()
    sets = [
        read_set(path, mixed=True, notify=notify, **tables.reading) for path in tables.libraries
    ]
    library = np.array([each.on_grid() for known in sets for each in known])
    trained = wanted = _geometry(tables.train, tables.pairs_reading)
    swatches = None
    if tables.swatches:
        swatches = read_pairs(tables.swatches, **tables.pairs_reading)
        with source.naming(tables.swatches):
            swatches = under_lamps_of(pairs, swatches)
        wanted = _geometry(tables.swatches, tables.pairs_reading)
    if tables.standards:
        standards = _read_standards(tables, pairs, notify)
        named = _standard_of_each(tables, standards.names)

    estimator = fit_material(pairs, library, swatches, k, counts_gloss_differently(trained, wanted))
    learnt = None
    if swatches:
        learnt = lesson(estimator, swatches)
        if names := [swatches.names[row] for row in learnt.distrusted]:
            notify(
                "Swatches whose responses do not match their spectra were not learnt from: "
                f"{first_few(names)}."
            )
    elif gloss := estimator.gloss_missing_from(library):
        notify(
            f"The training spectra seem to count {gloss:.1%} of gloss that the library's do "
            "not, and so will the estimates: train on specular-excluded spectra to match it."
        )

    columns: Columns = {"name": list(samples.names)}
    for rows in batches(np.arange(len(samples)), _PER_ROW):
        for heading, values in estimate_columns(estimator.predict(samples.take(rows))).items():
            columns.setdefault(heading, []).extend(values)
    if tables.standards:
        estimators = {}
        for geometry in {standards.geometries[row] for row in named if row >= 0}:
            estimators[geometry] = estimator
            if standards.spectra is not None and counts_gloss_differently(wanted, geometry):
                estimators[geometry] = estimator.taught(None, other_geometry=True)
                notify(
                    f"Standards of {geometry} geometry may count gloss differently from the "
                    f"{'swatches' if swatches else 'training spectra'} ({wanted}), so few batches "
                    "can be decided: give swatches measured as the standards were, and say so."
                )
        found = _judge(estimators, samples, standards, named, tolerance or Tolerance(), same_recipe)
        columns |= _verdict_columns(found, columns["fluorescent"], standards.samples is None)
    return TableResult(pairs.lamps, columns, learnt)


def fit_material(
    chart: Pairs,
    library: Array | None,
    swatches: Pairs | None,
    k: float | None = None,
    other_geometry: bool = False,
) -> Estimator:
    """The swatches' spectra join the library, and the swatches then teach the material term."""
    known = [each for each in (library, swatches and swatches.reflectance) if each is not None]
    spectra = np.vstack([each.reshape(-1, len(_BANDS)) for each in known]) if known else None
    estimator = fit(chart, k=k, library=spectra, scene_noise=SCENE_NOISE)
    return estimator.taught(swatches, other_geometry=other_geometry)


def spectra_columns(reflectance: Array, prefix: str = "") -> Columns:
    values = reflectance.T.round(6).tolist()
    return {prefix + band: column for band, column in zip(_BANDS, values, strict=True)}


def estimate_columns(estimate: Estimate) -> Columns:
    bounds = "delta_e_90", "delta_e_90_other", "delta_e_90_chart"
    return (
        spectra_columns(estimate.reflectance)
        | {bound: getattr(estimate, bound).round(3).tolist() for bound in bounds[:2]}
        | {flag: getattr(estimate, flag).astype(int).tolist() for flag in FLAGS}
        | spectra_columns(estimate.sigma, "sigma_")
        | {bounds[2]: estimate.delta_e_90_chart.round(3).tolist()}
    )


def _geometry(path: Path, reading: dict[str, Any]) -> Geometry:
    stated = (each.geometry for each in read_set(path, **reading))
    return next((each for each in stated if each != Geometry.UNKNOWN), Geometry.UNKNOWN)


def _read_standards(tables: Tables, pairs: Pairs, notify: Callable[[str], None]) -> StandardsTable:
    path = tables.standards
    assert path
    with source.naming(path):
        table = read_table(path, has_responses)
    if table is None or not has_responses(table.header):
        spectra = read_set(path, mixed=True, notify=notify, **tables.reading)
        spectra = [each for each in spectra if each.batch_of in (None, each.name)] or spectra
        names, values = tuple(each.name for each in spectra), [each.on_grid() for each in spectra]
        return StandardsTable(names, None, np.array(values), [each.geometry for each in spectra])
    samples, reflectance, geometry = read_samples(path), None, Geometry.UNKNOWN
    if has_wavelengths(table.header):
        samples = both = read_pairs(path, **tables.pairs_reading)
        reflectance, geometry = both.reflectance, _geometry(path, tables.pairs_reading)
    with source.naming(path):
        samples = under_lamps_of(pairs, samples)
    return StandardsTable(samples.names, samples, reflectance, [geometry] * len(samples))


def _standard_of_each(tables: Tables, names: Sequence[str]) -> Indices:
    """For each row of the responses, its standard's row, or -1 where it names none."""
    with source.naming(tables.responses):
        table = read_table(tables.responses, has_responses)
        if table is None or len(columns := table.find("standard")) != 1:
            raise InputError("it needs one column headed standard, to name each row's standard.")
        typed, rows = table.texts(columns[0]), {"": -1}
        for name in filter(None, dict.fromkeys(typed)):
            exact = [row for row, each in enumerate(names) if each == name]
            found = exact or [
                n for n, each in enumerate(names) if each.casefold() == name.casefold()
            ]
            if not found:
                raise InputError(
                    f"standard '{name}' is not in {tables.standards}, which has {first_few(names)}."
                )
            if len(found) > 1:
                raise InputError(
                    f"standard '{name}' is in {tables.standards} {len(found)} times; keep one there."
                )
            rows[name] = found[0]
    return np.array([rows[name] for name in typed], dtype=np.intp)


def _judge(
    estimators: dict[Geometry, Estimator],
    samples: Samples,
    standards: StandardsTable,
    named: Indices,
    tolerance: Tolerance,
    same_recipe: bool,
) -> list[Conformity | None]:
    found: list[Conformity | None] = [None] * len(samples)
    for geometry, estimator in estimators.items():
        lights = [estimator.unknown_light(each) for each in (samples, standards.samples) if each]
        unknown = [light for light in lights if light is not None]
        alike = [
            n for n, row in enumerate(named) if row >= 0 and standards.geometries[row] == geometry
        ]
        for rows in batches(np.array(alike), _PER_ROW):
            seen = standards.samples and standards.samples.take(named[rows])
            apart = difference(
                estimator,
                estimator.evened(samples.take(rows)),
                standard_responses=estimator.evened(seen) if seen else None,
                standard_spectra=None
                if standards.spectra is None
                else standards.spectra[named[rows]],
                same_recipe=same_recipe,
                extra=np.sum(unknown, axis=0) if unknown else None,
            )
            for row, *each in zip(
                rows, apart.standard, apart.batch, apart.errors.total, strict=True
            ):
                found[row] = conformity(tolerance, *each)
    return found


def _verdict_columns(
    found: Sequence[Conformity | None], fluorescent: Sequence[int], by_instrument: bool
) -> Columns:
    """A brightener glows differently in an instrument's light, so no verdict is given across two."""
    columns: Columns = {"delta_e": [], "margin": [], "pass_probability": [], "verdict": []}
    for each, glows in zip(found, fluorescent, strict=True):
        cells: list[float | str] = [""] * len(columns)
        if each is not None:
            verdict = "withheld" if glows and by_instrument else each.outcome
            cells = [
                round(each.delta_e, 3),
                round(each.margin, 3),
                round(each.probability, 4),
                verdict,
            ]
        for column, cell in zip(columns.values(), cells, strict=True):
            column.append(cell)
    return columns
