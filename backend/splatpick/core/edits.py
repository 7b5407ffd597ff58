"""The arrays that go with editing requests and come back from them, as `records` in the request's folder."""

from dataclasses import dataclass
from pathlib import Path

from .arrays import Bools, Floats, Ints
from .cameras import Camera, View
from .splats import Splats


@dataclass(frozen=True)
class Mend:
    """What fills the hole that one object leaves, in the capture's coordinates."""

    strays: Ints  # rows of the build that are bits of it, though other objects held them
    cleared: Ints  # rows that the patch replaces
    patch: Splats  # the new surface
    support: int  # the object that the patch belongs to, or NONE
    cap: Splats  # closes the object's own base


@dataclass(frozen=True)
class Holes:
    """Objects that have left their places."""

    rows: Ints  # of the build, object after object
    ends: Ints  # where each object's rows end
    gone: Bools  # (N,) these, and all else that has left


@dataclass(frozen=True)
class Model:
    """What to make a mesh of."""

    splats: Splats
    up: Floats  # (3,) of unit length


@dataclass(frozen=True)
class Mesh:
    vertices: Floats  # (V, 3)
    triangles: Ints  # (T, 3) anticlockwise from outside
    colours: Floats  # (V, 3) sRGB


@dataclass(frozen=True)
class Footage:
    views: list[View]  # one for each frame of a video


@dataclass(frozen=True)
class Selection:
    chosen: Bools  # (N,) over the build's splats


@dataclass(frozen=True)
class Frame:
    number: int
    camera: Camera
    near: float
    far: float


@dataclass(frozen=True)
class Shot:
    """A camera's move past P sets of splats, which may move too."""

    splats: Splats  # set after set, each in its own coordinates
    ends: Ints  # (P,) where each set ends
    chosen: Bools  # the splats that the matte is of
    frames: list[Frame]
    matrices: Floats  # (frames, P, 4, 4) to the cameras' world; all zeros hides a set


def given(folder: str | Path) -> Path:
    return Path(folder) / "given"


def made(folder: str | Path, number: int = 0) -> Path:
    return Path(folder) / f"made-{number}"
