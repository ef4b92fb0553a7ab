import time
from contextlib import ExitStack, contextmanager

import numpy as np
import pytest

from drivers.line import DeviceLine
from drivers.spectro import MODELS
from hardware_mocks.instruments import SIMULATORS
from hardware_mocks.pty_device import PtyDevice


class Script(PtyDevice):
    """Answers each expected request with its bytes; a list is sent piece by piece."""

    unplugged_fault = "unplugged"

    def __init__(self, exchanges):
        super().__init__(set())
        self.left, self.unexpected = list(exchanges), []

    def _hear(self, line):
        if not self.left or self.left[0][0] != line:
            self.unexpected.append(line)
            return
        reply = self.left.pop(0)[1]
        for piece in [reply] if isinstance(reply, str) else reply:
            self._write(piece.encode("latin-1"))
            self._stopping.wait(0.001)


@pytest.fixture
def transcript(monkeypatch):
    """A driver on a pty that must see exactly these exchanges, and read every reply."""
    pause = DeviceLine.pause  # a script needs no time to recover
    monkeypatch.setattr(DeviceLine, "pause", lambda line, seconds: pause(line, min(seconds, 0.005)))

    @contextmanager
    def play(model, *exchanges, timeout=5, **options):
        with (
            Script(exchanges) as script,
            MODELS[model](script.port, timeout=timeout, **options) as driver,
        ):
            yield driver
            assert not (driver._line.is_open and driver._line.wait(0))
        assert (script.unexpected, script.left) == ([], [])

    return play


class Bench:
    """A driver, its simulator, and a sample at the aperture whose gloss adds 4 % to SCI."""

    def __init__(self, model):
        self.level, self.faults = 0.9, set()
        self.simulator = SIMULATORS[model](self.truth, self.faults)

    def truth(self, wavelengths, geometry):
        ripple = 1 + 0.05 * np.sin(np.asarray(wavelengths) / 30)
        return self.level * (ripple + 0.04 * (geometry == "SCI"))

    def await_plug(self):
        """Until the simulator's thread has pulled it, or put it back."""
        while self.simulator._plugged == ("instrument-unplugged" in self.faults):
            time.sleep(0.002)

    def calibrate(self):
        sample, self.level = self.level, 0
        self.driver.calibrate_zero()
        self.level = 0.9
        self.driver.calibrate_white()
        self.level = sample

    def assert_true(self, reading):
        assert reading.spectra and set(reading.spectra) <= set(self.driver.geometries)
        for geometry, values in reading.spectra.items():
            assert values == pytest.approx(self.truth(reading.wavelengths, geometry), abs=0.0012)


@pytest.fixture
def make_bench():
    with ExitStack() as stack:

        def make(model, **options):
            bench = Bench(model)
            stack.enter_context(bench.simulator)
            bench.driver = stack.enter_context(MODELS[model](bench.simulator.port, **options))
            return bench

        yield make
