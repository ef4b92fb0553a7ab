"""Hardware faults."""


class DeviceError(Exception):
    """A device failed. The message is one sentence that says what to do."""
