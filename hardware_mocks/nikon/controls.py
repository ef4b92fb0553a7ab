"""The body's dials and menus, as PTP device properties."""

import math

from hardware_mocks.nikon.models import Model
from hardware_mocks.nikon.ptp import Number, Text

# fmt: off
_SHUTTER_RATIOS = (
    *((1, n) for n in (
        8000, 6400, 5000, 4000, 3200, 2500, 2000, 1600, 1250, 1000, 800, 640, 500, 400, 320, 250,
        200, 160, 125, 100, 80, 60, 50, 40, 30, 25, 20, 15, 13, 10, 8, 6, 5, 4, 3,
    )),
    (10, 25), (1, 2), (10, 16), (10, 13), (1, 1), (13, 10), (16, 10), (2, 1), (25, 10),
    *((n, 1) for n in (3, 4, 5, 6, 8, 10, 13, 15, 20, 25, 30)),
)
_HALF_STOP_RATIOS = (
    *((1, n) for n in (
        8000, 6000, 4000, 3000, 2000, 1500, 1000, 750, 500, 350, 250, 180, 125, 90, 60, 45, 30, 20,
        15, 10, 8, 6, 4, 3, 2,
    )),
    (10, 15), (1, 1), (15, 10), *((n, 1) for n in (2, 3, 4, 6, 8, 10, 15, 20, 30)),
)
_HALF_STOP_APERTURES = (280, 330, 400, 480, 560, 670, 800, 950, 1100, 1300, 1600, 1900, 2200)
_APERTURES = (
    280, 320, 350, 400, 450, 500, 560, 630, 710, 800, 900, 1000, 1100, 1300, 1400, 1600, 1800,
    2000, 2200,
)
# fmt: on
_BULB = 0xFFFFFFFF
_DIAL_SECONDS = 1 / 250
_AUTOMATIC = 0x8010
_OFF_ON = range(2)


class Controls:
    """They start as a photographer would leave them: JPEG, auto ISO, noise reduction."""

    def __init__(self, model: Model) -> None:
        self._exact_shutter = model.vendor_properties
        self._times = self._codes(_SHUTTER_RATIOS)
        self._situation: object = None
        self.battery = Number("B", 100, range(1, 101), writable=False)
        self.quality = Number("B", 2, model.qualities)
        self.aperture = Number("H", 400, _APERTURES)
        self.focus = Number("H", 1, (1, _AUTOMATIC), writable=False)
        self.mode = Number("H", 1, (1, 2, 3, 4, _AUTOMATIC), writable=False)
        self.iso = Number("H", 400, (100, 200, 400, 800, 1600, 3200, 6400))
        self.release = Number("H", 1, (1, 2), writable=False)
        self.shutter = Number("I", min(self._times), (*self._times, _BULB))
        self.comment = Text("")
        self.attach_comment = Number("B", 0, _OFF_ON)
        self.step = Number("B", 0, (0, 1))  # thirds, halves
        self.medium = Number("B", 0, (0, 1))  # card, memory
        self.live_view = Number("B", 0, _OFF_ON, writable=False)
        self.live_view_obstacles = Number("I", 0, (0,), writable=False)
        standard: dict[int, Number | Text] = {
            0x5001: self.battery,
            0x5004: self.quality,
            0x5007: self.aperture,
            0x500A: self.focus,
            0x500E: self.mode,
            0x500F: self.iso,
            0x5013: self.release,
        }
        vendor: dict[int, Number | Text] = {
            0xD016: Number("B", 1, range(2)),  # lossy compression
            0xD054: Number("B", 1, _OFF_ON),  # auto ISO
            0xD056: self.step,
            0xD06B: Number("B", 1, _OFF_ON),  # long-exposure noise reduction
            0xD090: self.comment,
            0xD091: self.attach_comment,
            0xD0C0: Number("B", 1, _OFF_ON),  # bracketing
            0xD100: self.shutter,
            0xD101: Number("B", 0, _OFF_ON, writable=False),  # mains power
            0xD10B: self.medium,
            0xD149: Number("B", model.bit_depths[0], model.bit_depths),
            0xD1A2: self.live_view,
            0xD1A4: self.live_view_obstacles,
        }
        self.properties = standard | (vendor if model.vendor_properties else {0x500D: self.shutter})

    def follow(self, faults: set[str]) -> list[int]:
        """Move the physical controls to where the faults put them; return the codes that moved."""
        situation = frozenset(faults), self.step.value
        if situation == self._situation:
            return []
        self._situation = situation
        before = {code: item.describe() for code, item in self.properties.items()}
        if "camera-half-stops" in faults:
            faults.discard("camera-half-stops")
            self.step.value = 1
        halves, dial = self.step.value == 1, "camera-shutter-dial" in faults
        self._times = self._codes(_HALF_STOP_RATIOS if halves else _SHUTTER_RATIOS)
        self.aperture.choices = _HALF_STOP_APERTURES if halves else _APERTURES
        # With a dial in charge, the exact shutter property has one value, which is no time.
        self.shutter.choices = (_BULB,) if dial else (*self._times, _BULB)
        for control in self.shutter, self.aperture:
            if control.value not in control.choices:
                control.value = control.choices[0]
        self.battery.value = 5 if "camera-low-battery" in faults else 100
        self.focus.value = _AUTOMATIC if "camera-autofocus" in faults else 1
        self.release.value = 2 if "camera-burst" in faults else 1
        self.mode.value = _AUTOMATIC if "camera-not-in-m" in faults else 1
        self.aperture.writable = self.mode.value == 1
        self.shutter.writable = self.mode.value == 1 and not dial
        return [code for code, item in self.properties.items() if item.describe() != before[code]]

    def _codes(self, ratios: tuple[tuple[int, int], ...]) -> dict[int, float]:
        if self._exact_shutter:
            return {top << 16 | bottom: top / bottom for top, bottom in ratios}
        return {10_000 * top // bottom: top / bottom for top, bottom in ratios}

    @property
    def nominal_seconds(self) -> float:
        return self._times.get(self.shutter.value, _DIAL_SECONDS)

    @property
    def true_seconds(self) -> float:
        """The shutter runs in exact thirds or halves of a stop; its labels are rounded."""
        steps = 2 if self.step.value else 3
        return float(2 ** (round(steps * math.log2(self.nominal_seconds)) / steps))
