"""The camera as the station sees it: connect, capture and close, with bounded retries."""

import contextlib
import logging
import time
from collections.abc import Callable
from typing import Self, TypeVar

from drivers.camera.messages import STALE
from drivers.camera.process import POLL_SECONDS, CameraProcess
from drivers.camera.types import CameraInfo, DetectedCamera, HungError, KnownBody, PassingError
from drivers.errors import DeviceError

ATTEMPTS = 3
_DEADLINE = 20.0
_CLOSE_SECONDS = 2.0

_Result = TypeVar("_Result")
_log = logging.getLogger(__name__)


def detect() -> list[DetectedCamera]:
    """List the Nikons on USB, without opening them."""
    process = CameraProcess(lambda: None)
    try:
        return list(process.call("detect", seconds=_DEADLINE))
    finally:
        process.kill()


class Camera:
    """One Nikon; without `port` and `model`, the one on USB. Every failure is a DeviceError.

    `deadline` is the seconds allowed for an attempt, beyond twice its exposure. `checkpoint` is
    called while waiting and may raise to cancel; the next call then reconnects.
    """

    def __init__(
        self,
        port: str | None = None,
        model: str | None = None,
        *,
        deadline: float = _DEADLINE,
        checkpoint: Callable[[], None] | None = None,
    ) -> None:
        self._port, self._model, self._deadline = port, model, deadline
        self._checkpoint = checkpoint or (lambda: None)
        self._process: CameraProcess | None = None
        self._aperture: float | None = None
        self._known: KnownBody | None = None
        self._last_frame = b""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def connect(self, aperture: float) -> CameraInfo:
        """Set ISO 100, lossless NEF and `aperture`, and check the camera's dials and battery."""
        self._aperture = aperture
        return self._retry(lambda: self._open()[1])

    def capture(self, shutter: float) -> bytes:
        """Take one NEF at a shutter time that the camera offers."""
        if self._aperture is None:
            raise DeviceError("The camera is not connected: connect it before capturing.")
        return self._retry(lambda: self._capture(shutter))

    def close(self) -> None:
        process, self._process = self._process, None
        if process and process.alive:
            # A tidy goodbye gives the body its controls back, even after a cancellation.
            process.checkpoint = lambda: None
            with contextlib.suppress(DeviceError):
                process.call("close", seconds=_CLOSE_SECONDS)
            process.kill()

    def _open(self) -> tuple[CameraProcess, CameraInfo]:
        self.close()
        self._process = process = CameraProcess(self._checkpoint)
        request = self._port, self._model, self._aperture, self._known
        info, self._known = process.call("connect", *request, seconds=self._deadline)
        return process, info

    def _capture(self, shutter: float) -> bytes:
        process = self._process or self._open()[0]
        # Noise reduction, on a body where it cannot be turned off, doubles the exposure.
        frame: bytes = process.call("capture", shutter, seconds=2 * shutter + self._deadline)
        # For bodies that cannot stamp their frames: no two real exposures are alike.
        if frame == self._last_frame:
            raise PassingError(STALE)
        self._last_frame = frame
        return frame

    def _retry(self, action: Callable[[], _Result]) -> _Result:
        """After any failure the connection is dropped, so the next attempt starts afresh."""
        failures = 0
        while True:
            try:
                return action()
            except BaseException as error:
                self.close()
                failures += 1
                # A body that hangs again after one reconnection needs a power cycle.
                limit = 2 if isinstance(error, HungError) else ATTEMPTS
                if not isinstance(error, PassingError) or failures >= limit:
                    raise
                _log.info("Reconnecting to the camera after: %s", error)
            # The last attempt waits for a camera that is still coming back onto the bus.
            self._pause((failures - 1) * self._deadline / 10)

    def _pause(self, seconds: float) -> None:
        self._checkpoint()
        for _ in range(round(seconds / POLL_SECONDS)):
            time.sleep(POLL_SECONDS)
            self._checkpoint()
