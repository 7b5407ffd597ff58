"""Which kind of capture a path is, and which files it consists of."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from splatpick.core.errors import InputError
from splatpick.core.scene import is_scene_folder

from . import colmap, transforms
from .files import PHOTO_SUFFIXES, VIDEO_SUFFIXES, PhotoIndex, list_files
from .photos import UNREADABLE, photo_size


@dataclass(frozen=True)
class Photos:
    index: PhotoIndex


@dataclass(frozen=True)
class Video:
    file: Path


@dataclass(frozen=True)
class Colmap:
    models: list[Path]
    index: PhotoIndex


@dataclass(frozen=True)
class Transforms:
    file: Path
    index: PhotoIndex


def identify(path: Path) -> Photos | Video | Colmap | Transforms:
    if not path.exists():
        raise InputError(f"There is no folder or file at {path}.")
    if not path.is_dir():
        if path.suffix.lower() == ".json":
            return Transforms(path, PhotoIndex(path.parent))
        if path.suffix.lower() in PHOTO_SUFFIXES:
            raise InputError(f"{path} is a single photo: choose the folder that holds all of them.")
        return Video(path)
    if is_scene_folder(path):
        raise InputError(f"{path} is a scene folder: choose a folder of photos, and build into another one.")
    index = PhotoIndex(path)
    for name in ("transforms.json", "transforms_train.json"):
        if (path / name).is_file():
            return Transforms(path / name, index)
    models = colmap.find_models(path)
    if index.paths:
        return Colmap(models, index) if models else Photos(index)
    if models:
        raise InputError(f"{path} holds a COLMAP model but no photos: choose the folder with images/ and sparse/.")
    videos = list_files(path, VIDEO_SUFFIXES)
    if len(videos) > 1:
        raise InputError(f"{path} holds {len(videos)} videos and no photos: choose one of the videos.")
    if not videos:
        raise InputError(f"{path} holds no photos (JPEG, PNG, HEIC or TIFF) and no video.")
    return Video(videos[0])


def capture_files(path: Path) -> list[Path]:
    """The files that a build reads. Refuses a capture past the limits, and decodes no photo."""
    match identify(path):
        case Photos(index):
            files = index.paths
        case Video(file):
            files = [file]
        case Colmap(models, index):
            files = [*index.paths, *(file for model in models for file in colmap.model_files(model))]
        case Transforms(file, index):
            files = transforms.listed_files(file, index)

    for file in files:
        if file.suffix.lower() in PHOTO_SUFFIXES:
            with suppress(*UNREADABLE):  # it will be skipped by name
                photo_size(file)
    return files
