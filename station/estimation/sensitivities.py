"""The camera's responses as a function of reflectance."""

from dataclasses import dataclass

import numpy as np

from station.spectra.samples import Pairs
from station.spectra.types import Array


@dataclass(frozen=True, eq=False)
class Sensitivities:
    matrix: Array  # (31, channels): lamp × camera
    flare: Array  # (channels,)

    def responses(self, reflectance: Array) -> Array:
        return reflectance @ self.matrix + self.flare


def fit_sensitivities(pairs: Pairs) -> Sensitivities:
    design = np.column_stack([pairs.reflectance, np.ones(len(pairs))])
    rough = np.diff(np.eye(32)[:31], 2, axis=0)
    normal = design.T @ design + 0.01 * rough.T @ rough + 1e-6 * np.eye(32)
    solved = np.linalg.solve(normal, design.T @ pairs.responses)
    return Sensitivities(solved[:31], solved[31])
