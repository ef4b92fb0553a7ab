"""A line to a program that owns a device: its standard input and output."""

import os
import select
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from drivers.errors import DeviceError
from drivers.line import TICK, DeviceLine

END = "\x04"  # received once, when the program has ended
GOODBYE_SECONDS = 1.0


class ProgramLine(DeviceLine):
    """`missing` is the advice if the program is not there. `options` are those of any line."""

    def __init__(
        self,
        port: str,
        device: str,
        command: Sequence[str],
        environment: Mapping[str, str],
        missing: str,
        **options: Any,
    ) -> None:
        super().__init__(port, device, **options)
        self._command, self._environment, self._missing = command, environment, missing
        self._process: subprocess.Popen[bytes] | None = None
        self._ended = False

    @property
    def is_open(self) -> bool:
        return self._process is not None

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with process:  # closes its pipes, and waits for it
                process.terminate()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(GOODBYE_SECONDS)
                process.kill()

    def _open(self) -> None:
        try:
            self._process = subprocess.Popen(
                self._command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                bufsize=0,
                env={**os.environ, **self._environment},
            )
        except OSError as error:
            raise DeviceError(
                f"{self._command[0]} could not start ({error.strerror}); {self._missing}."
            ) from error
        self._ended = False

    def _write(self, data: bytes) -> None:
        assert self._process and self._process.stdin
        with suppress(BrokenPipeError):  # that it has ended shows in the answer
            self._process.stdin.write(data)

    def _read(self, *, wait: bool) -> bytes:
        assert self._process and self._process.stdout
        output = [] if self._ended else [self._process.stdout]
        if not select.select(output, [], [], TICK if wait else 0)[0]:
            return b""
        data = os.read(self._process.stdout.fileno(), 1 << 16)
        self._ended = not data and wait  # a look for stale output must not use the news up
        return END.encode() if self._ended else data
