"""A simulated device at the far end of a pty, which can be unplugged and plugged in again."""

import os
import select
import shutil
import tempfile
import threading
import tty
from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path
from typing import ClassVar, Self

TICK = 0.02  # seconds before a change of faults is noticed


class PtyDevice(ABC):
    """Serves on a thread. Its port is a link, so that it keeps its name when plugged in again."""

    unplugged_fault: ClassVar[str]

    def __init__(self, faults: set[str]) -> None:
        self.faults = faults
        self.port = ""
        self._lock = threading.Lock()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._plugged = False
        self._heard = b""

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        self._link = Path(tempfile.mkdtemp(prefix="station-sim-")) / "tty"
        self.port = str(self._link)
        self._follow_plug()
        self._thread.start()

    def stop(self) -> None:
        if self._thread.is_alive():
            self._stopping.set()
            self._thread.join()

    def catch_up(self) -> None:
        """Act on all that the host has sent, as a real device would have by now."""
        with self._lock:
            if self._plugged:
                self._listen()

    @abstractmethod
    def _hear(self, line: str) -> None:
        """Act on one line from the host."""

    def _write(self, data: bytes) -> None:
        if self._plugged:
            with suppress(BlockingIOError):  # as on a wire, what nobody reads is lost
                os.write(self._device_end, data)

    def _serve(self) -> None:
        try:
            while not self._stopping.is_set():
                waiting = select.select([self._device_end] if self._plugged else [], [], [], TICK)
                with self._lock:
                    self._follow_plug()
                    if waiting[0] and self._plugged:
                        self._listen()
        finally:
            with self._lock:
                self._unplug()
            shutil.rmtree(self._link.parent)

    def _listen(self) -> None:
        with suppress(BlockingIOError):  # the host may flush what it has just sent
            self._heard += os.read(self._device_end, 4096)
        *lines, self._heard = self._heard.replace(b"\r", b"\n").split(b"\n")
        for line in filter(None, lines):
            self._hear(line.decode("latin-1"))

    def _follow_plug(self) -> None:
        if self.unplugged_fault in self.faults:
            self._unplug()
        elif not self._plugged:
            # We hold the host's end too, or ours would fail whenever no host has it open.
            self._device_end, self._host_end = os.openpty()
            tty.setraw(self._host_end)
            os.set_blocking(self._device_end, False)
            self._link.symlink_to(os.ttyname(self._host_end))
            self._plugged, self._heard = True, b""

    def _unplug(self) -> None:
        if self._plugged:
            self._plugged = False
            self._link.unlink()
            os.close(self._device_end)
            os.close(self._host_end)
