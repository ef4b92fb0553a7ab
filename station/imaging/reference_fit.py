"""Whether a reference is of the chart that was photographed."""

import numpy as np

from station.errors import InputError
from station.imaging.charts import Chart
from station.spectra.colorimetry import xyz
from station.spectra.types import Array


def check_fit(chart: Chart, reflectance: Array, responses: Array, positions: Array) -> None:
    design = np.column_stack([xyz(reflectance), np.ones(len(reflectance))])
    residual = responses - design @ np.linalg.lstsq(design, responses)[0]
    if residual.var(axis=0).sum() > 0.1 * responses.var(axis=0).sum():
        raise InputError(
            f"The reference does not fit the photographed {chart.title}: "
            "it is transposed, shifted or of another chart."
        )
