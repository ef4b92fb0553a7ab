"""Commissioning's trials of the spectrophotometer."""

import time
from functools import partial

import numpy as np

from drivers.spectro import Spectrophotometer
from drivers.spectro.types import UV_EXCLUDED
from station.acquisition.bench import Bench
from station.acquisition.instrument import ready_instrument, spectrum_of
from station.acquisition.requests import PAPER, WHITE_PLATE, Aim, PressButton, Progress
from station.records.commissioning import Commissioning, Trial
from station.spectra.metrics import delta_e
from station.spectra.types import WAVELENGTHS, Array

MOST_SCATTER = 0.15  # ΔE on the white plate, unmoved; makers state 0.01 to 0.1
LEAST_GLOW = 0.08  # reflectance at 440 nm over that at 550; a blue tint alone gives less

_READINGS = 5
_BUTTON_SECONDS = 20
_WITHOUT_UV = UV_EXCLUDED, "M2", "M3"

# By an assumption's key: whether it held, and what was seen.
Evidence = dict[str, tuple[bool, str]]


def try_instrument(bench: Bench, run: Commissioning) -> Evidence:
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
    run.trials.append(Trial.judged("Instrument repeats", None, worst, MOST_SCATTER, "ΔE", advice))
    evidence: Evidence = {}
    if "button" in inferred and not bench.step(partial(_pressed, bench, instrument)):
        evidence["button"] = False, f"No press showed within {_BUTTON_SECONDS} s."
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
        held &= (glow > LEAST_GLOW) != (condition in _WITHOUT_UV)
        seen.append(f"{glow:.0%} with {condition}")
    # That the first filter stops the UV says nothing of where the others cut.
    if key == "filters" and held:
        return {}
    return {key: (held, f"Office paper's blue glow is {' and '.join(seen)}.")}


def _glow(paper: Array) -> float:
    blue, green = np.interp([440, 550], WAVELENGTHS, paper)
    return float(blue - green)
