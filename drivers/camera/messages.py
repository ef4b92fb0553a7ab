"""libgphoto2's error codes as sentences for the operator."""

from drivers.camera.types import PassingError

POWER_CYCLE = "switch the camera off and on, check its cable and power, and try again."
STALE = f"The camera sent a stale frame of an earlier exposure: {POWER_CYCLE}"
NOT_FOUND = "No Nikon camera was found: switch it on and check its USB cable."
_RELEASE = (
    "close any program that uses it, run `gio mount -s gphoto2` to make the desktop let go, "
    "and plug it in again."
)
_LINK_LOST = f"The link to the camera was lost: {POWER_CYCLE}"
_SENTENCES = {
    -7: _LINK_LOST,
    -10: _LINK_LOST,
    -34: _LINK_LOST,
    -35: _LINK_LOST,
    -52: _LINK_LOST,
    -53: f"Another program has claimed the camera: {_RELEASE}",
    -60: f"Another program has locked the camera: {_RELEASE}",
    -105: NOT_FOUND,
    -110: f"The camera stays busy: {POWER_CYCLE}",
}


def explain(code: int, detail: str, *, connecting: bool) -> PassingError:
    """`detail` is the library's own text, which alone tells one general error from another."""
    if code in _SENTENCES:
        return PassingError(_SENTENCES[code])
    detail = " ".join(detail.split()).rstrip(".")
    if connecting:
        return PassingError(
            f"The camera did not accept the connection ({detail}): switch it off and on and "
            f"check its cable; if another program has claimed it, {_RELEASE}"
        )
    return PassingError(f"The camera failed ({detail}): {POWER_CYCLE}")
