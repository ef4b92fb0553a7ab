"""Refusals. Each message is one sentence that says what is wrong and what to do."""


class InputError(Exception):
    """Bad input or usage: exit code 2."""


class FrameError(InputError):
    """A frame that cannot be trusted: clipped, dark, under the wrong lamp, without a chart."""


class BusyError(Exception):
    """Another process is using the station: exit code 3."""


class CancelledError(Exception):
    """The operator stopped the work."""
