"""A serial port, with its faults in plain words."""

import errno
import termios
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import serial

from drivers.errors import DeviceError
from drivers.line import TICK, DeviceLine, LostContact

WRITE_SECONDS = 2.0


class SerialLine(DeviceLine):
    """8N1, locked against other users. `options` are those of any line."""

    def __init__(
        self,
        port: str,
        device: str,
        baud: int,
        *,
        rtscts: bool = False,
        xonxoff: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(port, device, **options)
        self._serial = serial.Serial(
            baudrate=baud,
            rtscts=rtscts,
            xonxoff=xonxoff,
            timeout=TICK,
            write_timeout=WRITE_SECONDS,
            exclusive=True,
        )
        self._serial.port = port

    @property
    def is_open(self) -> bool:
        return self._serial.is_open

    def close(self) -> None:
        if self.is_open and (self._serial.rtscts or self._serial.xonxoff):
            # Closing would wait half a minute for bytes that flow control holds back.
            with suppress(OSError, termios.error):
                self._serial.reset_output_buffer()
        self._serial.close()

    def set_baud(self, baud: int) -> None:
        with self._taping_faults(), self._watching():
            self._serial.baudrate = baud
        super().set_baud(baud)

    def has_modem_lines(self) -> bool:
        try:
            return self._serial.cts is not None
        except OSError:
            return False

    def _open(self) -> None:
        try:
            self._serial.open()
        except (OSError, ValueError, termios.error) as error:
            raise self._cannot_open(error) from error
        self._log("#", f"{self._serial.baudrate} baud")

    def _write(self, data: bytes) -> None:
        with self._watching():
            self._serial.write(data)

    def _read(self, *, wait: bool) -> bytes:
        with self._watching():
            data = self._serial.read(self._serial.in_waiting or int(wait))
            return data and data + self._serial.read(self._serial.in_waiting)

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
