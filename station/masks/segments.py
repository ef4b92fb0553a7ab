"""Finding the flat colours of a pattern, and the pixels that show each one unmixed."""

from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np

from station.imaging.raw import Pixels
from station.masks.appearance import appearance, blurred, length, usable
from station.masks.averages import sample
from station.masks.shapes import nearest_of
from station.spectra.types import Array, Indices, Mask

MOST_COLOURS = 16
_CLUSTERS, _SAMPLES = 40, 6000
# The gap between two groups, over the sum of their spreads. Halves of one cloud reach 1.7.
_DISTINCT, _BARELY_DISTINCT = 2.6, 1.9
_LEAST_SPREAD = 0.3  # in about ΔE, so that differences too small to see make no colour
_MOST_SPREAD = 1.7  # or a wide blur would bridge two colours
_LEAST_SHARE, _LEAST_PIXELS = 0.002, 24
_BLURS, _MOST_GRAIN = (0.7, 1.2, 2.0, 3.0), 3.5
_MARGIN = np.ones((3, 3), np.uint8)


@dataclass(frozen=True, eq=False)
class Segment:
    inside: Mask  # its pixels, clear of every edge
    area: float  # its share of the picture, with its side of each edge


def segments(responses: Pixels, expected: int = 1, within: Mask | None = None) -> list[Segment]:
    """The colours of an (h, w, channels) picture, or of a mask `within` it, the largest first.

    Colours that barely differ are told apart only if that is needed to reach `expected`.
    """
    responses, within = usable(responses, within)
    if not within.any():
        return []
    colours, flat = _appearance(responses, within)
    clusters = _clusters(sample(colours, flat, _SAMPLES).astype(float))
    for distinct in (_DISTINCT, _BARELY_DISTINCT):
        interiors = _interiors(colours, flat, within, _merged(clusters, distinct))
        if len(interiors) >= expected:
            break
    if not interiors:
        return []
    # A mixture of two colours may look like a third, so an edge goes to whichever lies nearest.
    owners = nearest_of(interiors)[within]
    found = [Segment(one, float(np.mean(owners == n))) for n, one in enumerate(interiors)]
    return sorted(found, key=lambda segment: -segment.area)


def _appearance(responses: Pixels, within: Mask) -> tuple[Pixels, Mask]:
    """Smoothed no more than noise and weave demand, and where that is clear of edges."""
    for blur in _BLURS:
        colours = appearance(blurred(responses, blur))
        change = length(np.asarray(cv2.morphologyEx(colours, cv2.MORPH_GRADIENT, _MARGIN), "f4"))
        if (grain := np.quantile(sample(change, within), 0.25)) < _MOST_GRAIN:
            break
    return colours, within & (change <= 2.5 * grain + 1)


def _nearest(points: Pixels | Array, centres: Array) -> Indices:
    closeness = points @ (2 * centres.T).astype(points.dtype) - (centres**2).sum(axis=1)
    return np.asarray(closeness.argmax(axis=-1))


def _clusters(samples: Array) -> list[Array]:
    """More groups than there can be colours."""
    cv2.setRNGSeed(1)
    stop = (cv2.TERM_CRITERIA_MAX_ITER, 12, 0)
    labels = np.zeros((len(samples), 1), np.int32)
    count = min(_CLUSTERS, len(samples) // _LEAST_PIXELS + 1)
    cv2.kmeans(samples.astype(np.float32), count, labels, stop, 1, cv2.KMEANS_PP_CENTERS)
    return [samples[labels[:, 0] == label] for label in np.unique(labels)]


def _merged(clusters: list[Array], distinct: float) -> list[Array]:
    """Join the least separate two, until a gap lies between any two."""
    groups = dict(enumerate(clusters))
    gaps = {(a, b): _separation(groups[a], groups[b]) for a, b in combinations(groups, 2)}
    while gaps and gaps[pair := min(gaps, key=gaps.__getitem__)] < distinct:
        name, joined = max(groups) + 1, np.vstack([groups.pop(each) for each in pair])
        gaps = {(a, b): gap for (a, b), gap in gaps.items() if a in groups and b in groups}
        gaps |= {(other, name): _separation(group, joined) for other, group in groups.items()}
        groups[name] = joined
    return list(groups.values())


def _separation(first: Array, second: Array) -> float:
    """By quantiles, so that a group does not widen with each stray edge that it takes in."""
    axis = first.mean(axis=0) - second.mean(axis=0)
    axis /= np.linalg.norm(axis) + 1e-9
    along = [np.sort(group @ axis) for group in (first, second)]
    low, middle, high = np.array([each[len(each) * np.array([1, 3, 5]) // 6] for each in along]).T
    spreads = np.hypot((high - low) / 2, _LEAST_SPREAD).clip(max=_MOST_SPREAD)
    return float(np.ptp(middle) / spreads.sum())


def _interiors(colours: Pixels, flat: Mask, within: Mask, groups: list[Array]) -> list[Mask]:
    """Blur, misregistration and Bayer fringes make groups too, but those have no interior."""
    centres = np.array([np.median(group, axis=0) for group in groups])
    labels = _nearest(colours, centres)
    offsets = length(colours - centres.astype(np.float32)[labels])
    interiors = []
    for label, group in enumerate(groups):
        reach = 4 * np.median(np.linalg.norm(group - centres[label], axis=1)) + 1
        own = (labels == label) & (offsets < reach) & within
        inside = np.asarray(cv2.erode(own.view(np.uint8), _MARGIN)) > 0
        if (inside & flat).sum() >= max(
            _LEAST_PIXELS, _LEAST_SHARE * within.sum(), 0.15 * own.sum()
        ):
            interiors.append(inside)
    return interiors
