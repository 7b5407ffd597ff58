"""A camera for every frame of the video that a scene was built from, which placed only a few of them a second.

Each frame is aligned with the placed frames before and after it, whose pixels the splats give a depth.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

import av
import numpy as np
import pycolmap
from PIL import Image
from scipy.ndimage import gaussian_filter, maximum_filter, minimum_filter
from scipy.spatial.transform import Rotation

from ..capture.video import decode, measure, picture
from ..core.arrays import Floats
from ..core.cameras import Camera, View
from ..core.edits import Footage
from ..core.errors import InputError
from ..core.events import Notice, Progress, Reporter
from ..core.scene import Scene
from .drawing import median_depth, read_photo, sample

SIDE = 480  # px at which frames are compared
BLURS = (8, 4, 2, 1)  # px, from coarse to fine
POINTS = 1200  # of each placed frame
ALIKE = 0.4  # the correlation below which two frames do not show the same
SAME_TIME = 1e-3  # seconds

type Marks = list[tuple[Floats, Floats]]  # for each blur, points (N, 3) and how they look (N,)


def track(directory: Path, scene: Scene, video: Path, report: Reporter) -> Footage:
    timed = sorted((view.time, number) for number, view in enumerate(scene.views) if view.time is not None)
    if len(timed) < 2:
        raise InputError(f"The scene in {directory} was not built from a video.")
    times, numbers = np.array([time for time, _ in timed]), [number for _, number in timed]
    keys = [scene.views[number] for number in numbers]
    marks = lru_cache(4)(partial(_marks, directory, scene))
    wrong = InputError(f"{video} is not the video that the scene in {directory} was built from: choose that one.")
    views: list[View] = []
    drift, lost, agreements = np.eye(4), 0, []
    for time, frame in _frames(video, report):
        first = int(np.clip(np.searchsorted(times, time) - 1, 0, len(times) - 2))
        share = float(np.clip((time - times[first]) / (times[first + 1] - times[first]), 0, 1))
        nearest = first + round(share)
        key, small = keys[nearest], keys[nearest].camera.within(SIDE)
        if abs(frame.width / frame.height - key.lens.width / key.lens.height) > 0.02:
            raise wrong
        layers = _layers(_undistorted(frame, key, small))
        if abs(time - times[nearest]) < SAME_TIME:
            pose, drift = key.camera.viewmat, np.eye(4)
            agreements.append(_correlation(small, pose, layers[-1], *marks(numbers[nearest])[-1]))
            if len(agreements) == min(3, len(keys)) and max(agreements) < ALIKE:
                raise wrong
        else:
            guess = _between(keys[first].camera, keys[first + 1].camera, share)
            sides = [(marks(numbers[first]), 1 - share), (marks(numbers[first + 1]), share)]
            pose = _align(small, drift @ guess, layers, sides)
            if not _correlation(small, pose, layers[-1], *marks(numbers[nearest])[-1]) > ALIKE:
                pose, lost = guess, lost + 1
            drift = pose @ np.linalg.inv(guess)
        views.append(View(f"{len(views) + 1:05}", _posed(key.camera, pose), key.lens, time))
    if len(agreements) < len(keys):
        raise wrong
    if lost:
        text = f"The camera was lost in {lost} of {len(views)} frames, and is only interpolated there."
        report(Notice(text, warning=True))
    return Footage(views)


def _frames(video: Path, report: Reporter) -> Iterator[tuple[float, Image.Image]]:
    """Each frame in grey, with its time since the first."""
    try:
        total, _ = measure(video)
        for number, time, frame in decode(video, report):
            report(Progress("Following the camera", number, total))
            yield time, picture(frame).convert("L")
    except av.FFmpegError as error:
        raise InputError(f"{video} is not a video that can be read ({error.strerror}).") from error


def _undistorted(frame: Image.Image, view: View, camera: Camera) -> Floats:
    lens, size = view.lens, (camera.width, camera.height)
    model = pycolmap.Camera(model=lens.model, width=lens.width, height=lens.height, params=list(lens.params))
    pixels = camera.pixel_centres()
    rays = np.column_stack([(pixels - (camera.cx, camera.cy)) / (camera.fx, camera.fy), np.ones(len(pixels))])
    places = np.nan_to_num(np.asarray(model.img_from_cam(rays), float)) * size / (lens.width, lens.height)
    return sample(np.asarray(frame.resize(size, Image.Resampling.LANCZOS)), places).reshape(size[::-1])


def _layers(grey: Floats) -> list[Floats]:
    """For each blur, the detail of that size, in which exposure has no part, and its slopes across and down."""
    layers = []
    for blur in BLURS:
        stride = max(1, blur // 2)
        detail = gaussian_filter(grey, blur)[stride // 2 :: stride, stride // 2 :: stride]
        detail = detail - gaussian_filter(detail, 3 * blur / stride)
        detail /= np.sqrt(gaussian_filter(detail**2, 4 * blur / stride) + 4)
        layers.append(np.dstack([detail, *np.array(np.gradient(detail)[::-1]) / stride]))
    return layers


def _look_up(layer: Floats, pixels: Floats, blur: int) -> Floats:
    stride = max(1, blur // 2)
    return sample(layer, (pixels - 0.5 - stride // 2) / stride + 0.5)


def _marks(directory: Path, scene: Scene, number: int) -> Marks:
    camera = scene.views[number].camera.within(SIDE)
    photo = Image.fromarray(read_photo(directory, scene, number)).convert("L")
    layers = _layers(np.asarray(photo.resize((camera.width, camera.height), Image.Resampling.LANCZOS), np.float32))
    depth = np.nan_to_num(median_depth(scene.splats, camera))
    rows, columns = np.nonzero(minimum_filter(depth, 3) > 0.9 * maximum_filter(depth, 3))
    pixels = np.column_stack([columns, rows])[:: max(1, len(rows) // (8 * POINTS))] + 0.5
    points = camera.unproject(pixels, sample(depth, pixels))
    looks = [_look_up(layer, pixels, blur) for layer, blur in zip(layers, BLURS)]
    steepest = [np.argsort(-np.hypot(look[:, 1], look[:, 2]))[: 2 * POINTS : 2] for look in looks]
    return [(points[chosen], look[chosen, 0]) for look, chosen in zip(looks, steepest)]


def _align(camera: Camera, pose: Floats, layers: list[Floats], sides: list[tuple[Marks, float]]) -> Floats:
    """Gauss-Newton on the difference between how the marks look and how the frame does where they land."""
    for level, (layer, blur) in enumerate(zip(layers, BLURS)):
        points, wanted = (np.concatenate(parts) for parts in zip(*(marks[level] for marks, _ in sides)))
        shares = np.concatenate([np.full(len(marks[level][1]), share) for marks, share in sides])
        for _ in range(10):
            local = points @ pose[:3, :3].T + pose[:3, 3]
            pixels, depths = _posed(camera, pose).project(points)
            found, z = _look_up(layer, pixels, blur), depths.clip(1e-9)
            errors = wanted - found[:, 0]
            weights = shares * camera.contains(pixels) / (1 + (errors / 0.5) ** 2)
            gx, gy = found[:, 1] * camera.fx / z, found[:, 2] * camera.fy / z
            pulls = np.column_stack([gx, gy, -(gx * local[:, 0] + gy * local[:, 1]) / z])
            jacobian = np.column_stack([np.cross(local, pulls), pulls])[weights > 0]
            weighted = jacobian.T * weights[weights > 0]
            move = np.linalg.lstsq(weighted @ jacobian, weighted @ errors[weights > 0])[0]
            pose = _rigid(Rotation.from_rotvec(move[:3]), move[3:]) @ pose
            if np.abs(jacobian @ move).sum() < 0.005 * len(jacobian):
                break
    return pose


def _correlation(camera: Camera, pose: Floats, layer: Floats, points: Floats, wanted: Floats) -> float:
    pixels, _ = _posed(camera, pose).project(points)
    inside = camera.contains(pixels)
    found, wanted = _look_up(layer, pixels[inside], BLURS[-1])[:, 0], wanted[inside]
    return float(found @ wanted / (np.linalg.norm(found) * np.linalg.norm(wanted) + 1e-9))


def _between(start: Camera, end: Camera, share: float) -> Floats:
    first, last = Rotation.from_matrix(start.rotation), Rotation.from_matrix(end.rotation)
    turn = (last * first.inv()) ** share * first
    return _rigid(turn, -turn.apply((1 - share) * start.position + share * end.position))


def _rigid(turn: Rotation, shift: Floats) -> Floats:
    return np.vstack([np.column_stack([turn.as_matrix(), shift]), [0, 0, 0, 1]])


def _posed(camera: Camera, pose: Floats) -> Camera:
    return replace(camera, pose=tuple(pose[:3].ravel().tolist()))
