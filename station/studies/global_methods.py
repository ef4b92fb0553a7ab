"""The five comparison methods that draw on every training sample."""

import warnings
from collections.abc import Iterator

import numpy as np

from station.estimation.distances import distances
from station.spectra.types import Array
from station.studies.regression import closeness, expansions, regress, regress_locally


def ols(known: Array, spectra: Array, query: Array) -> Iterator[Array]:
    """Polynomial regression by ordinary least squares (Connah and Hardeberg)."""
    for terms, asked in expansions(known, query):
        yield regress(terms, spectra, asked)


def rls(known: Array, spectra: Array, query: Array) -> Iterator[Array]:
    """Polynomial regression with a Tikhonov penalty (Heikkinen et al. 2007)."""
    for terms, asked in expansions(known, query):
        for ridge in np.logspace(-1, -7, 7):
            yield regress(terms, spectra, asked, ridge)


def pls(known: Array, spectra: Array, query: Array) -> Iterator[Array]:
    """Polynomial regression by partial least squares (Shen, Wan and Zhang)."""
    from sklearn.cross_decomposition import PLSRegression

    for terms, asked in expansions(known, query):
        most = min(terms.shape[1], 18)
        count = min(most, int(np.linalg.matrix_rank(terms, rtol=1e-6)))
        if not count:
            yield from [regress(terms, spectra, asked)] * most
            continue
        with warnings.catch_warnings(action="ignore"):  # it remarks on an exact fit
            model = PLSRegression(count, scale=False, tol=1e-3).fit(terms, spectra)
        # Components are nested, so one fit gives the estimate for every number of them.
        scores = model.transform(asked)
        for used in range(1, most + 1):
            yield spectra.mean(axis=0) + scores[:, :used] @ model.y_loadings_.T[:used]


def pca(known: Array, spectra: Array, query: Array) -> Iterator[Array]:
    """Polynomial regression onto principal components (Xiao et al.): six, for one lamp."""
    mean = spectra.mean(axis=0)
    basis = np.linalg.svd(spectra - mean, full_matrices=False).Vh[: 3 + known.shape[1]]
    for scores in ols(known, (spectra - mean) @ basis.T, query):
        yield mean + scores @ basis


def amiri(known: Array, spectra: Array, query: Array) -> Iterator[Array]:
    """Polynomial regression weighted by inverse distance in RGB (Amiri and Fairchild)."""
    near = closeness(distances(query, known))
    for terms, asked in expansions(known, query):
        for power in (1, 2, 3, 4):
            yield regress_locally(terms, spectra, asked, near**power)
