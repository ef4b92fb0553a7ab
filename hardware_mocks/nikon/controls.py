"""The body's dials and menus, as PTP device properties."""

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
_APERTURES = (
    280, 320, 350, 400, 450, 500, 560, 630, 710, 800, 900, 1000, 1100, 1300, 1400, 1600, 1800,
    2000, 2200,
)
# fmt: on
_BULB = 0xFFFFFFFF
_AUTOMATIC = 0x8010
_OFF_ON = range(2)


class Controls:
    """They start as a photographer would leave them: JPEG, auto ISO, noise reduction."""

    def __init__(self, model: Model) -> None:
        if model.vendor_properties:
            self._times = {top << 16 | bottom: top / bottom for top, bottom in _SHUTTER_RATIOS}
        else:
            self._times = {10_000 * top // bottom: top / bottom for top, bottom in _SHUTTER_RATIOS}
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
            0xD06B: Number("B", 1, _OFF_ON),  # long-exposure noise reduction
            0xD090: self.comment,
            0xD091: self.attach_comment,
            0xD0C0: Number("B", 1, _OFF_ON),  # bracketing
            0xD100: self.shutter,
            0xD101: Number("B", 0, _OFF_ON, writable=False),  # mains power
            0xD149: Number("B", model.bit_depths[0], model.bit_depths),
        }
        self.properties = standard | (vendor if model.vendor_properties else {0x500D: self.shutter})

    def follow(self, faults: set[str]) -> list[int]:
        """Move the physical controls to where the faults put them; return the codes that moved."""
        before = {code: item.value for code, item in self.properties.items()}
        self.battery.value = 5 if "camera-low-battery" in faults else 100
        self.focus.value = _AUTOMATIC if "camera-autofocus" in faults else 1
        self.release.value = 2 if "camera-burst" in faults else 1
        self.mode.value = _AUTOMATIC if "camera-not-in-m" in faults else 1
        self.shutter.writable = self.aperture.writable = self.mode.value == 1
        return [code for code, item in self.properties.items() if item.value != before[code]]

    @property
    def nominal_seconds(self) -> float:
        return self._times[self.shutter.value]
