"""What must be the same in every frame that one profile reads."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel

from station.errors import FrameError, InputError
from station.imaging.raw import Frame


class Optics(BaseModel, frozen=True):
    lens: str
    focal_length: float
    aperture: float
    iso: int
    frame_size: tuple[int, int]

    @classmethod
    def of(cls, frame: Frame) -> Self:
        return cls(
            lens=frame.lens,
            focal_length=frame.focal_length,
            aperture=frame.aperture,
            iso=frame.iso,
            frame_size=frame.size,
        )

    def require(self, frame: Frame, whose: str) -> None:
        """Refuse a frame that differs. `whose` names these optics in the message."""
        found = Optics.of(frame)
        differences = [
            f"{'ISO' if name == 'iso' else name.replace('_', ' ')} {value or 'unknown'} "
            f"instead of {getattr(self, name) or 'unknown'}"
            for name, value in found
            if value != getattr(self, name)
        ]
        if differences:
            raise FrameError(
                f"The frame does not match {whose}, having {', '.join(differences)}: "
                "set the camera as it was, or calibrate again."
            )


def require_same_camera(first: Frame, frame: Frame, path: Path) -> None:
    if (frame.camera_model, frame.camera_serial) != (first.camera_model, first.camera_serial):
        raise InputError(f"{path} is from another camera than the first file: use one camera.")
    Optics.of(first).require(frame, "the first file")
