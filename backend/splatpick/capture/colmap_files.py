"""COLMAP's text and binary files, without their keypoints and tracks.

COLMAP's own reader cuts a name at its first space, needs points3D, and can exhaust memory on a truncated file.
"""

import os
import re
import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pycolmap
import scipy

from splatpick.core.arrays import Floats
from splatpick.core.cameras import Lens
from splatpick.core.errors import InputError

from .lenses import checked_lens

_NUMBERS = re.compile(r"[-+.\deE\s]+")
_MODEL_NAMES = {int(model): name for name, model in pycolmap.CameraModelId.__members__.items() if name != "INVALID"}


@dataclass(frozen=True)
class Model:
    cameras: dict[str, tuple[Lens, tuple[float, ...]]]  # each image's lens and pose, by its name
    points: Floats  # (P, 3)
    colours: Floats  # (P, 3) from 0 to 1


def read_text(folder: Path) -> Model:
    lenses, cameras, points = {}, {}, []
    with _lines(folder / "cameras.txt") as lines:
        for line in lines:
            key, model, width, height, *params = line.split()
            lenses[int(key)] = checked_lens(model, int(width), int(height), [float(value) for value in params])
    with _lines(folder / "images.txt") as lines:
        for line in lines:
            if _NUMBERS.fullmatch(line) and len(line.split()) % 3 == 0:
                continue  # the previous image's keypoints, as triples; some exporters leave the line out
            _, *numbers, key, name = line.split(maxsplit=9)
            cameras[name] = _camera(lenses, int(key), [float(number) for number in numbers])
    if (folder / "points3D.txt").is_file():
        with _lines(folder / "points3D.txt") as lines:
            for line in lines:
                x, y, z, red, green, blue = map(float, line.split(maxsplit=7)[1:7])
                points.append((x, y, z, red, green, blue))
    return _model(cameras, points)


def read_binary(folder: Path) -> Model:
    lenses, cameras, points = {}, {}, []
    with _records(folder / "cameras.bin") as (file, count):
        for _ in range(count):
            key, number, width, height = _unpack(file, "IiQQ")
            if number not in _MODEL_NAMES:
                raise ValueError(f"camera model number {number} is not supported")
            model = _MODEL_NAMES[number]
            size = len(pycolmap.Camera.create_from_model_name(0, model, 1, 1, 1).params)
            lenses[key] = checked_lens(model, width, height, _unpack(file, f"{size}d"))
    with _records(folder / "images.bin") as (file, count):
        for _ in range(count):
            _, *numbers, key = _unpack(file, "I7dI")
            name = b"".join(iter(lambda: _unpack(file, "c")[0], b"\0"))
            cameras[os.fsdecode(name)] = _camera(lenses, key, numbers)
            file.seek(24 * _unpack(file, "Q")[0], os.SEEK_CUR)  # the keypoints
    if (folder / "points3D.bin").is_file():
        with _records(folder / "points3D.bin") as (file, count):
            for _ in range(count):
                _, *point, _, length = _unpack(file, "Q3d3BdQ")
                points.append(point)
                file.seek(8 * length, os.SEEK_CUR)  # the track
    return _model(cameras, points)


def _camera(lenses: dict[int, Lens], key: int, numbers: list[float]) -> tuple[Lens, tuple[float, ...]]:
    if key not in lenses:
        raise ValueError(f"there is no camera {key} in the cameras file")
    qw, qx, qy, qz, x, y, z = np.asarray_chkfinite(numbers)
    pose = np.column_stack([scipy.spatial.transform.Rotation.from_quat([qx, qy, qz, qw]).as_matrix(), [x, y, z]])
    return lenses[key], tuple(pose.ravel().tolist())


def _model(cameras: dict[str, tuple[Lens, tuple[float, ...]]], points: Sequence[Sequence[float]]) -> Model:
    table = np.array(points, float).reshape(-1, 6)
    return Model(cameras, table[:, :3], table[:, 3:] / 255)


@contextmanager
def _lines(path: Path) -> Iterator[Iterator[str]]:
    """A file's lines without comments and blanks. An error that one of them causes is given its number."""
    number = 0

    def read() -> Iterator[str]:
        nonlocal number
        for line in file:
            number += 1
            if line.strip() and not line.lstrip().startswith("#"):
                yield line.strip()

    try:
        with path.open(encoding="utf-8-sig") as file:
            yield read()
    except ValueError as error:
        raise InputError(f"{path} cannot be read at line {max(number, 1)} ({error}): export it again.") from error


@contextmanager
def _records(path: Path) -> Iterator[tuple[BinaryIO, int]]:
    """A binary file, and the number of records that follow."""
    try:
        with path.open("rb") as file:
            yield file, _unpack(file, "Q")[0]
    except (ValueError, OverflowError, OSError) as error:
        raise InputError(f"{path} cannot be read ({error}): export it again.") from error


def _unpack(file: BinaryIO, layout: str) -> tuple[Any, ...]:
    size = struct.calcsize(f"<{layout}")
    if len(data := file.read(size)) < size:
        raise ValueError("it ends too soon")
    return struct.unpack(f"<{layout}", data)
