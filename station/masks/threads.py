"""Lace, mesh and yarn: the colour of the threads, clear of the floor seen between them."""

from dataclasses import dataclass
from functools import cache
from statistics import NormalDist

import cv2
import numpy as np

from station.imaging.raw import Pixels
from station.masks.appearance import appearance, blurred, difference, length
from station.masks.averages import Average, average, sample
from station.masks.doubts import MaskDoubt
from station.masks.openwork import Openwork, floor_share
from station.masks.shapes import grown, trimmed
from station.spectra.types import Mask

MOST_FOREIGN = 0.3  # of the threads: with more of another colour, it is a pattern and no label
MOST_UNMIXED = 1.2  # ΔE: a larger correction leans too hard on the shape of the lens's blur

# In cells, a first guess at the blur of red, green and blue. Green is the mean of two sites.
_BLURS = 0.48, 0.59, 0.48
_CLEAR = 0.002  # the floor's share of a cell that counts as pure
_STEPS = (0, 1), (1, 0), (1, 1), (1, -1)


@dataclass(frozen=True, eq=False)
class Threads:
    mask: Mask
    average: Average
    cover: float
    doubts: tuple[MaskDoubt, ...]


def measure_threads(cells: Pixels, inside: Mask, openwork: Openwork) -> Threads | None:
    """None if no thread is wide enough to measure.

    A cell is chosen by how much floor its neighbours show, never by its own value, so noise and
    the thread's own texture do not bias the mean. What floor still leaks into the chosen cells
    follows their neighbours' shares, and is fitted and taken out in each channel by itself, since
    red, green and blue are sampled at different places in a cell.
    """
    thread, hole = openwork.thread, openwork.hole
    shares = floor_share(cells, thread, hole)
    body = inside & (shares < 0.5)
    if body.sum() < 50:
        return None
    cover = float(body.sum() / inside.sum())
    foreign = _foreign(cells, body, openwork, shares)
    patterned = foreign[body].mean() > MOST_FOREIGN
    body &= ~foreign
    if body.sum() < 50:
        return None
    shared = _leak(floor_share(cells, thread, openwork.floor), max(_BLURS))
    mask = _clearest(shared, body, 0.15)
    spread = 1.5 * np.median(np.abs(sample(cells, mask) - thread), axis=0)
    noise = np.minimum(spread, 0.08 * np.abs(thread) + 0.002)
    results = []
    for channel, plane in enumerate(cv2.split(cells)):
        contrast = float(openwork.floor[channel] - thread[channel])
        telling = np.sign(contrast) * (hole[channel] - thread[channel]) > 6 * noise[channel]
        blur = _BLURS[channel % 3]
        leak = _leak((plane - thread[channel]) / contrast, blur) if telling else shared
        results.append(_unmixed(np.asarray(plane, np.float32), leak, body, contrast))
    responses, errors, mixed = np.array(results).T
    doubts = [MaskDoubt.HOLES_OR_YARN] * (not openwork.beyond_doubt)
    doubts += [MaskDoubt.THIN_THREADS] * bool(difference(responses, mixed) > MOST_UNMIXED)
    doubts += [MaskDoubt.PATTERNED] * bool(patterned)
    return Threads(mask, Average(responses, errors), cover, tuple(doubts))


def _unmixed(
    plane: Pixels, leak: Pixels, body: Mask, contrast: float
) -> tuple[float, float, float]:
    """One channel of the threads, its standard error, and what it was before unmixing."""
    # The true blur is not known, so how strongly the leak shows is fitted near the edges.
    near = _clearest(leak, body, 0.4, 0.02)
    leaks, values = leak[near] - leak[near].mean(), plane[near]
    # Where all cells are equally near an edge the fit has nothing to go on, and the guess holds.
    prior = 0.002**2
    strength = (np.mean(leaks * values) + prior * contrast) / (np.mean(leaks * leaks) + prior)
    chosen = _clearest(leak, body, 0.15)
    mixed = float(plane[chosen].mean())
    pure = average((plane - np.float32(strength) * leak)[..., None], chosen)
    return pure.responses[0], np.hypot(pure.error[0], 0.3 * (mixed - pure.responses[0])), mixed


def _leak(shares: Pixels, blur: float) -> Pixels:
    """The floor's share of each cell, as its neighbours' shares imply across a blurred edge."""
    levels = np.pad((shares.clip(0, 0.95) * 255).astype(np.uint8), 1, mode="edge")
    rows, columns = shares.shape
    leak = np.zeros_like(shares)
    for down, across in _STEPS:
        beyond = cv2.LUT(levels, _one_step_in(float(np.hypot(down, across)), blur))
        first, second = (
            beyond[1 + way * down :, 1 + way * across :][:rows, :columns] for way in (1, -1)
        )
        np.maximum(leak, first + second, out=leak)
    return leak


@cache
def _one_step_in(step: float, blur: float) -> Pixels:
    """For each of 256 shares on a blurred edge, the share that is left `step` cells further in."""
    bell = NormalDist(0, blur)
    shares = (np.arange(256) + 0.5) / 256
    return np.array([bell.cdf(bell.inv_cdf(share) - step) for share in shares], np.float32)


def _clearest(leak: Pixels, body: Mask, least: float, clear: float = _CLEAR) -> Mask:
    """The cells that count as pure, or else the purest `least` of the body."""
    return body & (leak <= max(clear, float(np.quantile(sample(leak, body), least))))


def _foreign(cells: Pixels, body: Mask, openwork: Openwork, shares: Pixels) -> Mask:
    """Labels, pins and glints: what is no mixture of thread and floor."""
    mixture = openwork.thread + shares.clip(0, 1.2)[..., None] * (openwork.hole - openwork.thread)
    misfit = length(appearance(blurred(cells, 1.5)) - appearance(blurred(mixture, 1.5)))
    return grown(trimmed(misfit > 3 + 4 * np.median(sample(misfit, body)), 2), 4)
