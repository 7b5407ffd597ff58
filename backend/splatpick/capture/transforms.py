"""Reading transforms.json, as Nerfstudio, Instant NGP and the NeRF synthetic scenes write it."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from plyfile import PlyData, PlyParseError

from splatpick.core import limits
from splatpick.core.arrays import Floats
from splatpick.core.cameras import Lens
from splatpick.core.errors import InputError
from splatpick.core.events import Notice, Reporter

from .files import PhotoIndex
from .lenses import checked_lens
from .photos import UNREADABLE, photo_size
from .solves import Photo, Shot, Solve


def listed_files(file: Path, index: PhotoIndex) -> list[Path]:
    with _contents(file) as data:
        limits.check_photos(len(data["frames"]), file)
        photos = [photo.path for frame in data["frames"] if (photo := index.find(frame["file_path"]))]
        cloud = _cloud_path(file, data)
    return [file, *photos, *([cloud] if cloud and cloud.is_file() else [])]


def read_solve(file: Path, index: PhotoIndex, report: Reporter) -> Solve:
    """`applied_transform` only records how the frames and points were turned, and so is left alone."""
    shots, missing = [], 0
    with _contents(file) as data:
        for frame in data["frames"]:
            photo = index.find(frame["file_path"])
            if photo is None:
                missing += 1
            elif lens := _lens({k: v for part in (data, frame) for k, v in part.items() if v is not None}, photo):
                shots.append(Shot(photo, lens, _pose(frame["transform_matrix"], photo)))
            else:
                report(Notice(f"Skipped {photo.name}, which cannot be read.", warning=True))
        cloud = _cloud_path(file, data)
    if missing:
        report(Notice(f"{missing} of the photos that {file} lists are missing.", warning=True))
    points: Floats = np.zeros((0, 3))
    colours = points
    if cloud:
        try:
            points, colours = _read_cloud(cloud)
        except (OSError, ValueError, KeyError, PlyParseError) as error:
            report(Notice(f"Starting without the points in {cloud}, which cannot be read ({error}).", warning=True))
    return Solve(shots, len(data["frames"]), points, colours)


@contextmanager
def _contents(file: Path) -> Iterator[dict[str, Any]]:
    """The file's data. An error in using it is the file's fault."""
    if file.stat().st_size > limits.JSON_BYTES:
        raise InputError(f"{file} is past the limit of {limits.JSON_BYTES // 10**6} MB: keep only its cameras.")
    try:
        yield json.loads(file.read_bytes())
    except json.JSONDecodeError as error:
        way_out = "it takes no comments, and no comma after a last item"
        raise InputError(f"{file} cannot be read as JSON ({error}): {way_out}.") from error
    except KeyError as error:
        raise InputError(f"{file} does not describe cameras: it lacks {error}.") from error
    except (ValueError, TypeError, AttributeError, ArithmeticError, RecursionError, OSError) as error:
        raise InputError(f"{file} cannot be read ({error}): export it again.") from error


def _lens(fields: dict[str, Any], photo: Photo) -> Lens | None:
    """None if the size has to come from a photo that cannot be read."""
    try:
        size = (fields["w"], fields["h"]) if "w" in fields and "h" in fields else photo_size(photo.path)
    except UNREADABLE:
        return None
    width, height = (round(float(side)) for side in size)
    fx, fy = _focal(fields, "x", width), _focal(fields, "y", height)
    if not (focal := fx or fy):
        raise KeyError("fl_x or camera_angle_x")
    pinhole = [focal, fy or focal, float(fields.get("cx", width / 2)), float(fields.get("cy", height / 2))]
    k1, k2, k3, k4, p1, p2 = (float(fields.get(name, 0)) for name in ("k1", "k2", "k3", "k4", "p1", "p2"))
    model = fields.get("camera_model", "OPENCV")
    if fields.get("is_fisheye") or model.endswith("FISHEYE"):
        return checked_lens("OPENCV_FISHEYE", width, height, [*pinhole, k1, k2, k3, k4])
    if model not in ("OPENCV", "FULL_OPENCV", "PINHOLE", "SIMPLE_PINHOLE", "RADIAL", "SIMPLE_RADIAL"):
        raise ValueError(f"the camera model {model} is not supported")
    if k3 or k4:
        rational = [k4, float(fields.get("k5", 0)), float(fields.get("k6", 0))]
        return checked_lens("FULL_OPENCV", width, height, [*pinhole, k1, k2, p1, p2, k3, *rational])
    if k1 or k2 or p1 or p2:
        return checked_lens("OPENCV", width, height, [*pinhole, k1, k2, p1, p2])
    return checked_lens("PINHOLE", width, height, pinhole)


def _focal(fields: dict[str, Any], axis: str, side: int) -> float | None:
    if f"fl_{axis}" in fields:
        return float(fields[f"fl_{axis}"])
    if f"camera_angle_{axis}" in fields:
        return side / 2 / math.tan(float(fields[f"camera_angle_{axis}"]) / 2)
    return None


def _pose(matrix: Any, photo: Photo) -> tuple[float, ...]:
    """From camera-to-world with y up and z backward, to world-to-camera in COLMAP's axes."""
    to_world = np.asarray(matrix, float).reshape(-1, 4)[:3]
    axes = to_world[:, :3] * (1, -1, -1)
    if not (np.abs(to_world) < limits.FARTHEST).all() or not np.linalg.det(axes) > 0:
        raise ValueError(f"the transform_matrix of {photo.name} is flat, mirrored or not made of numbers")
    left, _, right = np.linalg.svd(axes)  # drops the scale that a camera object may have had
    rotation = (left @ right).T
    return tuple(np.column_stack([rotation, -rotation @ to_world[:, 3]]).ravel().tolist())


def _cloud_path(file: Path, data: dict[str, Any]) -> Path | None:
    name = data.get("ply_file_path")
    return file.parent / name.replace("\\", "/") if name else None


def _read_cloud(path: Path) -> tuple[Floats, Floats]:
    vertices = PlyData.read(path, mmap=False)["vertex"]
    points = np.column_stack([vertices[axis] for axis in "xyz"])
    if "red" not in vertices:
        return points, np.full(points.shape, 0.5)
    colours = np.column_stack([vertices[channel] for channel in ("red", "green", "blue")])
    return points, colours / (255 if colours.dtype.kind in "iu" or colours.max(initial=0) > 1 else 1)
