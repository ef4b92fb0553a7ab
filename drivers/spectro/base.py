"""What every spectrophotometer driver shares: the interface, deadlines and retries."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import ClassVar, Self, TextIO, TypeVar

from drivers.errors import DeviceError
from drivers.line import LostContact, PassingFault, SerialLine

T = TypeVar("T")

TRIES = 3
GREETING_SECONDS = 2.0
# Noise takes a black a little below zero; fluorescence takes a colour well above one.
LOWEST, HIGHEST = -0.05, 3.0


@dataclass(frozen=True)
class InstrumentInfo:
    model: str
    serial: str
    firmware: str


@dataclass(frozen=True)
class InstrumentReading:
    wavelengths: tuple[float, ...]
    spectra: dict[str, tuple[float, ...]]  # fractions, by geometry: "SCI", "SCE" or "45/0"
    uv: str  # "UV included", "UV excluded", or "" when unknown
    warnings: tuple[str, ...] = ()


class Garbled(PassingFault):
    """A reply that breaks the protocol."""


class NotCalibrated(DeviceError):
    """Calibrating the instrument cures this."""


class ReadingLost(DeviceError):
    """A button reading was damaged on its way. Another press cures this."""


# A vendor's code means a kind of error, and the end of a sentence that starts "The instrument".
Meaning = tuple[type[DeviceError], str]
UNCALIBRATED: Meaning = (NotCalibrated, "is not calibrated; calibrate it on its white plate")
MISHEARD: Meaning = (PassingFault, "did not understand a command; check the model and the cable")
NOT_READY: Meaning = (PassingFault, "is not ready; wait a moment and try again")
NO_DATA: Meaning = (PassingFault, "has no reading to send; measure again")
LAMP_FAILED: Meaning = (PassingFault, "could not fire its lamp; if this goes on, have it serviced")
BROKEN: Meaning = (
    DeviceError,
    "has an internal fault; switch it off and on, and if the fault stays, have it serviced",
)


class Spectrophotometer(ABC):
    """One instrument on one port. Any call connects, or reconnects, when it has to.

    `timeout` replaces the model's own limits on a reply. `traffic` receives every byte sent and
    received. `checkpoint` is called while waiting, and may raise to cancel.
    """

    name: ClassVar[str]
    wavelengths: ClassVar[tuple[float, ...]]
    geometries: ClassVar[tuple[str, ...]]
    needs_zero: ClassVar[bool]
    baud: ClassVar[int]
    rtscts: ClassVar[bool] = False
    reply_seconds: ClassVar[float]
    errors: ClassVar[Mapping[str, Meaning]]

    def __init__(
        self,
        port: str,
        *,
        timeout: float | None = None,
        traffic: TextIO | None = None,
        checkpoint: Callable[[], None] | None = None,
    ) -> None:
        self._line = SerialLine(
            port, self.name, self.baud, rtscts=self.rtscts, traffic=traffic, checkpoint=checkpoint
        )
        self._timeout = timeout
        self._info: InstrumentInfo | None = None
        self._armed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def connect(self) -> InstrumentInfo:
        """Identify the instrument and set it up."""
        self._retry(lambda: None)
        assert self._info
        return self._info

    def close(self) -> None:
        self._armed = False
        self._line.close()

    def is_calibrated(self) -> bool:
        return self._command(self._is_calibrated)

    def calibrate_zero(self) -> None:
        """With the aperture on the zero box, or facing open space. Comes before white."""
        self._command(self._calibrate_zero)

    def calibrate_white(self) -> None:
        """With the aperture on the instrument's own white plate."""
        self._command(self._calibrate_white)

    def measure(self) -> InstrumentReading:
        return self._command(self._measure)

    def poll_button(self, seconds: float) -> InstrumentReading | None:
        """Wait for the operator to press the instrument's button; None if they have not yet."""

        def poll() -> InstrumentReading | None:
            if not self._armed:
                self._arm()
                self._armed = True
            return self._await_press(seconds)

        reading = self._retry(poll)
        if reading:
            # Arming afresh keeps a double press from being taken for the next sample.
            self._armed = False
        return reading

    @abstractmethod
    def _identify(self) -> InstrumentInfo:
        """Ask what is on the port, and refuse another model."""

    @abstractmethod
    def _set_up(self) -> None: ...

    @abstractmethod
    def _is_calibrated(self) -> bool: ...

    @abstractmethod
    def _calibrate_zero(self) -> None: ...

    @abstractmethod
    def _calibrate_white(self) -> None: ...

    @abstractmethod
    def _measure(self) -> InstrumentReading: ...

    @abstractmethod
    def _arm(self) -> None:
        """Enable the button, and forget earlier presses."""

    @abstractmethod
    def _await_press(self, seconds: float) -> InstrumentReading | None: ...

    def _command(self, action: Callable[[], T]) -> T:
        self._armed = False
        return self._retry(action)

    def _retry(self, action: Callable[[], T]) -> T:
        for _ in range(TRIES - 1):
            try:
                return self._attempt(action)
            except PassingFault:
                self._line.pause(0.1)
        return self._attempt(action)

    def _attempt(self, action: Callable[[], T]) -> T:
        if not self._line.is_open:
            self._open()
        try:
            return action()
        except LostContact:
            self.close()
            raise
        except (PassingFault, ReadingLost):
            self._line.drain()
            raise
        except DeviceError:
            raise
        except BaseException:
            # A cancelled command's reply may still come. Starting afresh will show it up.
            self.close()
            raise

    def _open(self) -> None:
        self._line.open()
        try:
            info = self._identify()
            if self._info not in (None, info):
                raise self._fault("was swapped for another during the job; start the job again")
            self._set_up()
        except BaseException as error:
            try:
                if isinstance(error, Garbled):
                    self._line.drain()
            finally:
                self.close()
            raise
        self._info = info

    @contextmanager
    def _press_at_stake(self, faults: type[PassingFault] = PassingFault) -> Iterator[None]:
        """A quiet retry here could file the next sample's reading under this one's name."""
        try:
            yield
        except faults as fault:
            self._armed = False
            raise self._fault(
                "may have lost a reading; hold it on the same sample and press its button again",
                ReadingLost,
            ) from fault

    def _receive(self, seconds: float | None = None) -> str:
        line = self._line.receive(self._timeout or seconds or self.reply_seconds)
        if line is None:
            raise self._garbled(self._line.unread) if self._line.unread else self._silent()
        return line

    def _poll(self, look: Callable[[], T | None], seconds: float) -> T | None:
        """Look until there is something, often at first and then five times a second."""
        deadline, interval = time.monotonic() + seconds, 0.001
        while (found := look()) is None and (left := deadline - time.monotonic()) > 0:
            self._line.pause(min(interval, left))
            interval = min(interval * 4, 0.2)
        return found

    def _fetch_twice(self, fetch: Callable[[], T]) -> T:
        """No protocol here has a checksum, so a stored reading must arrive twice alike."""
        first = fetch()
        if fetch() != first:
            raise self._fault("sent two different copies of a reading; check the cable", Garbled)
        return first

    def _spectrum(self, fractions: Iterable[float]) -> tuple[float, ...]:
        values = tuple(fractions)
        if not all(LOWEST <= value <= HIGHEST for value in values):
            raise self._fault(
                "sent values that cannot be reflectances; check the cable and calibrate it again",
                Garbled,
            )
        return values

    def _fault(self, words: str, kind: type[DeviceError] = DeviceError) -> DeviceError:
        return kind(f"The {self._line} {words}.")

    def _refusal(self, code: str) -> DeviceError:
        kind, words = self.errors.get(code, (DeviceError, "reports a fault; see its manual"))
        return self._fault(f"{words} (code {code})", kind)

    def _silent(self) -> DeviceError:
        return self._fault(
            "does not answer; check its cable, and that it is on and set to remote control",
            LostContact,
        )

    def _garbled(self, reply: str) -> DeviceError:
        return self._fault(
            f"sent a garbled reply ({reply[:24]!a}); check the cable, the baud rate, "
            f"and that the device on this port is a {self.name}",
            Garbled,
        )

    def _wrong_instrument(self, found: str) -> DeviceError:
        return DeviceError(
            f"The device on {self._line.port} is {found}, not a {self.name}; "
            "correct the model or the port in the settings."
        )
