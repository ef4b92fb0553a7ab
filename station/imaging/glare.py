"""Light that reaches the lens without coming from the patches' colour."""

import numpy as np

from station.errors import FrameError
from station.imaging.charts import Chart
from station.spectra.samples import Pairs

# As shares of white. A lens's ordinary flare stays well below these, and the fit absorbs it.
_MOST_VEIL, _MOST_LOCAL = 0.04, 0.02


def require_no_glare(chart: Chart, pairs: Pairs) -> None:
    """Compare the darkest patches with what their reflectance should give."""
    levels = pairs.reflectance[:, 10:20].mean(axis=1)  # about the camera's green
    dark = np.flatnonzero(levels <= max(np.quantile(levels, 0.15), levels.min()))
    bright = levels > 0.5 * levels.max()
    for index, lamp in enumerate(pairs.lamps):
        green = pairs.responses[:, 3 * index + 1]
        excess = green[dark] / np.median(green[bright] / levels[bright]) - levels[dark]
        if np.median(excess) > _MOST_VEIL or excess.max() - np.median(excess) > _MOST_LOCAL * 2:
            worst = chart.patches[dark[excess.argmax()]]
            raise FrameError(
                f"There is glare or flare under {lamp}: patch {worst}"
                f" is {excess.max():.0%} of white too bright, so shade the lens from the lamp, "
                "clean it, and keep bright things away from the chart."
            )
