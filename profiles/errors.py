"""What the store refuses. Each message says what is wrong and what to do."""


class StoreError(Exception):
    """A request that the store cannot meet."""


class DamagedError(StoreError):
    """A stored file is not what was written."""


class NewerFormatError(StoreError):
    """A file written by a later release."""

    def __init__(self, subject: str, found: int) -> None:
        super().__init__(
            f"{subject} has format {found}, which is newer than this release reads: "
            "upgrade spectral-station."
        )
