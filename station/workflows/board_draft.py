"""The flat board's result, kept so that a calibration that fails later need not repeat it."""

import hashlib
import time
from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel, ValidationError

from profiles.store import Identity
from station.files import write_whole
from station.imaging.flat import FlatField
from station.workflows.home import Home
from station.workflows.profile import Optics

_KEPT_SECONDS = 3600


class Board(BaseModel):
    optics: Optics
    shutters: dict[str, float]
    gains: dict[str, list[list[list[float]]]]
    outlines: dict[str, list[list[float]]]

    @property
    def flats(self) -> dict[str, FlatField]:
        return {
            lamp: FlatField(self.optics.frame_size, np.array(gain), np.array(self.outlines[lamp]))
            for lamp, gain in self.gains.items()
        }


class BoardDraft:
    def __init__(self, home: Home, identity: Identity, lamps: Sequence[str]) -> None:
        key = hashlib.sha256(repr((identity, lamps)).encode()).hexdigest()[:12]
        self._path = home.root / f".board-{key}.json"

    def save(self, board: Board) -> None:
        write_whole(self._path, board.model_dump_json())

    def load(self) -> Board | None:
        try:
            if time.time() - self._path.stat().st_mtime > _KEPT_SECONDS:
                return None
            return Board.model_validate_json(self._path.read_bytes())
        except (FileNotFoundError, ValidationError):
            return None

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)
