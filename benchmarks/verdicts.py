"""How often a verdict on a camera's batch is wrong, on real cloth spectra and a simulated camera.

Batches lie 0.3 to 2 CMC(2:1) from their standards, around a limit of 1: the hardest to judge.
"""

from collections import Counter
from pathlib import Path

import numpy as np

from hardware_mocks.cabinet import Cabinet
from station.estimation.estimator import fit
from station.measuring.judging import judge
from station.quality.tolerance import Tolerance
from station.records.reading import Reading
from station.records.standards import Standard
from station.spectra.colorimetry import weights
from station.spectra.formats import read_set
from station.spectra.samples import Pairs, Samples
from station.spectra.types import WAVELENGTHS

SPECTRA = Path(__file__).parents[2] / "shared" / "data" / "spectra"
TOLERANCE = Tolerance()
REPEATABILITY = 0.2


def load(name):
    return np.array([s.on_grid() for s in read_set(SPECTRA / f"{name}.csv")]).clip(0.005, 0.95)


def distance(standards, batches):
    return TOLERANCE.delta_e(TOLERANCE.lab(standards), TOLERANCE.lab(batches))


def same_dyes(standards, random):
    """A change of strength and balance, made in Kubelka-Munk absorption."""
    absorption = (1 - standards) ** 2 / (2 * standards)
    strength, balance = random.normal(0, [[[1]], [[0.7]]], (2, len(standards), 1))
    drift = strength + balance * np.log(random.permutation(absorption) / absorption)
    wanted, size = random.uniform(0.3, 2, len(standards)), np.full(len(standards), 0.02)
    for _ in range(4):
        changed = absorption * np.exp(size[:, None] * drift)
        batches = 1 + changed - np.sqrt(changed**2 + 2 * changed)
        size *= wanted / distance(standards, batches)
    return batches


def other_dyes(standards, random):
    """The nearest other cloth, tilted smoothly to the colour of a batch with the same dyes."""
    apart = distance(standards[:, None], standards)
    nearest = standards[np.where(apart > 0, apart, np.inf).argmin(axis=1)]
    tilts, to_xyz = np.vander(np.linspace(-1, 1, len(WAVELENGTHS)), 3).T, weights("D65", 10)
    missing = (same_dyes(standards, random) - nearest) @ to_xyz
    amounts = np.linalg.solve(((nearest[:, None] * tilts) @ to_xyz).mT, missing[..., None])
    return nearest * (1 + amounts[..., 0] @ tilts)


def calibrated(cabinet, lamps, profile, random):
    """A function from true spectra to readings, by a profile made on the SG."""

    def photographed(spectra):
        ideal = np.hstack([cabinet.responses(spectra, WAVELENGTHS, lamp) for lamp in lamps])
        noise = random.normal(0, 0.003, (len(ideal), 1)) + random.normal(0, 0.001, ideal.shape)
        names = tuple(map(str, range(len(ideal))))
        return {"names": names, "lamps": lamps, "responses": ideal * (1 + noise)}

    chart = load("sg_sce")
    estimator = fit(Pairs(**photographed(chart), reflectance=chart))

    def read(spectra):
        estimate = estimator.predict(Samples(**photographed(spectra)))
        method = {"repeatability": REPEATABILITY, "lamps": lamps, "profile": profile}
        found = zip(estimate.reflectance, estimate.delta_e_90_other, strict=True)
        return [Reading(reflectance=values, delta_e_90=bound, **method) for values, bound in found]

    return read


def measured(spectra):
    """Readings by a faultless instrument."""
    return [Reading(reflectance=values, source="instrument") for values in spectra]


def shares(standards, batches, read_standards, read_batches):
    """Right, marginal, false pass and false fail."""
    truths = np.where(distance(standards, batches) <= TOLERANCE.limit, "pass", "fail")
    targets = [Standard(name="cloth", camera=reading) for reading in read_standards(standards)]
    verdicts = map(judge, targets, read_batches(batches))
    counts = Counter(
        "right" if verdict.outcome == truth else verdict.outcome
        for verdict, truth in zip(verdicts, truths, strict=True)
    )
    return [counts[name] / len(batches) for name in ("right", "marginal", "pass", "fail")]


def main():
    cabinet, random = Cabinet(), np.random.default_rng(1)
    standards = np.repeat(np.vstack([load("cotton"), load("polyester")]), 2, axis=0)
    print(f"{len(standards)} pairs in each row")
    print("Lamps  Standard    Batch       Profile  Right  Marginal  False pass  False fail")
    for lamps in [("D65", "A", "TL84"), ("D65",)]:
        profiles = {name: calibrated(cabinet, lamps, name, random) for name in ("same", "renewed")}
        sources = {"camera": profiles["same"], "instrument": measured}
        for source, dyed, profile in [
            ("camera", same_dyes, "same"),
            ("camera", same_dyes, "renewed"),
            ("camera", other_dyes, "same"),
            ("instrument", same_dyes, "same"),
        ]:
            found = shares(standards, dyed(standards, random), sources[source], profiles[profile])
            row = "{:<7}{:12}{:12}{:8}{:6.1%}{:10.1%}{:12.1%}{:12.1%}"
            print(row.format(len(lamps), source, dyed.__name__, profile, *found))


if __name__ == "__main__":
    main()
