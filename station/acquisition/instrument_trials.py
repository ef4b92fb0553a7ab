"""Commissioning's trials of the spectrophotometer."""

import time
from functools import partial

import numpy as np

from drivers.spectro import Spectrophotometer
from drivers.spectro.types import UV_EXCLUDED
from station.acquisition.bench import Bench
from station.acquisition.instrument import ready_instrument, spectrum_of
from station.acquisition.requests import PAPER, WHITE_PLATE, Aim, PressButton, Progress
from station.charts.layout import Chart
from station.config.limits import FIXED
from station.records.commissioning import Commissioning, Trial
from station.spectra.metrics import delta_e
from station.spectra.types import WAVELENGTHS, Array

_READINGS = 5
_BLACK = 12  # L*
_BUTTON_SECONDS = 20
_WITHOUT_UV = UV_EXCLUDED, "M2", "M3"

# By an assumption's key: whether it held, and what was seen.
Evidence = dict[str, tuple[bool, str]]


def try_instrument(bench: Bench, run: Commissioning, chart: Chart) -> Evidence:
    """Adds its trials to `run`, and returns what it showed that no reply can tell the driver."""
    instrument, run.devices["instrument"] = ready_instrument(bench)
    inferred = {each.key for each in instrument.assumptions()}
    bench.ask(Aim(WHITE_PLATE, text="Leave the instrument on its white calibration plate."))
    whites = []
    for done in range(_READINGS):
        bench.operator.report(Progress("Repeating the instrument's reading", done, _READINGS))
        whites.append(spectrum_of(bench.step(instrument.measure), "").on_grid())
    worst = float(max(delta_e(each, np.mean(whites, axis=0)) for each in whites))
    advice = "The instrument does not repeat itself: hold it still, or have it serviced."
    run.trials.append(
        Trial.judged("Instrument repeats", None, worst, FIXED.instrument_scatter, "ΔE", advice)
    )
    evidence: Evidence = {}
    if "button" in inferred and not bench.step(partial(_pressed, bench, instrument)):
        evidence["button"] = False, f"No press showed within {_BUTTON_SECONDS} s."
    if "areas" in inferred:
        aperture = bench.step(instrument.capabilities).apertures[0]
        agrees = bench.operator.confirm(f"Does the instrument's slider stand at {aperture}?")
        evidence["areas"] = agrees, f"The slider was {'' if agrees else 'not '}at {aperture}."
    if "45/0" in inferred:
        evidence |= _without_gloss(bench, instrument, chart)
    for key in inferred & {"uv", "uv-amount", "filters"}:
        evidence |= _uv(bench, instrument, key)
    return evidence


def _pressed(bench: Bench, instrument: Spectrophotometer) -> bool:
    bench.ask(PressButton(text="When you have answered this, press the instrument's own button."))
    started = time.monotonic()
    while (waited := time.monotonic() - started) < _BUTTON_SECONDS:
        bench.operator.report(Progress("Waiting for the button", int(waited), _BUTTON_SECONDS))
        if instrument.poll_button(0.2):
            return True
    return False


def _without_gloss(bench: Bench, instrument: Spectrophotometer, chart: Chart) -> Evidence:
    """What matters of 45/0 is that it leaves out the gloss, which a glossy black shows."""
    if not chart.glossy or chart.lab is None or chart.lab[:, 0].min() > _BLACK:
        return {}
    patch = chart.patches[chart.lab[:, 0].argmin()]
    bench.ask(Aim(chart.name, patch, text=f"Hold the instrument to the chart's black, {patch}."))
    level = float(np.median(spectrum_of(bench.step(instrument.measure), "").on_grid()))
    return {"45/0": (level < FIXED.glossy_black, f"A glossy black reads {level:.1%}.")}


def _uv(bench: Bench, instrument: Spectrophotometer, key: str) -> Evidence:
    """Office paper glows blue under UV. Where a filter can be moved, both ends are read."""
    held, seen = True, []
    offered = bench.step(instrument.capabilities).uv_conditions
    if not offered[0]:
        return {}
    for condition in offered[:1] if key == "uv" else (offered[0], UV_EXCLUDED):
        ready_instrument(bench, uv=condition)
        bench.ask(Aim(PAPER, text="Hold the instrument to a stack of white office paper."))
        glow = _glow(spectrum_of(bench.step(instrument.measure), "").on_grid())
        held &= (glow > FIXED.paper_glow) != (condition in _WITHOUT_UV)
        seen.append(f"{glow:.0%} with {condition}")
    # That the first filter stops the UV says nothing of where the others cut.
    if key == "filters" and held:
        return {}
    return {key: (held, f"Office paper's blue glow is {' and '.join(seen)}.")}


def _glow(paper: Array) -> float:
    """Reflectance at 440 nm above that at 550."""
    blue, green = np.interp([440, 550], WAVELENGTHS, paper)
    return float(blue - green)
