"""What really lies in the frame, for scoring a station's masks and colours."""

from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import NDArray

from hardware_mocks.cabinet.bands import Array
from hardware_mocks.cabinet.drawing import Labels


@dataclass(frozen=True, eq=False)
class TruePart:
    """A piece, a colour or a patch, as it lay when the cabinet was asked."""

    name: str
    reflectance: Array = field(repr=False)  # 400 to 700 nm by 10
    _owners: Labels = field(repr=False)  # one picture for all the parts: a mask each would be large
    _number: int = field(repr=False)

    @property
    def mask(self) -> NDArray[np.bool_]:
        """The sensor pixels that see it, with its folds and glints but not its labels and pins."""
        return np.asarray(self._owners == self._number)

    @property
    def outline(self) -> Array:
        """The (n, 2) x and y around its largest connected area; none if it is out of view."""
        found, _ = cv2.findContours(
            self.mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
        )
        largest = max(found, key=cv2.contourArea, default=np.empty(0))
        return np.asarray(largest, float).reshape(-1, 2)
