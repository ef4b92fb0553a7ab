"""A tethered Nikon, driven through libgphoto2 in a child process that can be killed."""

from drivers.camera.camera import Camera, detect
from drivers.camera.types import ISO, CameraInfo, DetectedCamera

__all__ = ["ISO", "Camera", "CameraInfo", "DetectedCamera", "detect"]
