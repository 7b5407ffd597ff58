"""The pictures that edits measure splats with: how much they cover, and how far away they are."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.ndimage import map_coordinates

from ..core.arrays import Floats, Pixels
from ..core.cameras import Camera
from ..core.errors import InputError
from ..core.scene import Scene, build_folder, photo_path
from ..core.splats import Splats
from ..render.cpu.shares import pixel_shares
from ..render.stills import coverage

FAR = 200  # radii from which a view is as good as parallel


def read_photo(directory: Path, scene: Scene, view: int) -> Pixels:
    path = photo_path(build_folder(directory, scene.uuid), view)
    try:
        with Image.open(path) as photo:
            return np.asarray(photo)
    except OSError as error:
        raise InputError(f"This needs the scene's photos, and {path} cannot be read: build it again.") from error


def alpha(splats: Splats, camera: Camera) -> Floats:
    if not len(splats):
        return np.zeros((camera.height, camera.width), np.float32)
    return next(coverage(splats, [np.ones(len(splats), bool)], camera))


def median_depth(splats: Splats, camera: Camera) -> Floats:
    """(H, W), and NaN where nothing is drawn. A mean would hang between a surface and what shows through it."""
    shares = pixel_shares(splats, camera)
    depths = camera.project(splats.means)[1][shares.indices]
    order = np.lexsort((depths, np.repeat(np.arange(shares.shape[0]), np.diff(shares.indptr))))
    summed = np.concatenate([[0], np.cumsum(shares.data[order], dtype=float)])
    before, after = summed[shares.indptr[:-1]], summed[shares.indptr[1:]]
    middles = np.searchsorted(summed, (before + after) / 2) - 1
    return np.where(after > before, np.append(depths[order], np.nan)[middles], np.nan).reshape(camera.height, -1)


def sample(picture: np.ndarray, pixels: Floats) -> Floats:
    """A picture (H, W) or (H, W, C) at pixel coordinates (N, 2)."""
    if picture.ndim == 3:
        return np.stack([sample(channel, pixels) for channel in np.moveaxis(picture, 2, 0)], 1)
    return map_coordinates(picture, pixels[:, ::-1].T - 0.5, np.float32, order=1, mode="nearest")


def alpha_at(splats: Splats, camera: Camera, points: Floats) -> Floats:
    """(N,) how much the splats cover the ray through each point, whether before it or behind it."""
    pixels, _ = camera.project(points)
    return sample(alpha(splats, camera), pixels) * camera.contains(pixels)


def cropped(camera: Camera, points: Floats, side: int) -> Camera | None:
    """The part of the view that shows the points, with at most `side` pixels along an edge."""
    pixels, _ = camera.project(points)
    pixels = pixels[camera.contains(pixels)]
    if len(pixels) < 0.02 * len(points) + 1:
        return None
    low, high = np.floor(pixels.min(0)), np.floor(pixels.max(0)) + 1
    width, height = (high - low).astype(int).tolist()
    return replace(camera, width=width, height=height, cx=camera.cx - low[0], cy=camera.cy - low[1]).within(side)


def from_afar(direction: Floats, centre: Floats, radius: float, side: int) -> Camera:
    """A view from this side that a ball fills."""
    up = np.eye(3)[np.abs(direction).argmin()]
    return Camera.looking_at(centre + FAR * radius * direction, centre, up, side, side, FAR * side / 2)


def plain(splats: Splats) -> Splats:
    """Without the higher harmonics, which makes them quick to pick from."""
    return replace(splats, sh=np.ascontiguousarray(splats.sh[:, :1]))


def spread(directions: Floats, count: int) -> list[int]:
    """The rows of up to `count` vectors that lie far apart."""
    chosen, distances = [0], np.full(len(directions), np.inf)
    while len(chosen) < min(count, len(directions)):
        distances = np.minimum(distances, np.linalg.norm(directions - directions[chosen[-1]], axis=1))
        chosen.append(int(distances.argmax()))
    return list(dict.fromkeys(chosen))
