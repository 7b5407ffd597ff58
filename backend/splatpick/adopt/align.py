"""Moving a capture's cameras into the coordinates of splats that were trained elsewhere.

Trainers often turn and scale a scene, and a new solve has coordinates of its own. So some photos are placed against
renders of the splats, and the rest follow by one similarity.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pycolmap
from PIL import Image
from scipy.ndimage import gaussian_filter
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from ..capture.solver import feature_options, silenced
from ..core.arrays import Floats
from ..core.cameras import Camera
from ..core.capture import Capture
from ..core.errors import InputError
from ..core.events import Notice, Reporter, tracked
from ..core.splats import Splats
from ..render.cpu.shares import pixel_shares
from ..render.stills import colour_picture
from ..train.photos import Photos
from .renders import as_photo, with_points
from .viewpoints import choose_cameras

PHOTOS, RENDERS, SIDE = 10, 20, 512
ALIKE = 0.6  # correlation of detail between photos and renders, from which their cameras agree
DISTINCT = 0.8  # the best match's distance, as a share of the next one's
FEWEST_MATCHES = 20


@dataclass(frozen=True)
class Placed:
    """A photo whose features were found among the splats."""

    camera: Camera  # in the capture's coordinates
    found: Camera  # in the splats'
    pixels: Floats  # (P, 2)
    points: Floats  # (P, 3)


def align(photos: Photos, splats: Splats, file: Path, report: Reporter) -> Capture:
    chosen, views = photos.spread_out(PHOTOS), photos.capture.views
    images, cameras = [photos.image(view) for view in chosen], [photos.cameras[view] for view in chosen]
    if _likeness(images, cameras, splats) > ALIKE:
        return with_points(views, splats)
    with silenced():
        placed = _place(images, cameras, splats, report)
    move = _similarity(placed) if len(placed) > 1 else None
    if move is None or not _likeness(images, [_moved(camera, move) for camera in cameras], splats) > ALIKE:
        raise InputError(
            f"The splats in {file} do not look like the photos: name their own, or build from the file alone."
        )
    report(Notice(f"Moved the cameras into the coordinates of {file}."))
    return with_points([replace(view, camera=_moved(view.camera, move)) for view in views], splats)


def _likeness(images: list[Image.Image], cameras: list[Camera], splats: Splats) -> float:
    """Only where there are splats, as people crop them, and in a way that exposure does not change."""

    def correlation(image: Image.Image, camera: Camera) -> float:
        render = colour_picture(splats, camera)
        photo = np.asarray(image.resize((camera.width, camera.height), Image.Resampling.BOX), np.float32)
        drawn = gaussian_filter(render[..., 3], 2) > 0.9
        a, b = ((each - gaussian_filter(each, (2, 2, 0)))[drawn].ravel() for each in (photo, render[..., :3]))
        return float(a @ b / (np.linalg.norm(a) * np.linalg.norm(b) + 1e-9)) if drawn.mean() > 0.005 else 0

    return float(np.quantile([correlation(image, camera.within(160)) for image, camera in zip(images, cameras)], 0.7))


def _place(images: list[Image.Image], cameras: list[Camera], splats: Splats, report: Reporter) -> list[Placed]:
    extractor = pycolmap.FeatureExtractor.create(feature_options(), pycolmap.Device.cpu)

    def features(image: Image.Image) -> tuple[Floats, Floats]:
        keypoints, descriptors = extractor.extract_from_uint8_array(np.asarray(image.convert("L")))
        vectors = np.asarray(descriptors.data, np.float32).reshape(-1, 128)
        return pycolmap.keypoints_to_matrix(keypoints)[:, :2], vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    landmarks = []
    for camera in tracked(choose_cameras(splats, RENDERS, SIDE, report), "Matching the splats", report):
        pixels, vectors = features(as_photo(colour_picture(splats, camera)))
        columns, rows = pixels.astype(int).clip(0, (camera.width - 1, camera.height - 1)).T
        shares = pixel_shares(splats, camera)[rows * camera.width + columns]
        depths = shares @ camera.project(splats.means)[1] / (shares.sum(1) + 1e-9)
        landmarks.append((camera.unproject(pixels, depths), vectors))

    placed = []
    for image, camera in zip(images, (camera.within(SIDE) for camera in cameras)):
        pixels, vectors = features(image.resize((camera.width, camera.height), Image.Resampling.LANCZOS))
        pairs = [
            (pixels[mine], points[theirs])
            for points, others in landmarks
            for mine, theirs in [_matches(vectors, others)]
        ]
        if found := _pose(camera, *(np.concatenate(side) for side in zip(*pairs))):
            placed.append(found)
    return placed


def _matches(mine: Floats, theirs: Floats) -> tuple[np.ndarray, np.ndarray]:
    if len(theirs) < 2:
        return np.zeros(0, int), np.zeros(0, int)
    squares = 2 - 2 * mine @ theirs.T
    rows, best = np.arange(len(mine)), squares.argmin(1)
    least, squares[rows, best] = squares[rows, best], np.inf
    distinct = least < DISTINCT**2 * squares.min(1)
    return rows[distinct], best[distinct]


def _pose(camera: Camera, pixels: Floats, points: Floats) -> Placed | None:
    params = [camera.fx, camera.fy, camera.cx, camera.cy]
    lens = pycolmap.Camera(model="PINHOLE", width=camera.width, height=camera.height, params=params)
    options = pycolmap.AbsolutePoseEstimationOptions()
    options.ransac.max_error, options.ransac.random_seed = 4, 0
    result = pycolmap.estimate_absolute_pose(pixels, points, lens, options)
    if not result or result["num_inliers"] < FEWEST_MATCHES:
        return None
    found = replace(camera, pose=tuple(result["cam_from_world"].matrix().ravel().tolist()))
    return Placed(camera, found, pixels[result["inlier_mask"]], points[result["inlier_mask"]])


def _similarity(placed: list[Placed]) -> Floats:
    """From the capture to the splats: a rotation vector, a shift and the scale's logarithm."""

    def between(a: Placed, b: Placed) -> Floats:
        turn = Rotation.from_matrix(a.found.rotation.T @ a.camera.rotation)
        spans = a.found.position - b.found.position, a.camera.position - b.camera.position
        scale = np.divide(*(np.linalg.norm(spans, axis=1) + 1e-12))
        return np.array([*turn.as_rotvec(), *(a.found.position - scale * turn.apply(a.camera.position)), np.log(scale)])

    def errors(move: Floats) -> Floats:  # px
        return (
            np.concatenate([_moved(each.camera, move).project(each.points)[0] - each.pixels for each in placed])
            .ravel()
            .clip(-50, 50)
        )

    guesses = [between(a, b) for a in placed for b in placed if a is not b]
    start = min(guesses, key=lambda move: np.abs(errors(move)).mean())
    return least_squares(errors, start, loss="cauchy", x_scale="jac").x


def _moved(camera: Camera, move: Floats) -> Camera:
    turn = Rotation.from_rotvec(move[:3]).as_matrix()
    rotation, position = camera.rotation @ turn.T, np.exp(move[6]) * turn @ camera.position + move[3:6]
    return replace(camera, pose=tuple(np.column_stack([rotation, -rotation @ position]).ravel().tolist()))
