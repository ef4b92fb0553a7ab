"""Runs another chart finder, in that finder's own environment, for benchmarks.finder.

Arguments: the finder, the folder of photos, then FILE=CHART for each.
Prints JSON: for each photo, the CPU seconds and the colours of the patches it found, or null.
"""

import json
import sys
import time
from pathlib import Path

import cv2
import numpy as np


def mcc(image, chart):
    detector = cv2.mcc.CCheckerDetector.create()
    detector.setColorChartType(cv2.mcc.SG140 if chart == "sg" else cv2.mcc.MCC24)
    started = time.process_time()
    found = detector.process(image)
    seconds = time.process_time() - started
    if not found:
        return seconds, None
    colours = detector.getBestColorChecker().getChartsRGB()[:, 1].reshape(-1, 3)
    # It lists an SG's rows from the bottom, which is not held against it.
    return seconds, colours.reshape(10, 14, 3)[::-1].reshape(-1, 3) if chart == "sg" else colours


def segmentation(image, chart):
    import colour_checker_detection as peer

    settings = peer.SETTINGS_SEGMENTATION_COLORCHECKER_SG if chart == "sg" else {}
    pixels = image[..., ::-1].astype(np.float32) / 255
    started = time.process_time()
    found = peer.detect_colour_checkers_segmentation(pixels, **settings)
    return time.process_time() - started, 255 * found[0] if found else None


if __name__ == "__main__":
    cv2.setNumThreads(1)
    finder, folder, *jobs = sys.argv[1:]
    find = {"mcc": mcc, "colour-checker-detection": segmentation}[finder]
    results = [
        find(cv2.imread(str(Path(folder, name))), chart)
        for name, chart in (job.split("=") for job in jobs)
    ]
    print(json.dumps(results, default=np.ndarray.tolist))
