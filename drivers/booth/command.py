"""Lamps switched by running a program, such as the client of a smart plug."""

import os
import shlex
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from typing import IO

from drivers.booth.switch import LampSwitch
from drivers.errors import DeviceError
from drivers.traffic import Tape, TrafficBundle

EXITED = "exited"


class CommandSwitch(LampSwitch[Sequence[str]]):
    """Each command is a program and its arguments. No shell reads them."""

    key = "command lamp switch"

    def __init__(
        self,
        commands: Mapping[str, Sequence[str]],
        off_command: Sequence[str],
        deadline: float = 20.0,
        *,
        bundle: TrafficBundle | None = None,
    ) -> None:
        # A command may hold paths, hosts and passwords, so only how it ended is taped.
        super().__init__(commands, off_command, Tape(bundle, self.key, {"lamps": list(commands)}))
        self._deadline = deadline

    def close(self) -> None:
        """Nothing is held."""

    def _give(self, order: Sequence[str]) -> None:
        if not order:
            raise DeviceError("A lamp command is empty; correct it in the settings.")
        # A file, since a pipe would stay open for as long as any helper that the program leaves.
        with tempfile.TemporaryFile("w+", errors="replace") as output:
            try:
                status = self._run(order, output)
            except OSError as error:
                problem = f"could not start ({error.strerror})"
            except subprocess.TimeoutExpired:
                problem = f"did not finish in {self._deadline:g} s"
            else:
                self._tape.add(EXITED, status)
                if status == 0:
                    return
                output.seek(0)
                said = output.read().strip().rpartition("\n")[2][:200]
                problem = f"failed with status {status}" + (f" ({said!r})" if said else "")
        raise DeviceError(
            f"The lamp command `{shlex.join(order)}` {problem}; "
            "try it by hand, and correct it in the settings."
        )

    def _run(self, command: Sequence[str], output: IO[str]) -> int:
        with subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
        ) as process:
            try:
                return process.wait(self._deadline)
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)
