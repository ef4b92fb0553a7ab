"""A serial port that carries lines of text, with deadlines and faults in plain words."""

import errno
import re
import termios
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import TextIO

import serial

from drivers.errors import DeviceError

TICK = 0.05  # seconds between looks at a deadline
WRITE_SECONDS = 2.0
WHOLE_LINE = re.compile(rb"[\r\n]*([^\r\n]+)[\r\n]")


class PassingFault(DeviceError):
    """A fault that another try may cure."""


class LostContact(PassingFault):
    """The device is silent, or its port has gone."""


class SerialLine:
    """8N1, locked against other users. `device` names what is on the port, for messages."""

    def __init__(
        self,
        port: str,
        device: str,
        baud: int,
        *,
        rtscts: bool = False,
        traffic: TextIO | None = None,
        checkpoint: Callable[[], None] | None = None,
    ) -> None:
        self.port, self.device = port, device
        self._traffic, self._checkpoint = traffic, checkpoint
        self._received = b""
        self._serial = serial.Serial(
            baudrate=baud, rtscts=rtscts, timeout=TICK, write_timeout=WRITE_SECONDS, exclusive=True
        )
        self._serial.port = port

    def __str__(self) -> str:
        return f"{self.device} on {self.port}"

    @property
    def is_open(self) -> bool:
        return self._serial.is_open

    def open(self) -> None:
        try:
            self._serial.open()
        except (OSError, ValueError, termios.error) as error:
            raise self._cannot_open(error) from error
        self._received = b""
        self._record("#", f"opened {self.port} at {self._serial.baudrate} baud")

    def close(self) -> None:
        if self.is_open and self._serial.rtscts:
            # Closing would wait half a minute for bytes that flow control holds back.
            with suppress(OSError, termios.error):
                self._serial.reset_output_buffer()
        self._serial.close()

    def set_baud(self, baud: int) -> None:
        with self._watching():
            self._serial.baudrate = baud
        self._record("#", f"{baud} baud")

    def has_modem_lines(self) -> bool:
        try:
            return self._serial.cts is not None
        except OSError:
            return False

    def send(self, message: str | bytes) -> None:
        """Send a line of text, or bytes as they are. Anything unread is stale, and is dropped."""
        data = message.encode() + b"\r\n" if isinstance(message, str) else message
        with self._watching():
            self._read(self._serial.in_waiting)
            self._received = b""
            self._record(">", repr(data))
            self._serial.write(data)

    def receive(self, seconds: float) -> str | None:
        """The next line that is not empty, or None if none is complete in time."""
        deadline = time.monotonic() + seconds
        while not (line := WHOLE_LINE.match(self._received)):
            if time.monotonic() > deadline:
                return None
            self._listen()
        self._received = self._received[line.end() :]
        return line[1].decode("latin-1")

    @property
    def unread(self) -> str:
        """What has arrived and has not been returned as a line."""
        return self._received.strip(b"\r\n").decode("latin-1")

    def wait(self, seconds: float) -> bool:
        """Whether the device starts to send within this time."""
        deadline = time.monotonic() + seconds
        while not self.unread:
            self._listen()
            if time.monotonic() > deadline:
                break
        return bool(self.unread)

    def drain(self) -> None:
        """Let the rest of a bad reply go by, so that it is not taken for the next one."""
        deadline = time.monotonic() + 2.0
        while self.is_open and self._listen() and time.monotonic() < deadline:
            pass

    def pause(self, seconds: float) -> None:
        """Sleep, but let the caller cancel."""
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self._allow_cancel()
            time.sleep(min(left, TICK))

    def _allow_cancel(self) -> None:
        if self._checkpoint:
            self._checkpoint()

    def _listen(self) -> bool:
        self._allow_cancel()
        with self._watching():
            return self._read(self._serial.in_waiting or 1)

    def _read(self, count: int) -> bool:
        data = self._serial.read(count)
        if data:
            data += self._serial.read(self._serial.in_waiting)
            self._record("<", repr(data))
            self._received += data
        return bool(data)

    def _record(self, mark: str, text: str) -> None:
        if self._traffic:
            print(f"{datetime.now():%H:%M:%S.%f}"[:-3], mark, text, file=self._traffic, flush=True)

    @contextmanager
    def _watching(self) -> Iterator[None]:
        try:
            yield
        except (OSError, termios.error) as error:
            self.close()
            raise LostContact(
                f"The connection to the {self} was lost; check its cable and its power."
            ) from error

    def _cannot_open(self, error: Exception) -> DeviceError:
        port = f"The {self.device}'s port {self.port}"
        match getattr(error, "errno", None):
            case errno.ENOENT | errno.ENODEV | errno.ENXIO | errno.EIO:
                return LostContact(
                    f"{port} is not there; plug the device in, or correct the port in the settings."
                )
            case errno.EACCES | errno.EPERM:
                return DeviceError(
                    f"{port} needs a permission that you lack; join the group that owns it "
                    "(usually `sudo usermod -aG dialout $USER`) and log in again."
                )
            case errno.EBUSY | errno.EAGAIN:
                return DeviceError(f"{port} is in use; close the other program that has it open.")
        return DeviceError(
            f"{port} is not a serial port that runs at {self._serial.baudrate} baud; "
            "correct it in the settings."
        )
