"""Telling lace, mesh and yarn from a solid cloth with a strong texture."""

from dataclasses import dataclass

import numpy as np

from station.imaging.raw import Pixels
from station.masks.appearance import difference, length
from station.masks.averages import sample
from station.masks.shapes import scatter, trimmed
from station.spectra.types import Array, Mask

HOLE_SHARES = 0.08, 0.85  # of the area: beyond these, it is flecks or a label on a solid cloth
LEAST_SCATTER = 0.55  # of the area, for holes and for threads: a label or a tear is in one place
HOLE_MATCH = 1.2  # ΔE between the holes and the floor, as shaded and blurred by the threads
DEEPEST_HOLE = 0.5  # of the floor's light, in the threads' shadow
BLUR_IN_WIDE, BLUR_IN_NARROW = 0.05, 0.4  # the threads' share of the light in a hole's middle
BARE_HOLE = 0.15  # of the way from floor to thread: nearer than this, a hole is plainly one
CLEAR_HOLES = 6.0  # ΔE from the threads: a weave's own shading seldom reaches it
WEAVE_SHADING = 2.5  # the most, as a ratio, between the ridges and the furrows of one colour
_CELLS = 1500


@dataclass(frozen=True, eq=False)
class Openwork:
    """First estimates of a cloth that seems to have holes in it."""

    thread: Pixels
    hole: Pixels
    floor: Pixels
    likely: bool = True  # or else it is more likely solid
    beyond_doubt: bool = True


def floor_share(cells: Pixels, thread: Pixels, hole: Pixels) -> Pixels:
    """Where each cell lies, from 0 at the thread's colour to 1 at the hole's."""
    axis = (hole - thread) / max(float((hole - thread) @ (hole - thread)), 1e-12)
    return np.asarray(cells @ axis - thread @ axis, np.float32)


def find_openwork(cells: Pixels, inside: Mask, floor: Array, certain: bool) -> Openwork | None:
    """None if the cloth is solid. If it is `certain` to have holes, no evidence is asked for."""
    ground, values = floor.astype(np.float32), sample(cells, inside, _CELLS)
    # Most cloths come nowhere near the floor's colour, which is quick to see.
    apart = length(values - ground)
    if not certain and np.mean(apart < 0.75 * apart.mean()) < HOLE_SHARES[0] / 2:
        return None
    thread, hole = _extremes(values, ground)
    if certain:
        return Openwork(thread, hole, ground)
    if np.linalg.norm(thread - hole) < 0.4 * np.linalg.norm(thread - ground):
        return None
    # Red and blue are sampled at different places, so a narrow hole shows in each at other cells.
    low, high = np.quantile(values, [0.04, 0.96], axis=0)
    deepest = np.where(ground < thread, low, high)
    if not _is_floor([hole, deepest], thread, ground, BLUR_IN_NARROW, 3 * HOLE_MATCH):
        return None
    shares = floor_share(cells, thread, hole)
    holes = inside & (shares > 0.5)
    if not HOLE_SHARES[0] < holes.sum() / inside.sum() < HOLE_SHARES[1]:
        return None
    if min(scatter(holes, inside), scatter(inside & ~holes, inside)) < LEAST_SCATTER:
        return None

    # A wide hole shows the floor unmixed, and only a narrow one may be partly thread.
    middles, hole_share = trimmed(holes, 2), holes.sum() / inside.sum()
    roomy = middles.sum() > 0.1 * holes.sum()
    wide = roomy or hole_share > 0.45
    if roomy:
        hole = np.median(sample(cells, middles), axis=0)
    elif wide:
        hole = np.median(values[floor_share(values, thread, hole) > 0.8], axis=0)
    contrast = float(difference(thread, hole))
    blur = float(np.interp(1 if roomy else hole_share, [0.4, 0.65], [BLUR_IN_NARROW, BLUR_IN_WIDE]))
    if not _is_floor(
        [hole] if wide else [hole, deepest], thread, ground, blur, min(HOLE_MATCH, 0.2 * contrast)
    ):
        return None

    # A heather's values make one heap. Holes and threads make two, or a heap and a long shelf.
    places = floor_share(values, thread, hole)
    on_threads, *valley, in_holes = (
        np.mean(np.abs(places - at) < 0.1) for at in (0, 0.3, 0.5, 0.7, 1)
    )
    dip = min(valley) / max(min(on_threads, in_holes), 1e-3)
    shelf = not wide and contrast > CLEAR_HOLES and on_threads > 1.5 * max(valley)
    if dip > 0.7 and not shelf:
        return None
    bare = length(hole - ground) < BARE_HOLE * length(thread - ground)
    # The white weft of a denim on a white floor looks just like holes that have no middle.
    open_holes = wide or trimmed(holes, 1).sum() > 0.005 * holes.sum()
    if bare and open_holes and contrast > CLEAR_HOLES and dip < 1.2:
        return Openwork(thread, hole, ground)
    two_heaps = dip < 0.45
    strong = np.abs(np.log((thread.clip(0) + 0.01) / (hole.clip(0) + 0.01))).max()
    likely = strong > np.log(WEAVE_SHADING) or (bare and two_heaps)
    if likely or two_heaps or shelf:
        return Openwork(thread, hole, ground, bool(likely), False)
    return None


def _extremes(values: Pixels, ground: Pixels) -> tuple[Pixels, Pixels]:
    """The colours furthest from the floor and nearest to it.

    They are taken in each of five bands of the piece, so that a label cannot pass for either.
    """
    bands = values[: len(values) // 5 * 5].reshape(5, -1, values.shape[1])
    axis = np.median(bands.mean(axis=1), axis=0) - ground
    along = values @ axis
    low, top = np.median(np.quantile(bands @ axis, [0.05, 0.9], axis=1), axis=1)
    near_top = np.abs(along - top) <= max(0.25 * (top - low), np.abs(along - top).min())
    near_low = along <= max(low, along.min())
    return np.median(values[near_top], axis=0), np.median(values[near_low], axis=0)


def _is_floor(
    holes: list[Pixels], thread: Pixels, ground: Pixels, blur: float, within: float
) -> bool:
    """Whether some shade on the floor, and some blur from the threads, give one of these."""
    shaded = np.linspace(DEEPEST_HOLE, 1.03, 24)[:, None, None] * ground
    blurriest = shaded + blur * (thread - shaded)
    nearest = np.clip(holes, np.minimum(shaded, blurriest), np.maximum(shaded, blurriest))
    return bool(difference(nearest, holes).min() <= within)
