"""Judging a batch against its standard, with our own uncertainty counted."""

from collections.abc import Iterator
from math import hypot

from station.quality.metamerism import metamerism
from station.quality.verdict import Outcome, Verdict
from station.quality.words import describe
from station.records.reading import Reading
from station.records.standards import Standard
from station.spectra.difference import lch_differences
from station.spectra.types import Geometry

# What does not cancel between two readings by one camera, as `benchmarks.verdicts` finds it:
_DIFFERENCE_SHARE = 0.15  # of their difference
_METAMERISM_SHARE = 0.4  # of their metamerism index: other dyes, which camera and eye see unalike
_REFIT_SHARE = 0.15  # of the whole error, when the profile has been renewed in between
_ANOTHER_LIGHT = 0.12


def judge(standard: Standard, batch: Reading) -> Verdict:
    """Pass or fail only where the margin of uncertainty lies wholly on one side of the limit."""
    target, tolerance = standard.reading, standard.tolerance
    target_lab, batch_lab = tolerance.lab(target.values), tolerance.lab(batch.values)
    delta_e = float(tolerance.delta_e(target_lab, batch_lab))
    # Under one lamp, metamers get the same estimate.
    blind = any(each.source == "camera" and len(each.lamps) < 2 for each in (target, batch))
    metameric = None if blind else metamerism(target.values, batch.values, tolerance)
    if _errors_cancel(target, batch):
        margin = _uncertainty(target, batch) * tolerance.per_delta_e_ab(target_lab)
        index = max(metameric.indices.values()) if metameric else 0
        if batch.source == "camera":
            margin += hypot(_DIFFERENCE_SHARE * delta_e, _METAMERISM_SHARE * index)
        remedy = "measure with a white tile in view, under more lamps, or in more placements"
    else:
        # A camera errs in hue and chroma, which is where the formulas are strictest.
        margin = _uncertainty(target, batch) * tolerance.most_per_delta_e_ab(target_lab)
        remedy = "measure the physical standard as the batch was, or tune to its material"
    notes = list(_notes(target, batch))

    outcome: Outcome = "marginal"
    if _brightener_unmatched(target, batch):
        outcome = "withheld"
    elif delta_e + margin <= tolerance.limit:
        outcome = "pass"
    elif delta_e - margin > tolerance.limit:
        outcome = "fail"
    elif margin > tolerance.limit:
        notes.append(
            f"The uncertainty is wider than the tolerance, so no batch can pass: {remedy}."
        )

    d_l, d_c, d_h = lch_differences(target_lab, batch_lab)
    _, d_a, d_b = batch_lab - target_lab
    return Verdict(
        outcome=outcome,
        delta_e=delta_e,
        margin=margin,
        dL=d_l,
        dC=d_c,
        dH=d_h,
        da=d_a,
        db=d_b,
        words=describe(target_lab, batch_lab),
        notes=tuple(notes),
        metamerism=None if outcome == "withheld" else metameric,
    )


def _errors_cancel(target: Reading, batch: Reading) -> bool:
    """Whether both were read in the same way, so that they share their systematic error."""

    def method(reading: Reading) -> tuple[object, ...]:
        lamps = set(reading.lamps)
        return (
            reading.source,
            reading.identity,
            reading.instrument,
            reading.geometry,
            reading.material,
            lamps,
        )

    return method(target) == method(batch) and _same_basis(target, batch)


def _same_basis(target: Reading, batch: Reading) -> bool:
    """Whether their profiles, if two, were trained on the same spectra in much the same light."""
    moved = (abs(then - now) for then, now in zip(target.light, batch.light, strict=False))
    return target.basis == batch.basis and max(moved, default=0) < _ANOTHER_LIGHT


def _uncertainty(target: Reading, batch: Reading) -> float:
    """A 90 % bound on the error of the difference, in ΔE*ab."""
    repeatability = max(target.repeatability, batch.repeatability)
    if _errors_cancel(target, batch):
        refit = _REFIT_SHARE * batch.delta_e_90 if target.profile != batch.profile else 0
        return hypot(repeatability, refit)
    # An estimate imported from a file has no bound of its own, and is taken to be as good as ours.
    imported = target.source == "camera" and not target.delta_e_90
    target_error = batch.delta_e_90 if imported else target.delta_e_90
    return max(repeatability, hypot(target_error, batch.delta_e_90))


def _brightener_unmatched(target: Reading, batch: Reading) -> bool:
    """A brightener's glow depends on the light's UV, which differs from instrument to booth."""
    if not (target.fluorescent or batch.fluorescent):
        return False
    return target.source != batch.source or (
        target.source == "instrument" and target.uv != batch.uv
    )


def _notes(target: Reading, batch: Reading) -> Iterator[str]:
    if _brightener_unmatched(target, batch):
        yield (
            "No verdict: an optical brightener glows differently in the instrument's light. "
            "Measure the standard and the batch in the same way."
        )
    elif target.fluorescent != batch.fluorescent:
        brightened = "batch" if batch.fluorescent else "standard"
        yield f"Only the {brightened} shows an optical brightener: the match depends on the UV."
    elif batch.fluorescent:
        yield "Both show an optical brightener: the verdict holds for this light only."

    if target.source != batch.source:
        how = {"camera": "a camera's estimate", "instrument": "an instrument's measurement"}
        yield (
            f"The batch is {how[batch.source]} and the standard {how[target.source]}, "
            "so the camera's whole error counts."
        )
        if len(batch.lamps) == 1:
            yield "Under one lamp, unusual dyes can mislead the camera unseen: use more lamps."
    elif batch.source == "camera":
        yield from _camera_notes(target, batch)

    if target.geometry != batch.geometry:
        if Geometry.UNKNOWN in (target.geometry, batch.geometry):
            whose = "standard" if target.geometry == Geometry.UNKNOWN else "batch"
            yield f"The {whose}'s geometry is unknown: gloss may count in only one of the two."
        else:
            yield (
                f"The standard's geometry is {target.geometry} and the batch's {batch.geometry}: "
                "gloss and texture count differently in each."
            )
    for whose, reading in (("standard", target), ("batch", batch)):
        if reading.unfamiliar:
            yield f"The {whose} is unlike the profile's training samples, so it is less certain."


def _camera_notes(target: Reading, batch: Reading) -> Iterator[str]:
    same_lamps = set(target.lamps) == set(batch.lamps)
    if target.identity != batch.identity:
        yield f"The standard comes from another station ({target.device or 'not named'})."
    elif same_lamps and target.material == batch.material and not _same_basis(target, batch):
        yield (
            "The chart, library, method or light has changed since the standard was measured, "
            "so the camera's whole error counts: measure the standard again."
        )
    elif target.profile != batch.profile:
        yield f"The standard was measured with another profile ({target.profile or 'not named'})."
    if target.lamps and not same_lamps:
        yield (
            f"The standard was measured under {', '.join(target.lamps)} "
            f"and the batch under {', '.join(batch.lamps)}."
        )
    elif len(batch.lamps) == 1:
        yield "Under one lamp, the verdict holds only for a batch made with the standard's dyes."
    if target.material != batch.material:
        yield (
            f"The standard was estimated as {target.material or 'no particular material'} "
            f"and the batch as {batch.material or 'no particular material'}."
        )
