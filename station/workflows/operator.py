"""How a workflow reports progress and asks for things."""

from dataclasses import dataclass
from enum import Enum, auto

from station.charts.layout import Chart
from station.errors import InputError
from station.imaging.raw import Frame
from station.spectra.types import Array

FLAT_BOARD, SAMPLE, WHITE_PLATE, ZERO_TRAP = "flat-board", "sample", "white-plate", "zero-trap"


@dataclass(frozen=True)
class Progress:
    text: str
    done: int = 0
    total: int = 0


@dataclass(frozen=True)
class Note:
    """Something worth keeping on screen or in the log."""

    text: str


@dataclass(frozen=True, eq=False)
class Exposed:
    """A frame was taken; `levels` is its white in each channel, with 1 at the safe limit."""

    lamp: str
    frame: Frame
    levels: Array


@dataclass(frozen=True, eq=False)
class NextPatch:
    """The instrument is waiting for this patch; `read` holds those that are done."""

    chart: Chart
    patch: str
    read: dict[str, Array]


Event = Progress | Note | Exposed | NextPatch


@dataclass(frozen=True, kw_only=True)
class Request:
    text: str
    # Expected to be so already, and the frames will show if it is not: nobody need be asked.
    assumed: bool = False


@dataclass(frozen=True)
class Place(Request):
    """Lay a chart, the flat board or a sample in the cabinet."""

    item: str


@dataclass(frozen=True)
class Aim(Request):
    """Hold the instrument to something."""

    item: str
    patch: str | None = None


@dataclass(frozen=True)
class SwitchLamp(Request):
    lamp: str | None


class Steer(Enum):
    """What the operator wants while the instrument waits for a patch."""

    MEASURE = auto()
    BACK = auto()
    FORWARD = auto()
    QUIT = auto()


class Operator:
    """Nobody: shows nothing, and has no hands. Each face of the station overrides what it can."""

    def report(self, event: Event) -> None:
        pass

    def checkpoint(self) -> None:
        """Called often during long work; raises CancelledError to stop it."""

    def ask(self, request: Request) -> None:
        """Return once the request has been carried out."""
        if not request.assumed:
            raise InputError(f"This needs a person at the cabinet, at a terminal: {request.text}")

    def confirm(self, question: str) -> bool:
        return False

    def retry(self, error: Exception) -> bool:
        """Whether to repeat the step that failed, keeping those before it."""
        return False

    def review_corners(self, frame: Frame, chart: Chart, found: Array | None) -> Array | None:
        """The corners to use, given those that were found, if any."""
        return found

    def steer(self) -> Steer | None:
        """Polled while the instrument waits for its button; never blocks."""
        raise InputError("Reading a chart needs a person at the instrument, at a terminal.")
