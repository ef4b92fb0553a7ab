"""What a reader or writer has to say of a file that it did not refuse."""

from collections.abc import Callable

from station.errors import StationError


class Notice(StationError):
    """A sentence in pieces, like a refusal, so that `explain` can word it. It is never raised."""


Notify = Callable[[Notice], None]
