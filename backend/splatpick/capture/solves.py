"""What every kind of capture is turned into, before its photos are undistorted."""

from dataclasses import dataclass
from pathlib import Path

from splatpick.core.arrays import Floats
from splatpick.core.cameras import Lens


@dataclass(frozen=True)
class Photo:
    name: str  # its path inside the capture, with forward slashes
    path: Path
    time: float | None = None  # seconds into the video


@dataclass(frozen=True)
class Shot:
    """A photo and the camera that took it."""

    photo: Photo
    lens: Lens  # at the size that was solved, which the file's may differ from
    pose: tuple[float, ...]  # the 3×4 world-to-camera matrix, row by row


@dataclass(frozen=True)
class Solve:
    shots: list[Shot]
    offered: int  # how many photos there were to place
    points: Floats  # (P, 3)
    colours: Floats  # (P, 3) sRGB from 0 to 1
    unplaced: int = 0  # of those offered, how many the solve does not list
    ours: bool = False  # whether it was made here, and so saw the photos with their EXIF rotation applied
