"""Getting the chart's patch means under each lamp, from the camera or from raw files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from station.errors import FrameError, InputError
from station.imaging import checks
from station.imaging.box import Box
from station.imaging.charts import Chart
from station.imaging.finder import find_chart
from station.imaging.flat import FlatField, from_board
from station.imaging.lighting import Lighting
from station.imaging.means import patch_means, region_means
from station.imaging.raw import Frame, read_frame
from station.spectra.types import Array
from station.workflows.bench import Bench
from station.workflows.board_draft import Board
from station.workflows.operator import FLAT_BOARD, Operator, Place, Progress
from station.workflows.profile import Optics
from station.workflows.shooting import FIRST_SHUTTER, exposed_pair, unlit_frame

# Below this share of full scale, read noise and the black level swamp the dark patches.
_DIMMEST_WHITE = 0.03


@dataclass(frozen=True, eq=False)
class ChartFrame:
    frame: Frame
    corners: Array
    centres: Array
    rgb: Array  # (patches, 3), as shot

    @property
    def white(self) -> Array:
        white: Array = self.rgb[self.rgb.sum(axis=1).argmax()]
        return white

    def responses(self, lighting: Lighting) -> Array:
        lighting.require_covered(self.centres, "The chart")
        return lighting.responses(self.frame, self.rgb, self.centres)


@dataclass(frozen=True, eq=False)
class ChartShots:
    """By lamp: a frame to train on, and another to validate on. A file has to serve as both."""

    training: dict[str, ChartFrame]
    fresh: dict[str, ChartFrame]

    @property
    def lamps(self) -> tuple[str, ...]:
        return tuple(self.training)

    @property
    def main(self) -> ChartFrame:
        return self.training[self.lamps[0]]


def locate(frame: Frame, chart: Chart) -> Array:
    """The chart's corners in sensor pixels."""
    factor = 2 * max(1, max(frame.size) // 3000)
    return (find_chart(frame.binned(factor), chart) + 0.5) * factor - 0.5


def _reviewed(operator: Operator, frame: Frame, chart: Chart) -> Array:
    try:
        found = locate(frame, chart)
    except FrameError:
        if (placed := operator.review_corners(frame, chart, None)) is None:
            raise
        return placed
    reviewed = operator.review_corners(frame, chart, found)
    return found if reviewed is None else reviewed


def _read(frame: Frame, chart: Chart, corners: Array, lamp: str) -> ChartFrame:
    means = patch_means(frame, chart, corners)
    names = [f"Patch {patch}" for patch in chart.patches]
    checks.require_unclipped(means, names, lamp, "shade any glare, or use a shorter shutter time")
    if means.rgb.max() < _DIMMEST_WHITE:
        raise FrameError(
            f"The chart is too dark under {lamp}, its white at {means.rgb.max():.1%} of full "
            "scale: use a longer shutter time."
        )
    return ChartFrame(frame, corners, chart.centres(corners), means.rgb)


def shoot_chart(
    bench: Bench,
    chart: Chart,
    lamps: Sequence[str],
    shutters: Mapping[str, float],
    corners: Array | None = None,
    *,
    lit_already: bool = False,
) -> ChartShots:
    """Bracket under each lamp, starting from `shutters`, with the chart in place."""
    shots = ChartShots({}, {})
    unlit: Frame | None = None

    def under(lamp: str) -> None:
        nonlocal corners, unlit
        # Taken again on a retry, since the remedy may have been to shut out the light.
        if bench.lit is None:
            unlit = unlit_frame(bench, lamps)
        bench.light(lamp, warm_up=True, assumed=lit_already and lamp == lamps[0])
        bench.operator.report(Progress(f"Chart under {lamp}", lamps.index(lamp), len(lamps)))
        pair = exposed_pair(bench, lamp, shutters.get(lamp, FIRST_SHUTTER))
        checks.require_no_stray_light(unlit, pair[1], lamp)
        if shots.training and corners is not None and _moved(shots.main.frame, pair[1], corners):
            bench.note(f"The chart moved before lamp {lamp}, and is looked for again.")
            corners = None
        place = _reviewed(bench.operator, pair[1], chart) if corners is None else corners

        def patches(frame: Frame) -> Array:
            brightest: Array = patch_means(frame, chart, place).rgb.max(axis=0)
            return brightest

        if patches(pair[1]).max() < 0.55:  # something brighter than the chart set the exposure
            pair = exposed_pair(bench, lamp, pair[1].shutter, patches)
        training, fresh = (_read(frame, chart, place, lamp) for frame in pair)
        whites = {name: shot.white for name, shot in shots.training.items()}
        checks.require_distinct_lamps(whites | {lamp: training.white})
        shots.training[lamp], shots.fresh[lamp], corners = training, fresh, place

    for lamp in lamps:
        bench.step(partial(under, lamp))
    return shots


def _moved(earlier: Frame, later: Frame, corners: Array) -> bool:
    low, high = corners.min(axis=0), corners.max(axis=0)
    box = Box(*map(int, low), *map(int, high - low))
    return checks.shift_between(earlier, later, box) > 0.005 * max(box.width, box.height)


def shoot_board(bench: Bench, lamps: Sequence[str]) -> Board:
    def under(lamp: str) -> tuple[Frame, FlatField]:
        bench.light(lamp, warm_up=True)
        bench.operator.report(Progress(f"Flat board under {lamp}", lamps.index(lamp), len(lamps)))
        _, frame = exposed_pair(bench, lamp, FIRST_SHUTTER)
        return frame, from_board(frame)

    bench.ask(Place(FLAT_BOARD, text="Lay the flat board over the whole measuring area."))
    shots = {lamp: bench.step(partial(under, lamp)) for lamp in lamps}
    return Board(
        optics=Optics.of(shots[lamps[0]][0]),
        shutters={lamp: frame.shutter for lamp, (frame, _) in shots.items()},
        gains={lamp: flat.gain.tolist() for lamp, (_, flat) in shots.items()},
        outlines={lamp: flat.outline.tolist() for lamp, (_, flat) in shots.items()},
    )


def read_chart_files(
    operator: Operator, chart: Chart, files: Mapping[str, Path], corners: Array | None
) -> ChartShots:
    read: dict[str, ChartFrame] = {}
    for lamp, path in files.items():
        operator.report(Progress(f"Reading {path.name}", len(read), len(files)))
        frame = read_frame(path)
        if read:
            require_same_camera(next(iter(read.values())).frame, frame, path)
        place = _reviewed(operator, frame, chart) if corners is None else corners
        read[lamp] = _read(frame, chart, place, lamp)
    checks.require_distinct_lamps({lamp: shot.white for lamp, shot in read.items()})
    return ChartShots(read, read)


def read_board_files(files: Mapping[str, Path], shots: ChartShots) -> dict[str, FlatField]:
    if set(files) != set(shots.lamps):
        raise InputError(f"Give one flat board frame for each lamp: {', '.join(shots.lamps)}.")
    flats = {}
    for lamp, path in files.items():
        frame = read_frame(path)
        require_same_camera(shots.main.frame, frame, path)
        middle = region_means(frame, [Box.central(frame.size, 0.5)])
        checks.require_unclipped(middle, ["The flat board"], lamp, "use a shorter shutter time")
        if np.max(middle.rgb) < _DIMMEST_WHITE:
            raise FrameError(f"The flat board is too dark in {path}: use a longer shutter time.")
        flats[lamp] = from_board(frame)
    return flats


def require_same_camera(first: Frame, frame: Frame, path: Path) -> None:
    if (frame.camera_model, frame.camera_serial) != (first.camera_model, first.camera_serial):
        raise InputError(f"{path} is from another camera than the first file: use one camera.")
    Optics.of(first).require(frame, "the first file")
