"""The flat board's frames, from the camera or from raw files."""

import time
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ValidationError

from station.errors import FrameError, InputError
from station.files import write_whole
from station.imaging import checks
from station.imaging.box import Box
from station.imaging.flat import FlatField, from_board
from station.imaging.means import region_means
from station.imaging.raw import Frame, read_frame
from station.workflows.bench import Bench
from station.workflows.chart_shots import DIMMEST_WHITE, ChartShots
from station.workflows.operator import FLAT_BOARD, Place, Progress
from station.workflows.profile import Optics
from station.workflows.references import fingerprint
from station.workflows.shooting import FIRST_SHUTTER, StrayLight, exposed_pair

_DRAFT_SECONDS = 3600
_MOST_TINT = 0.3  # of a white or grey board against the chart's white


class Board(BaseModel):
    """What one frame of the board showed."""

    optics: Optics
    shutter: float
    colour: list[float]
    gain: list[list[list[float]]]
    outline: list[list[float]]

    @classmethod
    def of(cls, frame: Frame, lamp: str) -> "Board":
        middle = region_means(frame, [Box.central(frame.size)])
        checks.require_unclipped(middle, ["The flat board"], lamp, "use a shorter shutter time")
        flat = from_board(frame)
        if middle.rgb.max() < DIMMEST_WHITE:
            raise FrameError(f"The flat board is too dark under {lamp}: use a longer shutter time.")
        return cls(
            optics=Optics.of(frame),
            shutter=frame.shutter,
            colour=middle.rgb[0].tolist(),
            gain=flat.gain.tolist(),
            outline=flat.outline.tolist(),
        )


class _Draft(BaseModel):
    boards: dict[str, Board]


def shoot_boards(bench: Bench) -> dict[str, Board]:
    """By lamp. They are kept for an hour, so that a calibration that fails later can go on."""
    if (kept := _kept(bench)) and bench.operator.confirm(
        "The last calibration stopped after its flat board. Use those frames? "
        "Say no if the camera or a lamp has been moved since."
    ):
        return kept
    lamps, boards = bench.settings.lamps.names, dict[str, Board]()
    dark = StrayLight(bench, lamps)

    def under(lamp: str) -> None:
        dark.before(lamp)
        bench.light(lamp, warm_up=True)
        bench.operator.report(Progress(f"Flat board under {lamp}", lamps.index(lamp), len(lamps)))
        _, frame = exposed_pair(bench, lamp, FIRST_SHUTTER)
        dark.require_none(frame, lamp)
        shot = boards | {lamp: Board.of(frame, lamp)}
        checks.require_distinct_lamps({name: np.array(each.colour) for name, each in shot.items()})
        boards.update(shot)

    bench.ask(Place(FLAT_BOARD, text="Lay the flat board over the whole measuring area."))
    for lamp in lamps:
        bench.step(partial(under, lamp))
    write_whole(_draft(bench), _Draft(boards=boards).model_dump_json())
    return boards


def forget_boards(bench: Bench) -> None:
    _draft(bench).unlink(missing_ok=True)


def read_boards(files: Mapping[str, Path]) -> dict[str, Board]:
    return {lamp: Board.of(read_frame(path), lamp) for lamp, path in files.items()}


def flat_fields(boards: Mapping[str, Board], shots: ChartShots) -> dict[str, FlatField]:
    """Refuses boards that were not shot as the chart was."""
    if boards and set(boards) != set(shots.lamps):
        raise InputError(f"Give one flat board frame for each lamp: {', '.join(shots.lamps)}.")
    for lamp, board in boards.items():
        board.optics.require(shots.training[lamp].frame, "the flat board's")
        if checks.tint(np.array(board.colour), shots.training[lamp].white) > _MOST_TINT:
            raise FrameError(
                f"The flat board and the chart's white differ in colour under {lamp}: "
                "use a white or grey board, and the same lamp for both."
            )
    return {
        lamp: FlatField(board.optics.frame_size, np.array(board.gain), np.array(board.outline))
        for lamp, board in boards.items()
    }


def _draft(bench: Bench) -> Path:
    key = fingerprint(repr((bench.identity, bench.settings.lamps.names)).encode())
    return bench.station.home.root / f".board-{key[:12]}.json"


def _kept(bench: Bench) -> dict[str, Board]:
    path = _draft(bench)
    try:
        fresh = time.time() - path.stat().st_mtime < _DRAFT_SECONDS
        return _Draft.model_validate_json(path.read_bytes()).boards if fresh else {}
    except (FileNotFoundError, ValidationError):
        return {}
