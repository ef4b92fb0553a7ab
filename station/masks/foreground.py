"""What differs from the floor, by colour, by a faint edge or by its weave."""

from dataclasses import dataclass

import cv2
import numpy as np

from station.imaging.raw import Pixels
from station.masks.appearance import (
    appearance,
    blurred,
    length,
    lightness_and_chroma,
    slope,
)
from station.masks.averages import binned, sample, typical
from station.masks.floor import SAME_FLOOR, Floor
from station.masks.shapes import (
    as_bytes,
    bridged,
    filled,
    grown,
    islands,
    trimmed,
    wide_parts,
    window,
)
from station.spectra.types import Mask

LEAST_CONTRAST = 0.27  # ΔE: a good flat field leaves about this much on a bare floor
DEEPEST_SHADOW = 0.3  # of the floor's light: a diffuse cabinet casts nothing darker
_SHADOW_TINT = 0.25  # chroma for each unit of darkening, from light that the cloth passes on
_SHADOW_SLOPE = 0.12  # ΔE from one element to the next: a smooth grey piece is flatter
_POOLS = 11, 21  # elements across which noise is averaged; the wider on a dark, noisy floor
_WIDEST_GAP = 0.022  # of the view's shorter side, halved: between the strands of one yarn
PLAIN_CONTRAST = 0.9  # ΔE: from here a single element is judged, with no pooling of noise


@dataclass(frozen=True, eq=False)
class Foreground:
    """What differs from the floor."""

    bodies: Mask  # wide enough to measure, with their holes filled
    strands: Mask  # those among them that were joined up from separate threads
    scraps: Mask  # too narrow
    contrast: Pixels  # ΔE from the floor


def foreground(
    smooth: Pixels, rough: Pixels, valid: Mask, floor: Floor, reach: int, whole: bool
) -> Foreground:
    """Shadows are left out, and so is anything under twice `reach` wide.

    With `whole`, bodies are joined across a stripe of cloth that has the floor's colour.
    """
    offsets, noise = _offsets(smooth, valid, floor)
    lightness, chroma = lightness_and_chroma(offsets)
    contrast = np.hypot(lightness, chroma)
    limit = max(PLAIN_CONTRAST, 3 * noise)
    plain = (contrast > limit) & valid
    # Blur spreads a strong colour over the floor, so its edge is put part of the way up.
    highest = cv2.dilate(contrast, np.ones((5, 5), np.uint8))
    plain &= (contrast > 0.4 * highest) | (highest < 5 * limit) | trimmed(plain, 4)
    faint, faint_tint, tinted = _faint(
        offsets, valid & ~grown(contrast > 2.5 * limit, 1), valid, limit
    )
    differs = plain | faint

    # How tinted each element is, where 1 is the most that a shadow can be.
    tint = chroma / (limit + _SHADOW_TINT * np.abs(lightness))
    darkest = np.subtract(*appearance([floor.responses * DEEPEST_SHADOW, floor.responses])[:, 0])
    darker = (lightness < 0) & (lightness > darkest)
    unlike_shadow = np.where(plain, np.where(darker, tint, np.inf), faint_tint)
    solid = wide_parts(differs & (unlike_shadow > 1) & (contrast > 3 * limit), reach)
    woven = _woven(rough, valid & ~grown(solid, 5), floor)
    steepness = slope(blurred(lightness, 1.5))
    flat = steepness < max(_SHADOW_SLOPE, 3 * float(typical(steepness, valid)))
    even = trimmed(flat & valid & ~woven & ~tinted, 1)
    differs &= ~_shading(lightness, even, tint < 1, differs, reach)
    sure = differs & (unlike_shadow > 1)
    grey = differs & (unlike_shadow < 2) & (woven | flat)  # a shadow, unless it is wide

    # A pin or a frayed thread must not join two pieces, or fence in the floor between them.
    bodies = wide_parts(filled(sure | wide_parts(bridged(grey, 1), reach)), reach)
    bodies |= grown(wide_parts(filled(woven) & ~grown(bodies, 2), reach), 2) & woven
    if whole:
        gaps = bridged(bodies, 2 * reach) & ~bodies
        bodies |= grown(trimmed(trimmed(gaps, 6) & woven, 1), 2 * reach) & gaps
    # A stripe of the floor's colour was not looked for right beside a strong one, so join them.
    subtle = grown(wide_parts(bodies & woven, reach // 2), 10)
    seams = bridged(bodies, 6) & subtle & (rough > floor.weave_limit)
    bodies = filled(bodies | wide_parts(bodies | seams, reach // 2))

    # What is left and has sharp edges may be the strands of a yarn.
    rest = differs & plain & (contrast > 2 * limit)
    rest &= ~grown(wide_parts(bodies, reach * 3 // 2), reach)
    rest &= sure | woven | flat | (slope(lightness) > 0.2 * highest)
    gap = round(_WIDEST_GAP * min(valid.shape))
    strands = wide_parts(bridged(rest, gap), reach + gap // 2)
    bodies |= strands
    apart = ~grown(bodies, reach)
    scraps = wide_parts(rest & apart, reach // 2) | wide_parts(woven & apart, reach * 2 // 3)
    return Foreground(bodies & valid, strands, scraps, contrast)


def _faint(offsets: Pixels, quiet: Mask, valid: Mask, most: float) -> tuple[Mask, Pixels, Mask]:
    """Near-matches of the floor, which show once noise is pooled in the `quiet` parts.

    Also how tinted each element then is, where 1 is the most that a shadow can be, and where
    the tint would be plain but for the noise.
    """
    for side in _POOLS:
        pooled = np.asarray(cv2.blur(offsets * quiet[..., None], (side, side)), np.float32)
        lightness, chroma = lightness_and_chroma(pooled)
        contrast = np.hypot(lightness, chroma)
        limit = max(LEAST_CONTRAST, 3 * float(np.quantile(sample(contrast, valid), 0.3)))
        if limit < 1.3 * LEAST_CONTRAST:
            break
    tint = chroma / (LEAST_CONTRAST + _SHADOW_TINT * np.abs(lightness))
    tint[lightness > 0] = np.inf
    tinted = chroma > max(limit, PLAIN_CONTRAST) + _SHADOW_TINT * np.abs(lightness)
    return trimmed((contrast > min(limit, most)) & quiet, 2), np.asarray(tint, np.float32), tinted


def _shading(lightness: Pixels, even: Mask, greyish: Mask, differs: Mask, reach: int) -> Mask:
    """Uneven light and soft shadows: what the bare floor runs into without crossing an edge."""
    labels = cv2.connectedComponents(as_bytes(even & bridged(greyish, 1)), connectivity=4)[1]
    is_floor = np.bincount(labels[~differs], minlength=labels.max() + 1) > (2 * reach) ** 2
    is_floor[0] = False
    floor = is_floor[labels.astype(np.intp)]
    shading = floor & differs
    # The edge of a smooth near-match is too low to stop that, but shows when averaged all round.
    for box, patch in islands(wide_parts(filled(shading) & floor, reach)):
        top, left = max(box.y - 8, 0), max(box.x - 8, 0)
        within = slice(top, box.y + box.height + 8), slice(left, box.x + box.width + 8)
        whole = np.zeros_like(shading)
        whole[window(box)] = patch
        patch, levels = whole[within], lightness[within]
        inner = trimmed(patch, 2) & ~trimmed(patch, 5)
        around = grown(patch, 8) & ~grown(patch, 4)
        outer = around & floor[within]
        if inner.any() and outer.sum() > 0.7 * around.sum():
            height = float(levels[patch].mean())
            step = float(levels[inner].mean() - levels[outer].mean())
            # Where the lightness hardly differs, it is the tint that stood out.
            if abs(height) < LEAST_CONTRAST / 2 or step / height > 0.75:
                shading[within] &= ~grown(patch, 2)
    return grown(shading, 1)


def _woven(rough: Pixels, valid: Mask, floor: Floor) -> Mask:
    """Where the surface is rougher than the floor, by more than noise can make it seem."""
    if not valid.any():
        return valid
    power = rough * np.abs(rough) * valid
    for side in _POOLS:
        pooled = sample(np.asarray(cv2.blur(power, (side, side)), np.float32), valid)
        # Only noise gives a negative power, so that shows how much noise there is.
        noise = -1.5 * float(np.median(pooled[pooled < 0])) if (pooled < 0).sum() > 20 else 0.0
        if (limit := max(floor.weave_limit**2, 2.2 * noise)) < 1.5 * floor.weave_limit**2:
            break
    # Clipped, so that a coarse weave reaches no further past its edge than a fine one.
    most = 2.5 * limit
    return (
        trimmed(cv2.blur(power.clip(-most, most), (side, side)) > 0.85 * limit, side // 3) & valid
    )


def _offsets(smooth: Pixels, valid: Mask, floor: Floor) -> tuple[Pixels, float]:
    """Each element's appearance less the floor's there, and the usual size of that when bare.

    The floor may brighten gently across the view, so a quadratic is fitted to its bare parts.
    """
    # With the floor made grey, a shadow on it changes lightness alone.
    greyed = floor.responses.mean() + 0.01
    gains = np.diag(greyed / (floor.responses + 0.01)).astype(np.float32)
    offsets = appearance(smooth @ gains)
    side = max(1, min(valid.shape) // 60)
    coarse = binned(offsets, side)
    held = binned(valid.astype(np.float32), side).ravel() > 0.99
    y, x = np.mgrid[-1 : 1 : coarse.shape[0] * 1j, -1 : 1 : coarse.shape[1] * 1j].reshape(2, -1)
    terms = np.column_stack([np.ones_like(x), x, y, x * x, x * y, y * y]).astype(np.float32)
    start = appearance(floor.responses @ gains)
    values = coarse.reshape(len(x), -1) - start
    # The first fit leans on the edge of the view, so that a large near-match cannot pull it.
    edge = ~trimmed(held.reshape(coarse.shape[:2]), 3).ravel()
    fitted, tolerance, trusted = np.zeros_like(values), SAME_FLOOR, held & edge
    # Nor may a near-match that lies at the edge, where the floor is more even than that.
    apart = length(values)[trusted]
    if len(alike := apart[apart < tolerance]):
        tolerance = float(np.clip(4 * np.quantile(alike, 0.25), LEAST_CONTRAST, tolerance))
    for _ in range(4):
        misfit = length(values - fitted)
        if (bare := trusted & (misfit < tolerance)).sum() > 30:
            stiffness = np.diag([0, 1, 1, 1, 1, 1]) * 0.002 * bare.sum()
            normal = terms[bare].T @ terms[bare] + stiffness
            fitted = terms @ np.linalg.solve(normal, terms[bare].T @ values[bare]).astype("f4")
            scatter = float(np.median(length(values - fitted)[bare]))
            tolerance = min(SAME_FLOOR, max(LEAST_CONTRAST, 2.5 * scatter))
        trusted = held
    surface = (fitted + start).reshape(coarse.shape)
    offsets -= np.asarray(cv2.resize(surface, valid.shape[::-1]), np.float32)
    bare = held & (length(values - fitted) < tolerance)
    fine = offsets[side // 2 :: side, side // 2 :: side][: coarse.shape[0], : coarse.shape[1]]
    noise = length(fine).ravel()[bare]
    return offsets, float(np.median(noise)) if len(noise) else 0.0
