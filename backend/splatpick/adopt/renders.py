"""Renders that stand in for photos."""

from pathlib import Path

import numpy as np
from PIL import Image

from ..core.arrays import Floats
from ..core.cameras import Camera, Lens, View
from ..core.capture import Capture
from ..core.events import Reporter, tracked
from ..core.scene import photo_path
from ..core.splats import SH_DC, Splats
from ..render.stills import colour_picture
from .surfaces import sample
from .viewpoints import choose_cameras

POINTS = 20_000
FEWEST_VIEWS = 18


def survey_size(views: int, side: int) -> tuple[int, int]:
    """How many renders, and how wide, for a preset that looks at so many photos of this size.

    Chosen views repeat each other less than people's photos do, and have no noise to average away.
    """
    return max(FEWEST_VIEWS, round(views * 0.6)), round(side * 0.8)


def survey(splats: Splats, count: int, side: int, report: Reporter, folder: Path) -> Capture:
    """A capture of splats that came without one. Its photos, in `folder`, are transparent where there are none."""
    cameras = choose_cameras(splats, count, side, report)
    photo_path(folder, 0).parent.mkdir(parents=True, exist_ok=True)
    for index, camera in enumerate(tracked(cameras, "Rendering views", report)):
        as_photo(colour_picture(splats, camera)).save(photo_path(folder, index), compress_level=1)
    return with_points([_view(index, camera) for index, camera in enumerate(cameras)], splats)


def with_points(views: list[View], splats: Splats) -> Capture:
    some = splats[sample(splats, POINTS)]
    return Capture(views, some.means, (0.5 + SH_DC * some.sh[:, 0]).clip(0, 1))


def as_photo(picture: Floats) -> Image.Image:
    """Harmonics may sum to more than a pixel's alpha, which a file cannot hold, so the alpha rises to meet them."""
    picture = picture.clip(0, 1)
    alpha = picture.max(2, keepdims=True)
    return Image.fromarray(np.rint(255 * np.dstack([picture[..., :3] / (alpha + 1e-9), alpha])).astype(np.uint8))


def _view(index: int, camera: Camera) -> View:
    lens = Lens("PINHOLE", camera.width, camera.height, (camera.fx, camera.fy, camera.cx, camera.cy))
    return View(f"view_{index + 1:03}.png", camera, lens)
