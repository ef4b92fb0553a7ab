"""Sets a Nikon up for measuring and takes checked frames, inside the camera's own process.

Properties go by their PTP codes, because libgphoto2's labels are wrong for some bodies.
"""

import contextlib
import math
import uuid
from collections.abc import Iterable

from drivers.camera import frames
from drivers.camera.link import Link, detect, library_version, locate
from drivers.camera.messages import POWER_CYCLE
from drivers.camera.types import ISO, CameraInfo, Exposure, KnownBody, PassingError
from drivers.errors import DeviceError

BATTERY = "5001"
QUALITY = "5004"
APERTURE = "5007"
FOCUS_MODE = "500a"
COARSE_SHUTTER = "500d"
EXPOSURE_MODE = "500e"
SENSITIVITY = "500f"
RELEASE_MODE = "5013"
COMPRESSION = "d016"
AUTO_ISO = "d054"
NOISE_REDUCTION = "d06b"
COMMENT = "d090"
ATTACH_COMMENT = "d091"
BRACKETING = "d0c0"
SHUTTER = "d100"
MAINS_POWER = "d101"
BIT_DEPTH = "d149"

_ESSENTIAL = {QUALITY, APERTURE, FOCUS_MODE, EXPOSURE_MODE, SENSITIVITY, RELEASE_MODE}
_MANUAL_CONTROLS = {
    EXPOSURE_MODE: "The camera is not in manual exposure: turn its mode dial to M.",
    FOCUS_MODE: "The camera is set to autofocus: focus once, then switch body and lens to M.",
    RELEASE_MODE: "The camera is not in single-shot release: turn its release mode dial to S.",
}
# A body with a nearly flat battery stays busy for ever instead of refusing.
_LOW_BATTERY_PERCENT = 20
# Shutter labels differ from the true thirds of a stop by up to 7 %.
_SHUTTER_TOLERANCE = 0.075


class Nikon:
    detect = staticmethod(detect)

    def __init__(self) -> None:
        self._link = Link()

    def connect(
        self, port: str | None, model: str | None, aperture: float, known: KnownBody | None
    ) -> tuple[CameraInfo, KnownBody]:
        """Open and set up the camera; on a reconnection, it must be the `known` body."""
        link = self._link
        link.open(locate(port, model, may_have_moved=known is not None))
        self._names = link.names()
        name, serial = link.read("cameramodel"), link.read("serialnumber").lstrip("0")
        self._shutter_name = SHUTTER if SHUTTER in self._names else COARSE_SHUTTER
        if not self._names >= {*_ESSENTIAL, self._shutter_name}:
            raise DeviceError(
                f"The {name} does not let a computer set its exposure and image quality: "
                "use a Nikon DSLR or Z body, with its USB mode set to MTP/PTP."
            )
        if known and known.serial != serial:
            raise DeviceError(
                f"Camera {serial} is connected in place of {known.serial}: "
                "connect the first one again, or start over."
            )
        link.drain_events()
        battery = self._check_controls()
        self._apertures = {int(code) / 100: code for code in link.choices(APERTURE)}
        self._shutters = _shutter_codes(self._shutter_name, link.choices(self._shutter_name))
        self._aperture = _offered(aperture, self._apertures, "f/{:g}", tolerance=0.02)
        self._set_up()
        self._known = known or KnownBody(serial, self._read_comment())
        info = CameraInfo(
            model=name,
            serial=serial,
            firmware=link.read("deviceversion"),
            battery_percent=battery,
            library=library_version(),
            shutter_times=tuple(sorted(self._shutters)),
        )
        return info, self._known

    def capture(self, seconds: float) -> bytes:
        shutter = _offered(seconds, self._shutters, "{:.4g} s", tolerance=_SHUTTER_TOLERANCE)
        self._link.drain_events()
        self._check_controls()
        self._set_up()
        self._set("the shutter time", self._shutter_name, self._shutters[shutter])
        asked = Exposure(shutter, self._aperture, self._stamp())
        self._link.drain_events()
        try:
            data = self._link.capture()
        finally:
            self._restore_comment()
        self._link.drain_events()
        frames.verify(data, asked)
        return data

    def close(self) -> None:
        self._link.close()

    def _check_controls(self) -> int | None:
        """Refuse what only a hand on the camera can put right; return the battery's charge."""
        battery = self._battery_percent()
        if battery is not None and battery < _LOW_BATTERY_PERCENT:
            raise DeviceError(
                f"The camera's battery is at {battery} %: charge it, or use a mains adapter."
            )
        for name, advice in _MANUAL_CONTROLS.items():
            if not self._link.ensure(name, "1"):
                raise DeviceError(advice)
        return battery

    def _battery_percent(self) -> int | None:
        on_mains = MAINS_POWER in self._names and self._link.read(MAINS_POWER) == "1"
        return None if on_mains or BATTERY not in self._names else int(self._link.read(BATTERY))

    def _set_up(self) -> None:
        link = self._link
        self._set("capture to memory", "capturetarget", "Internal RAM")
        self._set("autofocus off", "autofocus", "Off")
        self._set("NEF quality", QUALITY, _nef_quality(link.choices(QUALITY)))
        # Entry-level bodies offer no choice of compression or depth.
        if COMPRESSION in self._names and "0" in link.choices(COMPRESSION):
            self._set("lossless compression", COMPRESSION, "0")
        if BIT_DEPTH in self._names:
            self._set("14-bit depth", BIT_DEPTH, max(link.choices(BIT_DEPTH), key=int))
        self._set("auto ISO off", AUTO_ISO, "0")
        self._set("long-exposure noise reduction off", NOISE_REDUCTION, "0")
        self._set("bracketing off", BRACKETING, "0")
        self._set(f"ISO {ISO}", SENSITIVITY, str(ISO))
        self._set(f"f/{self._aperture:g}", APERTURE, self._apertures[self._aperture])

    def _set(self, meaning: str, name: str, value: str) -> None:
        if name in self._names and not self._link.ensure(name, value):
            raise PassingError(
                f"The camera did not accept {meaning}: close its menus, {POWER_CYCLE}"
            )

    def _stamp(self) -> str | None:
        """Have the camera write a fresh mark into the next frame, which no earlier one can bear."""
        if not self._known.comment:
            return None
        stamp = str(uuid.uuid4())  # 36 characters, exactly the size of a Nikon's comment
        self._set("an image comment", COMMENT, stamp)
        self._set("an image comment", ATTACH_COMMENT, "1")
        return stamp

    def _read_comment(self) -> dict[str, str]:
        names = COMMENT, ATTACH_COMMENT
        return {name: self._link.read(name) for name in names} if self._names >= {*names} else {}

    def _restore_comment(self) -> None:
        # A failure here must neither cost a good frame nor hide why a capture failed.
        with contextlib.suppress(DeviceError):
            for name, value in self._known.comment.items():
                self._link.ensure(name, value)


def _nef_quality(codes: list[str]) -> str:
    """Older bodies count to 7 and have NEF at 4; newer ones count further and have it at 7."""
    return "7" if max(map(int, codes)) > 7 else "4"


def _shutter_codes(name: str, codes: list[str]) -> dict[float, str]:
    if name == COARSE_SHUTTER:
        # Truncated tenths of a millisecond, which cannot tell times under 1/500 s apart well.
        return {int(code) / 10_000: code for code in codes if 20 <= int(code) <= 300_000}
    # Numerator << 16 | denominator; bulb, time and flash sync have 0xFFFF on top.
    ratios = {code: divmod(int(code) & 0xFFFFFFFF, 1 << 16) for code in codes}
    return {top / bottom: code for code, (top, bottom) in ratios.items() if 0 < top < 0xFFFF}


def _offered(wanted: float, values: Iterable[float], label: str, *, tolerance: float) -> float:
    nearest = min(values, key=lambda value: abs(value - wanted))
    if not math.isclose(nearest, wanted, rel_tol=tolerance):
        raise DeviceError(
            f"The camera does not offer {label.format(wanted)}: "
            f"choose a value it has, such as {label.format(nearest)}."
        )
    return nearest
