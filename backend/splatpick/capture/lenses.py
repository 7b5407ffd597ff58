"""Between a photo's distorted pixels and pinhole cameras."""

import math
from collections.abc import Sequence
from dataclasses import astuple, replace
from functools import lru_cache

import numpy as np
import pycolmap
import scipy  # its parts load on first use, which keeps a refusal quick
from PIL import Image

from splatpick.core import limits
from splatpick.core.arrays import Bools, Floats
from splatpick.core.cameras import Camera, Lens, View
from splatpick.core.errors import InputError

# A pinhole picture grows without bound towards 90° off its axis, so a fisheye's is cut short. These are tangents.
TRAINING_SLOPE = math.tan(math.radians(55))
COVERING_SLOPE = math.tan(math.radians(75))
_ORIGIN = (1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0)  # the pose of a camera that only has a lens


def checked_lens(model: str, width: int, height: int, params: Sequence[float]) -> Lens:
    """Raises ValueError unless COLMAP knows the model and the numbers suit it."""
    if model not in pycolmap.CameraModelId.__members__ or model in ("INVALID", "EQUIRECTANGULAR"):
        raise ValueError(f"the camera model {model} is not supported")
    lens = Lens(model, width, height, tuple(params))
    if min(width, height) < 1 or width * height > limits.PIXELS:
        raise ValueError(f"a camera of {width}×{height} is empty, or past the limit of {limits.PIXELS // 10**6} MP")
    if not np.isfinite(params).all() or not (camera := _colmap(lens)).verify_params():
        raise ValueError(f"{', '.join(map(str, params))} are not the parameters of a {model} camera")
    focals, side = (camera.focal_length_x, camera.focal_length_y), max(width, height)
    if not side / 1000 < min(focals) <= max(focals) < side * 1000 or np.abs(params).max() > side * 1000:
        raise ValueError(f"no lens has the focal length or the distortion of its {model} camera")
    pinhole = _inscribed(lens)
    if min(pinhole.fx, pinhole.fy) <= 0 or max(pinhole.width, pinhole.height) > side * 10:
        raise ValueError(f"the distortion of a {model} camera cannot be undone")
    return lens


def lens_of(camera: pycolmap.Camera) -> Lens:
    return checked_lens(camera.model_name, camera.width, camera.height, camera.params.tolist())


def resized_lens(lens: Lens, width: int, height: int) -> Lens:
    if (width, height) == (lens.width, lens.height):
        return lens
    camera = _colmap(lens)
    camera.rescale(width, height)
    return lens_of(camera)


def undistorted_camera(lens: Lens, pose: tuple[float, ...]) -> Camera:
    """The widest pinhole camera, at the photo's sharpness, that sees nothing outside the photo."""
    return replace(_inscribed(lens), pose=pose)


def covering_camera(view: View) -> Camera:
    """A pinhole camera, at about the original photo's resolution, that sees all that the photo does."""
    try:  # the view may come from a scene folder, which is opened without COLMAP
        return replace(_circumscribed(checked_lens(*astuple(view.lens))), pose=view.camera.pose)
    except ValueError as error:
        raise InputError(f"The lens of {view.name} is damaged ({error}): build the scene again.") from error


def undistort(image: Image.Image, view: View) -> Image.Image:
    """What the view's camera sees of its photo, which may be given at any size."""
    camera, lens = replace(view.camera, pose=_ORIGIN), view.lens
    if _is_pinhole(lens):
        return image.resize((camera.width, camera.height), Image.Resampling.LANCZOS)
    scale = min(1.0, camera.fx / _pinhole(lens).fx)  # shrinking first keeps the warp from aliasing
    size = max(1, round(lens.width * scale)), max(1, round(lens.height * scale))
    # Premultiplied, so that the colour of transparent pixels cannot bleed
    small = image.convert("RGBa" if image.mode == "RGBA" else "RGB").resize(size, Image.Resampling.LANCZOS)
    places = _undistortion_map(lens, camera, size)
    bands = [
        scipy.ndimage.map_coordinates(np.asarray(band), places, np.float32, order=3, mode="nearest")
        for band in small.split()
    ]
    merged = Image.merge(small.mode, [Image.fromarray(band.round().clip(0, 255).astype(np.uint8)) for band in bands])
    return merged.convert(image.mode)


def to_photo(image: np.ndarray, view: View) -> np.ndarray:
    """A float picture, (H, W) or (H, W, C), from `covering_camera(view)` in the original photo's pixels."""
    if _is_pinhole(view.lens):
        return image
    if image.ndim == 3:
        return np.stack([to_photo(channel, view) for channel in np.moveaxis(image, 2, 0)], axis=2)
    places, seen = _distortion_map(view.lens)
    return scipy.ndimage.map_coordinates(image, places, order=1, mode="nearest") * seen


def _colmap(lens: Lens) -> pycolmap.Camera:
    return pycolmap.Camera(model=lens.model, width=lens.width, height=lens.height, params=list(lens.params))


def _is_pinhole(lens: Lens) -> bool:
    camera = _colmap(lens)
    return camera.is_undistorted() and not camera.is_perspective_fisheye()


def _pinhole(lens: Lens) -> Camera:
    """The lens without its distortion."""
    (fx, _, cx), (_, fy, cy), _ = _colmap(lens).calibration_matrix().tolist()
    return Camera(lens.width, lens.height, fx, fy, cx, cy, _ORIGIN)


def _centres(width: int, height: int) -> Floats:  # (height * width, 2)
    return np.stack(np.meshgrid(np.arange(width) + 0.5, np.arange(height) + 0.5), axis=2).reshape(-1, 2)


def _to_pixels(lens: Lens, slopes: Floats) -> Floats:
    return _colmap(lens).img_from_cam(np.column_stack([slopes, np.ones(len(slopes))]))


def _to_slopes(lens: Lens, pixels: Floats) -> Floats:
    """x/z and y/z of each pixel's ray, (N, 2). NaN where the lens model has no ray, or one that points backwards."""
    slopes = np.asarray(_colmap(lens).cam_from_img(pixels), float)
    slopes[~(np.abs(_to_pixels(lens, slopes) - pixels).max(1) < 0.1)] = np.nan
    return slopes


def _edges(lens: Lens) -> Floats:
    """Slopes along the photo's left, top, right and bottom edges, (4, N, 2)."""
    along = np.linspace(0, 1, 129)
    zero, one = np.zeros_like(along), np.ones_like(along)
    edges = np.array([(zero, along), (along, zero), (one, along), (along, one)]).transpose(0, 2, 1)
    return _to_slopes(lens, edges.reshape(-1, 2) * (lens.width, lens.height)).reshape(4, -1, 2)


def _framing(lens: Lens, low: Floats, high: Floats) -> Camera:
    """The camera that sees exactly the slopes from `low` to `high`, with about the lens's focal length."""
    pinhole = _pinhole(lens)
    size = np.maximum(1, ((high - low) * (pinhole.fx, pinhole.fy)).round())
    focal = size / (high - low)
    (fx, fy), (cx, cy) = focal.tolist(), (-low * focal).tolist()
    return Camera(int(size[0]), int(size[1]), fx, fy, cx, cy, _ORIGIN)


@lru_cache(maxsize=64)
def _inscribed(lens: Lens) -> Camera:
    if _is_pinhole(lens):
        return _pinhole(lens)
    left, top, right, bottom = _edges(lens)
    low = np.fmax.reduce([left[:, 0], top[:, 1]], axis=1, initial=-TRAINING_SLOPE)
    high = np.fmin.reduce([right[:, 0], bottom[:, 1]], axis=1, initial=TRAINING_SLOPE)
    return _framing(lens, low, high)


@lru_cache(maxsize=64)
def _circumscribed(lens: Lens) -> Camera:
    if _is_pinhole(lens):
        return _pinhole(lens)
    # The inside counts too, as a fisheye's edges may have no rays
    inside = _to_slopes(lens, _centres(64, 64) / 64 * (lens.width, lens.height))
    slopes = np.concatenate([*_edges(lens), inside]).clip(-COVERING_SLOPE, COVERING_SLOPE)
    camera = _framing(lens, np.nanmin(slopes, axis=0), np.nanmax(slopes, axis=0))
    return camera.within(2 * max(lens.width, lens.height))


@lru_cache(maxsize=4)
def _undistortion_map(lens: Lens, camera: Camera, size: tuple[int, int]) -> Floats:
    """For each of the camera's pixels, its row and column in the photo scaled to `size`, (2, H, W)."""
    slopes = (_centres(camera.width, camera.height) - (camera.cx, camera.cy)) / (camera.fx, camera.fy)
    return _as_map(_to_pixels(lens, slopes) * size / (lens.width, lens.height), camera.width, camera.height)


@lru_cache(maxsize=4)
def _distortion_map(lens: Lens) -> tuple[Floats, Bools]:
    """For each of the photo's pixels, its row and column in the covering camera, (2, H, W), and whether it has one."""
    camera = _circumscribed(lens)
    pixels = _to_slopes(lens, _centres(lens.width, lens.height)) * (camera.fx, camera.fy) + (camera.cx, camera.cy)
    return _as_map(pixels, lens.width, lens.height), camera.contains(pixels).reshape(lens.height, lens.width)


def _as_map(pixels: Floats, width: int, height: int) -> Floats:
    return np.nan_to_num(pixels[:, ::-1].T - 0.5).astype(np.float32).reshape(2, height, width)
