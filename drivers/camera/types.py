"""What passes between the camera's process and its parent."""

from typing import NamedTuple

from drivers.errors import DeviceError

ISO = 100


class CameraInfo(NamedTuple):
    model: str
    serial: str
    firmware: str
    battery_percent: int | None
    library: str
    shutter_times: tuple[float, ...]


class DetectedCamera(NamedTuple):
    model: str
    port: str


class Exposure(NamedTuple):
    """What a frame was asked to be. `stamp` is None where the body cannot attach a comment."""

    shutter: float
    aperture: float
    stamp: str | None


class KnownBody(NamedTuple):
    """What outlives a lost connection: which body it was, and its owner's comment settings."""

    serial: str
    comment: dict[str, str]


class PassingError(DeviceError):
    """A fault that a fresh connection may clear. The message says what to do if it does not."""


class HungError(PassingError):
    """The camera overran its deadline."""
