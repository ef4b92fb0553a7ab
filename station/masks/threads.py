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
from station.masks.shapes import grown, scatter
from station.spectra.types import Array, Mask

LEAST_HOLES = 0.08  # of the area: fewer are flecks in a solid cloth
LEAST_SCATTER = 0.55  # of the area in which holes occur: a label or a tear is in one place
LEAST_GAP = 5.0  # times the threads' own spread, to the holes: a heather has no such gap
HOLE_MATCH = 2.0  # ΔE between the holes and the floor, as shaded and blurred by the threads
DEEPEST_HOLE = 0.5  # of the floor's light, in the threads' shadow
BARE_HOLE = 0.15  # of the way from floor to thread: nearer than this, a hole is plainly one
MOST_BLURRED = 0.35  # the threads' share of the light in the middle of a hole
MOST_UNMIXED = 1.5  # ΔE: a larger correction leans too hard on the shape of the lens's blur

CLEAR_HOLES = 8.0  # ΔE from the threads: a weave's own shading does not reach it

# In cells, a first guess at the blur of red, green and blue. Green is the mean of two sites.
_BLURS = 0.5, 0.58, 0.5
_CLEAR = 0.002  # the floor's share of a cell that counts as pure
_STEPS = (0, 1), (1, 0), (1, 1), (1, -1)


@dataclass(frozen=True, eq=False)
class Openwork:
    """First estimates of a cloth with holes in it."""

    thread: Pixels
    hole: Pixels
    floor: Pixels
    beyond_doubt: bool  # the holes show the bare floor, and are far from the threads' colour


@dataclass(frozen=True, eq=False)
class Threads:
    mask: Mask
    average: Average
    cover: float
    doubts: tuple[MaskDoubt, ...]


def find_openwork(cells: Pixels, inside: Mask, floor: Array, certain: bool) -> Openwork | None:
    """None if the cloth is solid. If it is `certain` to have holes, none are looked for."""
    values, ground = sample(cells, inside), floor.astype(np.float32)
    axis = values.mean(axis=0) - ground
    along = (values - ground) @ axis / max(float(axis @ axis), 1e-12)
    low, top = np.quantile(along, [0.05, 0.9])
    threads = along >= top - 0.25 * (top - low)
    thread, hole = np.median(values[threads], axis=0), values[along <= low].mean(axis=0)
    if certain:
        return Openwork(thread, hole, ground, True)
    middle, upper = np.quantile(along[threads], [0.5, 0.84])
    if middle - low < max(LEAST_GAP * (upper - middle), 0.4 * middle):
        return None
    height = (along - low) / (middle - low)  # 0 in the holes, 1 on the threads
    if np.mean(height < 0.5) < LEAST_HOLES:
        return None
    # The lowest values are low by noise as well, so a wider choice of them is tried too.
    holes = np.array([hole, np.median(values[height < 0.25], axis=0)])
    # Red and blue are sampled at different places, so each channel has its own share of thread.
    shaded = np.linspace(DEEPEST_HOLE, 1.05, 23)[:, None, None] * ground
    blurriest = shaded + MOST_BLURRED * (thread - shaded)
    nearest = np.clip(holes, np.minimum(shaded, blurriest), np.maximum(shaded, blurriest))
    contrast = float(difference(thread, hole))
    if difference(nearest, holes).min() > min(HOLE_MATCH, 0.2 * contrast):
        return None
    bare = length(holes - ground).min() < BARE_HOLE * np.linalg.norm(thread - ground)
    clear = bool(bare and contrast > CLEAR_HOLES)
    # A heather's values make one heap. Holes and threads make two, or a heap and a long shelf.
    at_holes, between, at_threads = (np.mean(np.abs(height - at) < 0.2) for at in (0.1, 0.5, 1))
    two_heaps = between < min(2 * at_holes, 0.8 * at_threads)
    if not (two_heaps or (clear and between < 1.5 * max(at_holes, at_threads))):
        return None
    if scatter(inside & (_floor_share(cells, thread, hole) > 0.5), inside) < LEAST_SCATTER:
        return None
    return Openwork(thread, hole, ground, clear)


def measure_threads(cells: Pixels, inside: Mask, openwork: Openwork) -> Threads | None:
    """None if no thread is wide enough to measure.

    A cell is chosen by how much floor its neighbours show, never by its own value, so noise and
    the thread's own texture do not bias the mean. What floor still leaks into the chosen cells
    follows their neighbours' shares, and is fitted and taken out in each channel by itself, since
    red, green and blue are sampled at different places in a cell.
    """
    thread, hole = openwork.thread, openwork.hole
    shares = _floor_share(cells, thread, hole)
    body = inside & (shares < 0.5)
    if body.sum() < 50:
        return None
    cover = float(body.sum() / inside.sum())
    body &= ~_foreign(cells, body, openwork, shares)
    if body.sum() < 50:
        return None
    shared = _leak(_floor_share(cells, thread, openwork.floor), max(_BLURS))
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
    return Threads(mask, Average(responses, errors), cover, tuple(doubts))


def _unmixed(plane: Pixels, leak: Pixels, body: Mask, contrast: float) -> tuple[float, float, float]:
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


def _floor_share(cells: Pixels, thread: Pixels, hole: Pixels) -> Pixels:
    axis = (hole - thread) / max(float((hole - thread) @ (hole - thread)), 1e-12)
    return np.asarray(cells @ axis - thread @ axis, np.float32)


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
    return body & (leak <= max(clear, np.quantile(sample(leak, body), least)))


def _foreign(cells: Pixels, body: Mask, openwork: Openwork, shares: Pixels) -> Mask:
    """Labels, pins and glints: what is no mixture of thread and floor."""
    mixture = openwork.thread + shares.clip(0, 1.2)[..., None] * (openwork.hole - openwork.thread)
    misfit = length(appearance(blurred(cells, 1.5)) - appearance(blurred(mixture, 1.5)))
    return grown(misfit > 3 + 4 * np.median(sample(misfit, body)), 2)
