"""Telling lace, mesh and yarn from a solid cloth with a strong texture."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from station.imaging.raw import Pixels
from station.masks.appearance import difference, length, level
from station.masks.averages import sample
from station.masks.shapes import as_bytes, scatter, trimmed
from station.spectra.types import Array, Mask

HOLE_SHARES = 0.08, 0.85  # of the area: beyond these, it is flecks or a label on a solid cloth
LEAST_SCATTER = 0.55  # of the area, for holes and for threads: a label or a tear is in one place
HOLE_MATCH = 2.4  # ΔE between the holes and the floor, as shaded and blurred by the threads
DEEPEST_HOLE = 0.5  # of the floor's light, in the threads' shadow
BLUR_IN_WIDE, BLUR_IN_NARROW = 0.05, 0.4  # the threads' share of the light in a hole's middle
BARE_HOLE = 0.15  # of the way from floor to thread: nearer than this, a hole is plainly one
CLEAR_HOLES = 6.0  # ΔE from the threads: a weave's own shading seldom reaches it
WEAVE_SHADING = 2.5  # the most, as a ratio, between the ridges and the furrows of one colour
LEAST_TINT = 0.03  # of a response: threads nearer the floor's colour differ in level alone
ALIKE_HOLES = 2.5  # in area, from the small ones to the large
LEAST_JOINED = 0.6  # of the threads, that run across half of the piece or more
SHADING = 0.1  # of the level, on threads and in holes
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
    """Where each cell lies, from 0 at the thread's colour to 1 at the hole's.

    Twist shades a thread, and the thread shades the floor, so level counts for less than colour.
    """
    step = hole - thread
    shading = SHADING**2 * (np.outer(thread, thread) + np.outer(hole, hole))
    noise = np.diag((0.01 * np.abs(thread + hole) + 0.1 * np.abs(step)) ** 2 + 1e-8)
    axis = np.linalg.solve(shading + noise, step)
    axis = (axis / max(float(axis @ step), 1e-12)).astype(np.float32)
    return np.asarray(cells @ axis - thread @ axis, np.float32)


def find_openwork(cells: Pixels, inside: Mask, floor: Array, certain: bool) -> Openwork | None:
    """None if the cloth is solid. If it is `certain` to have holes, no evidence is asked for."""
    ground, values = floor.astype(np.float32), sample(cells, inside, _CELLS)
    found, tints = None, _tints(values, ground)
    # Most cloths come nowhere near the floor's colour, which is quick to see.
    apart = length(values - ground)
    if certain or np.mean(apart < 0.75 * apart.mean()) > HOLE_SHARES[0] / 2:
        found = _weighed(cells, inside, values, Openwork(*_extremes(values, ground), ground))
    # Where threads are about as light as the floor, their shadow hides it. Its tint still shows.
    low, middle, high = np.quantile(tints, [0.05, 0.5, 0.85])
    if not (found and found.beyond_doubt) and low < 0.3 * high and high > LEAST_TINT:
        thread = np.median(values[tints >= (middle + high) / 2], axis=0)
        by_tint = Openwork(thread, np.median(values[tints <= low], axis=0), ground)
        weighed = _weighed(cells, inside, values, by_tint)
        found = weighed if weighed and (weighed.beyond_doubt or not found) else found
    if certain:
        return replace(
            found or Openwork(*_extremes(values, ground), ground), likely=True, beyond_doubt=True
        )
    return found


def _tints(values: Pixels, ground: Pixels) -> Pixels:
    """How far each is from the floor's colour whatever its level, as a share."""
    relative = (values + 0.01) / (ground + 0.01)
    return length((relative / level(relative).clip(0.01)[..., None] - 1) / len(ground) ** 0.5)


def _weighed(cells: Pixels, inside: Mask, values: Pixels, guess: Openwork) -> Openwork | None:
    """The evidence that these are holes. `values` are a sample of the cells."""
    thread, hole, ground = guess.thread, guess.hole, guess.floor
    if np.linalg.norm(thread - hole) < 0.4 * np.linalg.norm(thread - ground):
        return None
    # Red and blue are sampled at different places, so a narrow hole shows in each at other cells.
    low, high = np.quantile(values, [0.04, 0.96], axis=0)
    deepest = np.where(ground < thread, low, high)
    if not _is_floor([hole, deepest], thread, ground, BLUR_IN_NARROW, 1.5 * HOLE_MATCH):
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
    within = min(HOLE_MATCH, 0.2 * contrast)
    if not _is_floor([hole] if wide else [hole, deepest], thread, ground, blur, within):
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
    thread_tint, hole_tint = _tints(np.array([thread, hole]), ground)
    greyed = thread_tint > LEAST_TINT and hole_tint < 0.5 * thread_tint
    shaded_floor = greyed and hole_tint < BARE_HOLE * thread_tint and roomy
    regular = (roomy or _all_alike(holes)) and _hangs_together(inside & ~holes)
    clear = (bare and open_holes) or shaded_floor
    if clear and regular and contrast > CLEAR_HOLES and dip < 1.2:
        return Openwork(thread, hole, ground)
    two_heaps = dip < 0.45
    strong = np.abs(np.log((thread.clip(0) + 0.01) / (hole.clip(0) + 0.01))).max()
    likely = (strong > np.log(WEAVE_SHADING) or greyed or (bare and dip < 0.7)) and regular
    if likely or two_heaps or shelf:
        return Openwork(thread, hole, ground, bool(likely), False)
    return None


def _all_alike(holes: Mask) -> bool:
    """A net's holes are of one size, and a heather's flecks of every size."""
    areas = np.sort(cv2.connectedComponentsWithStats(as_bytes(holes))[2][1:, cv2.CC_STAT_AREA])
    small, large = areas[np.searchsorted(areas.cumsum(), np.multiply((0.2, 0.8), areas.sum()))]
    return bool(large <= ALIKE_HOLES * small and large < 0.1 * areas.sum())


def _hangs_together(threads: Mask) -> bool:
    """Threads run across the piece. The flecks of a heather lie apart."""
    stats = cv2.connectedComponentsWithStats(as_bytes(threads))[2][1:]
    long = stats[:, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]].max(axis=1) > min(threads.shape) / 2
    return bool(stats[long, cv2.CC_STAT_AREA].sum() > LEAST_JOINED * threads.sum())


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
