"""The simulated bodies, and the ways in which they differ."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Model:
    gphoto_name: str
    qualities: tuple[int, ...]
    nef_quality: int
    black: int
    masked_columns: int = 0
    serial_digits: int = 32
    bit_depths: tuple[int, int] = (0, 1)
    mirrorless: bool = False
    vendor_properties: bool = True
    long_codes: bool = False  # it lists them by operation 9439, with 32 bits for each
    live_view: bool = True
    # Without the older operation too, libgphoto2 asks a Z body for events only in a capture.
    old_events: bool = True


_STARRED_QUALITIES = tuple(range(14))

MODELS = {
    "D7000": Model(
        "Nikon DSC D7000 (PTP mode)",
        qualities=(0, 1, 2, 4, 5, 6, 7),
        nef_quality=4,
        black=0,
        masked_columns=44,
        serial_digits=7,
    ),
    "D850": Model("Nikon DSC D850", _STARRED_QUALITIES, nef_quality=7, black=400),
    "Z 6": Model(
        "Nikon Z6", _STARRED_QUALITIES, nef_quality=7, black=1008, mirrorless=True, old_events=False
    ),
    # libgphoto2 has no labels for this body: its "NEF (Raw)" selects JPEG.
    "Z f": Model(
        "Nikon Zf",
        _STARRED_QUALITIES,
        nef_quality=7,
        black=1008,
        bit_depths=(12, 14),
        mirrorless=True,
    ),
    # No dump shows its vendor properties, so they are those of the other Z bodies.
    "Z 9": Model(
        "Nikon Z9",
        _STARRED_QUALITIES,
        nef_quality=7,
        black=1008,
        mirrorless=True,
        long_codes=True,
    ),
}
