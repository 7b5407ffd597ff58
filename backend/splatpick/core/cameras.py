"""Cameras, in COLMAP's axes: x right, y down, z forward. A pixel's centre lies at half-integers."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from .arrays import Floats


@dataclass(frozen=True)
class Camera:
    """A pinhole camera."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    pose: tuple[float, ...]  # the 3×4 world-to-camera matrix, row by row

    @classmethod
    def looking_at(cls, position: Floats, target: Floats, up: Floats, width: int, height: int, focal: float) -> Self:
        forward = (target - position) / np.linalg.norm(target - position)
        right = np.cross(forward, up) / np.linalg.norm(np.cross(forward, up))
        rotation = np.stack([right, np.cross(forward, right), forward])
        pose = np.column_stack([rotation, -rotation @ position])
        return cls(width, height, focal, focal, width / 2, height / 2, tuple(pose.ravel().tolist()))

    @property
    def viewmat(self) -> Floats:  # (4, 4) world to camera
        return np.array([*self.pose, 0, 0, 0, 1]).reshape(4, 4)

    @property
    def intrinsics(self) -> Floats:  # (3, 3)
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]])

    @property
    def rotation(self) -> Floats:  # (3, 3), whose rows are the camera's right, down and forward
        return self.viewmat[:3, :3]

    @cached_property
    def position(self) -> Floats:  # (3,)
        return -self.rotation.T @ self.viewmat[:3, 3]

    def resized(self, width: int, height: int) -> Self:
        x, y = width / self.width, height / self.height
        return replace(self, width=width, height=height, fx=self.fx * x, fy=self.fy * y, cx=self.cx * x, cy=self.cy * y)

    def within(self, side: int) -> Self:
        """The same view with at most `side` pixels along its longer edge."""
        scale = min(1.0, side / max(self.width, self.height))
        return self.resized(max(1, round(self.width * scale)), max(1, round(self.height * scale)))

    def pixel_centres(self) -> Floats:
        """(H * W, 2), row by row."""
        return np.mgrid[: self.height, : self.width][::-1].reshape(2, -1).T + 0.5

    def project(self, points: Floats) -> tuple[Floats, Floats]:
        """Pixel coordinates (N, 2) and depths (N,). Points behind the camera land far outside the picture."""
        local = points @ self.rotation.T + self.viewmat[:3, 3]
        depths = local[:, 2]
        pixels = local[:, :2] / np.maximum(depths, 1e-9)[:, None] * (self.fx, self.fy) + (self.cx, self.cy)
        return np.where(depths[:, None] > 0, pixels, -1e9), depths

    def unproject(self, pixels: Floats, depths: Floats) -> Floats:
        slopes = (pixels - (self.cx, self.cy)) / (self.fx, self.fy)
        return np.column_stack([slopes * depths[:, None], depths]) @ self.rotation + self.position

    def contains(self, pixels: Floats) -> np.ndarray:
        return ((pixels >= 0) & (pixels < (self.width, self.height))).all(1)


@dataclass(frozen=True)
class Lens:
    """The original photo's size and distortion, as a COLMAP camera model."""

    model: str
    width: int
    height: int
    params: tuple[float, ...]


@dataclass(frozen=True)
class View:
    """One placed photo."""

    name: str  # the photo's path inside the capture, with forward slashes
    camera: Camera  # of the undistorted photo, at training size
    lens: Lens
    time: float | None = None  # seconds into the video
