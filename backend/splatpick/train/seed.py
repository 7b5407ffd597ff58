"""The splats that training starts from: the solve's points, and dense depth wherever the photos agree on it."""

import numpy as np
import torch
from scipy.ndimage import distance_transform_edt
from scipy.spatial import KDTree

from ..core.arrays import Floats, Ints
from ..core.cameras import Camera
from ..core.events import Reporter
from ..core.parallel import in_parallel
from ..core.splats import SH_DC, Splats
from ..render.jit import kernel
from . import stereo
from .photos import Photos
from .settings import Training

SIZE, OPACITY = 0.5, 0.4  # a seed's deviation, in gaps to its neighbours, and its opacity
FEWEST_VIEWS = 16  # measured even so, if the solve has no points to start from
AGREE = 0.03  # relative difference within which two depths are the same surface


def seed_splats(photos: Photos, settings: Training, report: Reporter) -> Splats:
    capture = photos.capture
    if not settings.depth_views and len(capture.points) > 3:
        return _round_splats(capture.points, capture.colours, photos.cameras, settings.degree)
    views = photos.spread_out(settings.depth_views or FEWEST_VIEWS)
    cameras = [photos.cameras[view].within(stereo.SIDE) for view in views]

    def measure(view: int) -> Floats:
        near, middle, far = capture.depth_range(photos.cameras[view])
        return stereo.sweep(photos, view, stereo.neighbours_of(view, photos.cameras, middle), near, far)

    depths = in_parallel(measure, views, "Measuring depth", report)

    # A few pixels of each view stand for it. Doubtful ones take the depth of the nearest sure one.
    grids = [camera.pixel_centres().reshape(camera.height, camera.width, 2)[::2, ::2] for camera in cameras]
    points, colours = [], []
    for view, camera, depth, grid in zip(views, cameras, depths, grids):
        agreeing, seen_through = _witnesses(
            camera.unproject(grid.reshape(-1, 2), depth[::2, ::2].ravel()), cameras, depths
        )
        sure = ((agreeing >= 2) & (seen_through < agreeing)).reshape(grid.shape[:2])
        filled = depth[::2, ::2][*distance_transform_edt(~sure, return_distances=False, return_indices=True)]
        planes = photos.planes(view, camera, torch.device("cpu")).numpy()[:, ::2, ::2].reshape(-1, sure.size)
        solid = planes[3] > 0.5 if len(planes) == 4 else np.ones(sure.size, bool)
        points.append(camera.unproject(grid.reshape(-1, 2), filled.ravel())[solid])
        colours.append(planes[:3].T[solid])

    # A surface that many views see is offered many times over, and deserves somewhat more seeds.
    offered = np.concatenate(points)
    agreeing, seen_through = _witnesses(offered, cameras, depths)
    chance = (seen_through <= agreeing) / np.maximum(agreeing, 1) ** 0.8 + 1e-9
    random = np.random.default_rng(0)
    sparse = random.permutation(len(capture.points))[: settings.seeds // 4]
    dense = random.choice(
        len(chance), min(settings.seeds - len(sparse), len(chance) // 2), False, chance / chance.sum()
    )
    means = np.concatenate([capture.points[sparse], offered[dense]])
    tints = np.concatenate([capture.colours[sparse], np.concatenate(colours)[dense]])
    return _round_splats(means, tints, cameras, settings.degree)


def _witnesses(points: Floats, cameras: list[Camera], depths: list[Floats]) -> tuple[Ints, Ints]:
    """In how many depth maps each point lies on the surface, and how many see past it."""
    counts = np.zeros((2, len(points)), np.int32)
    for camera, depth in zip(cameras, depths):
        _add_witness(points, camera.intrinsics @ camera.viewmat[:3], depth, counts)
    return counts[0], counts[1]


@kernel
def _add_witness(points: Floats, to_pixels: Floats, depth: Floats, counts: Ints) -> None:
    height, width = depth.shape
    for i in range(len(points)):
        x, y, z = points[i, 0], points[i, 1], points[i, 2]
        distance = to_pixels[2, 0] * x + to_pixels[2, 1] * y + to_pixels[2, 2] * z + to_pixels[2, 3]
        u = (to_pixels[0, 0] * x + to_pixels[0, 1] * y + to_pixels[0, 2] * z + to_pixels[0, 3]) / distance
        v = (to_pixels[1, 0] * x + to_pixels[1, 1] * y + to_pixels[1, 2] * z + to_pixels[1, 3]) / distance
        if distance > 0 and 0 <= u < width and 0 <= v < height:
            beyond = depth[int(v), int(u)] / distance - 1
            counts[0, i] += abs(beyond) < AGREE
            counts[1, i] += beyond > 3 * AGREE


def _round_splats(means: Floats, colours: Floats, cameras: list[Camera], degree: int) -> Splats:
    gaps = KDTree(means).query(means, 4, workers=-1)[0][:, 1:].mean(1)
    distances = KDTree([camera.position for camera in cameras]).query(means)[0]
    sizes = np.clip(SIZE * gaps, 5e-4 * distances + 1e-9, 0.02 * distances + 1e-9)
    sh = np.zeros((len(means), (degree + 1) ** 2, 3))
    sh[:, 0] = (colours - 0.5) / SH_DC
    arrays = means, np.tile([1, 0, 0, 0], (len(means), 1)), np.tile(sizes[:, None], 3), np.full(len(means), OPACITY), sh
    return Splats(*(array.astype(np.float32) for array in arrays))
