"""`station estimate`: fit on one table, and estimate the spectra of another."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from station.cli.options import Condition, Extend, Scale
from station.cli.output import AsJson, print_json, say, warn
from station.errors import InputError
from station.files import require_target, write_whole
from station.text import first_few

if TYPE_CHECKING:
    from station.estimation.validation import Predicted

app = typer.Typer()
_FLAGS = {
    "unfamiliar": "unlike anything trained on, and may be wrong",
    "fluorescent": "with signs of optical brightener, which no one reflectance describes",
}


@app.command()
def estimate(
    train: Annotated[
        Path, typer.Option(metavar="PAIRS", help="A table of responses and measured spectra.")
    ],
    source: Annotated[
        Path, typer.Option("--input", metavar="RESPONSES", help="A table of responses.")
    ],
    out: Annotated[Path, typer.Option(metavar="CSV", help="The spectra table to write.")],
    method: Annotated[
        str, typer.Option(metavar="NAME", help="default, alwlr, or a comparison method.")
    ] = "default",
    k: Annotated[
        float | None, typer.Option("--k", help="ALWLR's k. Without it, validation chooses.")
    ] = None,
    library: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Spectra of the samples' material, in any format."),
    ] = None,
    scale: Scale = None,
    condition: Condition = None,
    extend: Extend = False,
    as_json: AsJson = False,
) -> None:
    """Estimate spectra from camera responses, each with its uncertainty and flags."""
    import numpy as np

    from station.estimation.estimator import SCENE_NOISE, Estimate, fit
    from station.estimation.lamps import under_shared_lamps
    from station.spectra.formats import csv_text, read_pairs, read_samples, read_set

    libraries = library or []
    require_target(out, (".csv", ""), train, source, *libraries)
    options: dict[str, Any] = {"scale": scale, "condition": condition, "extend": extend}
    # A library's scale says nothing of the table's, which it could shrink a hundredfold unseen.
    pairs = read_pairs(train, **(options | {"scale": None} if libraries else options))
    pairs, samples = under_shared_lamps(pairs, read_samples(source))

    result: Predicted
    if (method := method.strip().lower()) == "default":
        sets = [read_set(path, mixed=True, notify=warn, **options) for path in libraries]
        spectra = np.array([each.on_grid() for known in sets for each in known])
        estimator = fit(pairs, k=k, library=spectra, scene_noise=SCENE_NOISE)
        result = estimator.predict(samples)
        if gloss := estimator.gloss_missing_from(spectra):
            warn(
                f"The training spectra seem to count {gloss:.1%} of gloss that the library's do "
                "not, and so will the estimates: train on specular-excluded spectra to match it."
            )
    else:
        from station.studies.methods import fit_function

        fit_other = fit_function(method, k)
        if libraries:
            raise InputError(f"Method {method} takes no library: leave out --method to use one.")
        result = fit_other(pairs).predict(samples)

    columns = _columns(result)
    rows = zip(samples.names, *columns.values(), strict=True)
    write_whole(out, csv_text([["name", *columns], *rows]))

    flagged = {
        flag: [samples.names[row] for row in np.flatnonzero(getattr(result, flag))]
        for flag in (_FLAGS if isinstance(result, Estimate) else ())
    }
    if as_json:
        summary = {"file": out, "samples": len(samples), "method": method, "lamps": pairs.lamps}
        print_json(summary | flagged)
        return
    noun = "spectrum" if len(samples) == 1 else "spectra"
    say(f"Wrote {len(samples)} {noun} to {out}, from responses under {', '.join(pairs.lamps)}.")
    for flag, names in flagged.items():
        if names:
            warn(f"{len(names)} {_FLAGS[flag]}: {first_few(names)}")


def _columns(result: "Predicted") -> dict[str, list[float]]:
    from station.estimation.estimator import Estimate
    from station.spectra.types import WAVELENGTHS

    bands = [f"{wavelength:g}" for wavelength in WAVELENGTHS]
    columns = dict(zip(bands, result.reflectance.T.round(6).tolist(), strict=True))
    if isinstance(result, Estimate):
        for bound in "delta_e_90", "delta_e_90_other":
            columns[bound] = getattr(result, bound).round(3).tolist()
        for flag in _FLAGS:
            columns[flag] = getattr(result, flag).astype(int).tolist()
        for band, sigma in zip(bands, result.sigma.T.round(6).tolist(), strict=True):
            columns[f"sigma_{band}"] = sigma
    return columns
