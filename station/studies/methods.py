"""Every way of estimating spectra, by name."""

from collections.abc import Callable
from functools import partial

from station.errors import InputError, Option
from station.estimation.checks import require_trainable
from station.estimation.estimator import fit
from station.estimation.validation import Predictor
from station.spectra.samples import Pairs
from station.studies.global_methods import amiri, ols, pca, pls, rls
from station.studies.local_methods import kernel, liang, o_ae, sr_lla, zhang
from station.studies.network import train_committee
from station.studies.tuning import Fitted, tune

Fit = Callable[[Pairs], Predictor]


def _fit_network(pairs: Pairs) -> Fitted:
    require_trainable(pairs, None, None)
    return Fitted(pairs.lamps, train_committee(pairs.responses, pairs.reflectance))


METHODS: dict[str, Fit] = {
    "ols": partial(tune, ols),
    "rls": partial(tune, rls),
    "pls": partial(tune, pls),
    "pca": partial(tune, pca),
    "amiri": partial(tune, amiri),
    "sr-lla": partial(tune, sr_lla),
    "kernel": partial(tune, kernel),
    "zhang": partial(tune, zhang),
    "o-ae": partial(tune, o_ae),
    "liang": partial(tune, liang),
    "network": _fit_network,
    "alwlr": partial(fit, method="alwlr"),
    "default": fit,
}
TAKES_K = ("alwlr", "default")


def method_name(typed: str) -> str:
    """The registry's name for a method as people type it: ALWLR, o-AE, SR_LLA."""
    name = typed.strip().lower().replace("_", "-")
    if name not in METHODS:
        raise InputError(f"There is no method '{typed}': choose from {', '.join(METHODS)}.")
    return name


def fit_function(typed: str, k: float | None = None) -> Fit:
    name = method_name(typed)
    if k is None:
        return METHODS[name]
    if name not in TAKES_K:
        raise InputError(
            f"Method {name} has no k: leave that out, or ", Option("method", "alwlr"), "."
        )
    return partial(METHODS[name], k=k)  # type: ignore[call-arg]
