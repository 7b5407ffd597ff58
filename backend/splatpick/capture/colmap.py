"""Reading COLMAP models, text or binary."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pycolmap
from scipy.spatial.transform import Rotation

from splatpick.core.arrays import Floats
from splatpick.core.cameras import Lens
from splatpick.core.errors import InputError
from splatpick.core.events import Notice, Reporter

from .files import PhotoIndex, natural_key
from .lenses import checked_lens, lens_of
from .solves import Shot, Solve

_NUMBERS = re.compile(r"[-+.\deE\s]+")


@dataclass(frozen=True)
class Model:
    cameras: dict[str, tuple[Lens, tuple[float, ...]]]  # each image's lens and pose, by its name
    points: Floats  # (P, 3)
    colours: Floats  # (P, 3) from 0 to 1


@contextmanager
def silenced() -> Iterator[None]:
    """Keep COLMAP's log off the terminal."""
    level = pycolmap.logging.minloglevel
    pycolmap.logging.minloglevel = int(pycolmap.logging.FATAL)
    try:
        yield
    finally:
        pycolmap.logging.minloglevel = level


def find_models(root: Path) -> list[Path]:
    """The folders that hold a model, from the first of the usual places that has any."""
    for place in (root / "sparse", root / "colmap" / "sparse", root / "colmap", root):
        numbered = sorted(place.glob("[0-9]*/"), key=lambda folder: natural_key(folder.name))
        if models := [folder for folder in (place, *numbered) if _suffix(folder)]:
            return models
    return []


def model_files(folder: Path) -> list[Path]:
    files = [folder / f"{stem}{_suffix(folder)}" for stem in ("cameras", "images", "points3D", "rigs", "frames")]
    return [file for file in files if file.is_file()]


def read_solve(folders: list[Path], index: PhotoIndex, report: Reporter) -> Solve:
    folder, model = read_largest(folders)
    if len(folders) > 1:
        report(Notice(f"Found {len(folders)} COLMAP models, and took the largest: {folder}."))
    shots = [Shot(photo, *camera) for name, camera in model.cameras.items() if (photo := index.find(name))]
    missing = len(model.cameras) - len(shots)
    if missing:
        report(Notice(f"{missing} of the photos that {folder} lists are missing.", warning=True))
    return Solve(shots, max(len(index.paths), len(shots)) + missing, model.points, model.colours)


def read_largest(folders: list[Path]) -> tuple[Path, Model]:
    return max(((folder, _read(folder)) for folder in folders), key=lambda pair: len(pair[1].cameras))


def model_of(reconstruction: pycolmap.Reconstruction) -> Model:
    lenses = {key: lens_of(camera) for key, camera in reconstruction.cameras.items()}
    cameras = {
        image.name: (lenses[image.camera_id], tuple(image.cam_from_world().matrix().ravel().tolist()))
        for image in reconstruction.images.values()
        if image.has_pose
    }
    points = [[*point.xyz, *point.color] for _, point in sorted(reconstruction.points3D.items())]
    table = np.array(points, float).reshape(-1, 6)
    return Model(cameras, table[:, :3], table[:, 3:] / 255)


def _suffix(folder: Path) -> str | None:
    return next(
        (s for s in (".bin", ".txt") if all((folder / f"{n}{s}").is_file() for n in ("cameras", "images"))), None
    )


def _read(folder: Path) -> Model:
    if _suffix(folder) == ".txt":
        return _read_text(folder)
    try:
        with silenced():
            return model_of(pycolmap.Reconstruction(folder))
    except (ValueError, IndexError, RuntimeError, MemoryError) as error:
        raise InputError(f"The COLMAP model in {folder} cannot be read ({error}): export it again.") from error


def _read_text(folder: Path) -> Model:
    """COLMAP's own reader cuts an image's name at its first space, and cannot do without points3D.txt."""
    lenses, cameras, points = {}, {}, []
    with _lines(folder / "cameras.txt") as lines:
        for line in filter(None, lines):
            key, model, width, height, *params = line.split()
            lenses[int(key)] = checked_lens(model, int(width), int(height), [float(value) for value in params])
    with _lines(folder / "images.txt") as lines:
        for line in filter(None, lines):
            if _NUMBERS.fullmatch(line) and len(line.split()) % 3 == 0:
                continue  # the previous image's keypoints, as triples; some exporters leave the line out
            _, *numbers, key, name = line.split(maxsplit=9)
            if int(key) not in lenses:
                raise ValueError(f"cameras.txt has no camera {key}")
            qw, qx, qy, qz, x, y, z = np.asarray_chkfinite(numbers, float)
            pose = np.column_stack([Rotation.from_quat([qx, qy, qz, qw]).as_matrix(), [x, y, z]])
            cameras[name] = lenses[int(key)], tuple(pose.ravel().tolist())
    if (folder / "points3D.txt").is_file():
        with _lines(folder / "points3D.txt") as lines:
            for line in filter(None, lines):
                x, y, z, red, green, blue = map(float, line.split(maxsplit=7)[1:7])
                points.append((x, y, z, red, green, blue))
    table = np.array(points, float).reshape(-1, 6)
    return Model(cameras, table[:, :3], table[:, 3:] / 255)


@contextmanager
def _lines(path: Path) -> Iterator[Iterator[str]]:
    """A file's lines without the comments. An error that one of them causes is given its number."""
    number = 0

    def read() -> Iterator[str]:
        nonlocal number
        for line in file:
            number += 1
            if not line.lstrip().startswith("#"):
                yield line.strip()

    try:
        with path.open(encoding="utf-8-sig") as file:
            yield read()
    except ValueError as error:
        raise InputError(f"{path} cannot be read at line {max(number, 1)} ({error}): export it again.") from error
