"""The cabinet's floor: its colour, where it is bare, and what differs from it."""

from dataclasses import dataclass

import cv2
import numpy as np

from station.errors import FrameError
from station.imaging.raw import Pixels
from station.masks.appearance import (
    appearance,
    blurred,
    difference,
    length,
    lightness_and_chroma,
    roughness,
    slope,
    usable,
)
from station.masks.averages import binned, sample, typical
from station.masks.shapes import bridged, filled, grown, trimmed, wide_parts
from station.spectra.types import Array, Mask

SAME_FLOOR = 2.5  # ΔE: dust and a changed flat field move a floor less than this
LEAST_WEAVE = 0.009  # of the level: paint and paper are smoother, and woven cloth is rougher
LEAST_CONTRAST = 0.27  # ΔE: a good flat field leaves about this much on a bare floor
DEEPEST_SHADOW = 0.3  # of the floor's light: a diffuse cabinet casts nothing darker
_LEAST_BARE = 0.02  # of the view: less of the known floor's colour may be part of a print
_SHADOW_TINT = 0.25  # chroma for each unit of darkening, from light that the cloth passes on
_SHADOW_SLOPE = 0.12  # ΔE from one element to the next: a smooth grey piece is flatter
_POOLS = 11, 21  # elements across which a weave is looked for; the wider on a dark, noisy floor
_WIDEST_GAP = 0.022  # of the view's shorter side, halved: between the strands of one yarn


@dataclass(frozen=True, eq=False)
class Floor:
    """What is known of the empty floor."""

    responses: Array
    roughness: float | None = None  # its fine texture, as a share of its level

    @property
    def weave_limit(self) -> float:
        """The roughness above which something else lies there."""
        return max(LEAST_WEAVE, 1.8 * (self.roughness or 0))


def learn_floor(picture: Pixels, valid: Mask | None = None) -> Floor:
    """From a picture of the empty cabinet, at the scale at which pieces will be found."""
    picture, valid = usable(picture, valid)
    if not (valid := trimmed(valid, 5)).any():
        raise FrameError("No part of the floor can be measured: calibrate a wider flat field.")
    colour = typical(blurred(picture, 1), valid)
    return Floor(colour.astype(float), float(typical(roughness(picture), valid)))


def ground_in_view(smooth: Pixels, rough: Pixels, valid: Mask, known: Floor | None) -> Floor:
    """The known floor where it shows, or else the colour that runs round the edge of the view."""
    if known:
        colours, grain = sample(smooth, valid), sample(rough, valid)
        bare = (difference(colours, known.responses) < SAME_FLOOR) & (grain < known.weave_limit)
        if bare.mean() < _LEAST_BARE:
            known = None
    rim = valid & ~trimmed(valid, max(2, min(valid.shape) // 40))
    colours, grain = sample(smooth, rim, 300), sample(rough, rim, 300)
    if known:
        at_rim = difference(colours, known.responses) < SAME_FLOOR
        if at_rim.mean() > 0.1:
            colours, grain = colours[at_rim], grain[at_rim]
        else:
            colours, grain = sample(smooth, valid)[bare][:300], sample(rough, valid)[bare][:300]
    looks = appearance(colours)
    alike = length(looks[:, None] - looks) < SAME_FLOOR
    # Where a cloth covers most of the edge, the smooth part is still the likelier floor.
    votes = np.where(grain < LEAST_WEAVE, 1, 0.2)
    own = alike[(alike @ votes).argmax()]
    return Floor(np.median(colours[own], axis=0).astype(float), float(np.median(grain[own])))


@dataclass(frozen=True, eq=False)
class Foreground:
    """What differs from the floor."""

    bodies: Mask  # wide enough to measure, with their holes filled
    strands: Mask  # those among them that were joined up from separate threads
    scraps: Mask  # too narrow
    contrast: Pixels  # ΔE from the floor


def foreground(smooth: Pixels, rough: Pixels, valid: Mask, floor: Floor, reach: int) -> Foreground:
    """Shadows are left out, and so is anything under twice `reach` wide."""
    offsets, noise = _offsets(smooth, valid, floor)
    lightness, chroma = lightness_and_chroma(offsets)
    contrast = np.hypot(lightness, chroma)
    limit = max(0.9, 3 * noise)
    differs = (contrast > limit) & valid
    # Blur spreads a strong colour over the floor, so its edge is put part of the way up.
    highest = cv2.dilate(contrast, np.ones((5, 5), np.uint8))
    differs &= (contrast > 0.4 * highest) | (highest < 5 * limit)

    # A near-match of the floor shows once more noise is averaged, away from stronger colours.
    quiet = valid & ~grown(contrast > 2.5 * limit, 1)
    broad = np.asarray(cv2.blur(offsets * quiet[..., None], (9, 9)), np.float32)
    broad_lightness, broad_chroma = lightness_and_chroma(broad)
    broad_contrast = np.hypot(broad_lightness, broad_chroma)
    broad_limit = max(LEAST_CONTRAST, 3 * float(np.quantile(sample(broad_contrast, valid), 0.3)))
    faint = trimmed((broad_contrast > min(broad_limit, limit)) & quiet, 2)

    darkest = appearance([floor.responses * DEEPEST_SHADOW, floor.responses])[:, 0]
    lightness_left = (lightness < 0) & (lightness > darkest[0] - darkest[1])
    # How tinted each darker element is, where 1 is the most that a shadow can be.
    tinted = np.where(
        differs,
        np.where(lightness_left, chroma / (limit + _SHADOW_TINT * np.abs(lightness)), np.inf),
        broad_chroma / np.maximum(LEAST_CONTRAST - _SHADOW_TINT * broad_lightness, 1e-3),
    )
    tinted[~differs & (broad_lightness > 0)] = np.inf
    sure = (differs | faint) & (tinted > 1)
    solid = wide_parts(sure & (contrast > 3 * limit), reach)
    woven = _woven(rough, valid & ~grown(solid, 5), floor)
    flat = slope(blurred(lightness, 1.5)) < _SHADOW_SLOPE
    grey = (differs | faint) & (tinted < 2) & (woven | flat)

    # A pin or a frayed thread must not join two pieces, or fence in the floor between them.
    bodies = wide_parts(filled(sure | wide_parts(bridged(grey, 1), reach)), reach)
    by_weave = wide_parts(filled(woven) & ~grown(bodies, 2), reach)
    bodies = filled(bodies | (grown(by_weave, 2) & woven))
    rest = differs & ~grown(bodies, reach) & (contrast > 2 * limit)
    rest &= sure | woven | flat | (slope(lightness) > 0.2 * highest)
    strands = np.zeros_like(rest)
    if rest.any():
        gap = round(_WIDEST_GAP * min(valid.shape))
        strands = wide_parts(bridged(rest, gap), reach + gap // 2)
    bodies |= strands
    scraps = wide_parts(rest & ~grown(strands, reach), max(1, reach // 2))
    scraps |= wide_parts(woven & ~grown(bodies, reach), reach * 2 // 3)
    return Foreground(bodies & valid, strands, scraps, contrast)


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
    return trimmed(cv2.blur(power.clip(-most, most), (side, side)) > 0.85 * limit, side // 3) & valid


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
