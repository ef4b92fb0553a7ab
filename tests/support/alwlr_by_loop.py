"""ALWLR written the slow, plain way, to hold the fast one to."""

import numpy as np

from station.spectra.colorimetry import white_point, xyz, xyz_to_lab


def alwlr_by_loop(responses, spectra, k, tested):
    """The paper's equations as they stand: one pseudo-inverse for each sample."""
    to_xyz = np.linalg.lstsq(responses, xyz(spectra, observer=2))[0]
    known, colours = (
        xyz_to_lab(each @ to_xyz, white_point(observer=2)) for each in (responses, tested)
    )
    design = np.column_stack([np.ones(len(responses)), responses]).T
    estimates = []
    for sample, colour in zip(tested, colours, strict=True):
        apart = np.linalg.norm(known - colour, axis=1)
        weights = np.exp(-apart / apart.max() / (2 * k**2))
        weights /= weights.max()
        estimates.append(spectra.T * weights @ np.linalg.pinv(design * weights) @ [1, *sample])
    return np.array(estimates)
