"""The devices, for the length of one job."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, suppress
from functools import cached_property
from typing import Any, TextIO, TypeVar

from drivers.assumptions import Assumption
from drivers.booth import CommandSwitch, LampSwitch, SerialSwitch
from drivers.camera import Camera, CameraInfo
from drivers.errors import DeviceError
from drivers.spectro import MODELS, Spectrophotometer
from drivers.traffic import TrafficBundle
from profiles.store import Identity
from station.acquisition.requests import Attendant, Note, Progress, Request, SwitchLamp
from station.config.settings import Settings
from station.errors import FrameError, InputError, Step
from station.imaging.raw import Frame, decode

T = TypeVar("T")


class Bench:
    """Each device is opened when first needed, so a job needs only those that it uses."""

    def __init__(
        self,
        settings: Settings,
        operator: Attendant,
        hands: Callable[[Request], None],
        closing: ExitStack,
    ) -> None:
        self.settings, self.limits, self.operator = settings, settings.limits, operator
        self._hands = hands
        self._closing = closing
        self._camera_info: CameraInfo | None = None
        self._instrument: Spectrophotometer | None = None
        self.lit: str | None = None
        self.bundle: TrafficBundle | None = None  # takes the traffic of devices opened from now on

    def step(self, action: Callable[[], T]) -> T:
        """Run one step of a job, again for as long as it fails and the operator wants it."""
        while True:
            self.operator.checkpoint()
            try:
                return action()
            except (DeviceError, FrameError) as error:
                if not self.operator.retry(error):
                    raise
                self.lit = None

    def ask(self, request: Request) -> None:
        self.operator.ask(request)
        self._hands(request)

    def note(self, text: str) -> None:
        self.operator.report(Note(text))

    def wait(self, seconds: float, text: str) -> None:
        started = time.monotonic()
        while (waited := time.monotonic() - started) < seconds:
            self.operator.report(Progress(text, int(waited), round(seconds)))
            self.operator.checkpoint()
            time.sleep(min(0.2, seconds - waited))

    @cached_property
    def _camera(self) -> Camera:
        chosen = self.settings.camera
        camera = Camera(
            chosen.port,
            chosen.model,
            deadline=chosen.deadline_seconds,
            checkpoint=self.operator.checkpoint,
            bundle=self.bundle,
        )
        return self._closing.enter_context(camera)

    @property
    def camera(self) -> CameraInfo:
        return self._camera_info or self.step(self.connect_camera)

    @property
    def has_camera(self) -> bool:
        return self._camera_info is not None

    def connect_camera(self) -> CameraInfo:
        self.operator.report(Progress("Connecting to the camera"))
        self._camera_info = self._camera.connect(self.settings.camera.aperture)
        return self._camera_info

    @property
    def identity(self) -> Identity:
        return Identity(self.camera.model, self.camera.serial, self.settings.booth)

    def shoot(self, shutter: float) -> Frame:
        nearest = min(self.camera.shutter_times, key=lambda time: abs(time - shutter))
        return decode(self._camera.capture(nearest), "The camera's frame")

    def live_view(self) -> AbstractContextManager[Callable[[], bytes]]:
        """Gives a source of JPEGs. The recording medium is put back however the block ends."""
        return self._camera.live_view()

    def assumptions(self) -> dict[str, list[Assumption]]:
        """By device: what its driver takes on trust, and what this job has shown of it."""
        devices = {"camera": self._camera, "instrument": self._instrument, "lamps": self._switch}
        return {name: device.assumptions() for name, device in devices.items() if device}

    def instrument(self, traffic: TextIO | None = None) -> Spectrophotometer:
        if self._instrument:
            return self._instrument
        chosen = self.settings.instrument
        if not chosen:
            raise InputError(
                "No spectrophotometer is set up: ", Step.SET_UP, ", or bring the spectra in a file."
            )
        driver = MODELS[chosen.model]
        self._instrument = self._closing.enter_context(
            driver(
                chosen.port,
                timeout=chosen.timeout_seconds,
                traffic=traffic,
                uv_position=chosen.uv_position,
                checkpoint=self.operator.checkpoint,
                bundle=self.bundle,
            )
        )
        return self._instrument

    @cached_property
    def _switch(self) -> LampSwitch[Any] | None:
        lamps = self.settings.lamps
        switch: LampSwitch[Any]
        if lamps.switch == "command":
            switch = CommandSwitch(lamps.commands, lamps.off_command, bundle=self.bundle)
        elif lamps.switch == "serial" and lamps.port and lamps.off_line:
            switch = SerialSwitch(
                lamps.port, lamps.lines, lamps.off_line, lamps.baud, bundle=self.bundle
            )
        else:
            return None
        self._closing.callback(switch.close)
        return switch

    def light(self, lamp: str, *, warm_up: bool = False, assumed: bool = False) -> None:
        """Light this lamp alone. `assumed`: if a hand must switch it, it is probably lit."""
        lamps = self.settings.lamps
        if lamp != self.lit and self.switch_to(lamp, assumed=assumed):
            self.wait(
                lamps.warm_up_seconds if warm_up else lamps.settle_seconds, f"Warming up {lamp}"
            )

    def switch_to(self, lamp: str, *, assumed: bool = False) -> bool:
        """As `light`, with no wait. Says whether the lamp has only now come on."""
        lamps = self.settings.lamps
        if self.lit and self.lit not in lamps.switched and lamp in lamps.switched:
            self.ask(SwitchLamp(None, text=f"Switch off lamp {self.lit}."))
        if self._switch and lamp in lamps.switched:
            self._switch.select(lamp)
            assumed = False
        else:
            self.lamps_off()
            which = f"lamp {lamp} alone" if lamps.names != ["main"] else "the cabinet's lamp"
            self.ask(SwitchLamp(lamp, text=f"Switch on {which}.", assumed=assumed))
        self.lit = lamp
        return not assumed

    def close_switch(self) -> None:
        """Let go of the lamp switch. Its next order opens it afresh, as a new job would."""
        if self._switch:
            self._switch.close()

    def rest(self) -> None:
        """Leave the main lamp lit, to place the next sample by, if another was lit by us."""
        main, switched = self.settings.lamps.names[0], self.settings.lamps.switched
        if self.lit != main and {self.lit, main} <= set(switched) and self._switch:
            with suppress(DeviceError):  # the job's own outcome matters more
                self._switch.select(main)

    def lamps_off(self) -> None:
        """Put out every lamp that needs no hand."""
        self.lit = None
        if self._switch:
            self._switch.off()
