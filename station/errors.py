"""Refusals. Each message is one sentence that says what is wrong and what to do."""

import errno


class InputError(Exception):
    """Bad input or usage: exit code 2."""


class FrameError(InputError):
    """A frame that cannot be trusted: clipped, dark, under the wrong lamp, without a chart."""


class BusyError(Exception):
    """Another process is using the station: exit code 3."""


class CancelledError(Exception):
    """The operator stopped the work."""


def explain(error: Exception) -> str:
    """Our own errors are sentences already; the system's are not."""
    if not isinstance(error, OSError):
        return str(error)
    where = f"Cannot use {error.filename}" if error.filename else "Cannot go on"
    full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    remedy = "; make room on the disk, and try again" if full else ""
    return f"{where}: {error.strerror or error}{remedy}."
