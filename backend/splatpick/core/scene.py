"""The scene folder. docs/format.md describes it."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from . import records
from .arrays import Floats, Ints
from .cameras import View
from .errors import InputError
from .objects import NONE, Bags, ObjectTree
from .splats import Splats

FORMAT = 1
MANIFEST = "scene.json"


@dataclass(frozen=True)
class Scene:
    """One finished build."""

    uuid: str  # 32 hex digits
    splats: Splats
    object_ids: Ints  # (N,) int32, the innermost object of each splat, or NONE
    tree: ObjectTree
    bags: Bags
    views: list[View]
    upright: Floats  # (4, 4) a similarity from the capture's coordinates to Z up, with the ground at the origin

    def __post_init__(self) -> None:
        if not re.fullmatch("[0-9a-f]{32}", self.uuid):
            raise ValueError("the build's ID is not one")
        ids = self.object_ids
        if ids.shape != (len(self.splats),) or ids.min(initial=0) < NONE or ids.max(initial=NONE) >= len(self.tree):
            raise ValueError("the object IDs do not fit the splats")
        offsets, rows = self.bags.offsets, len(self.bags.embeddings)
        if len(offsets) != len(self.tree) + 1 or offsets[0] or offsets[-1] != rows or (np.diff(offsets) < 0).any():
            raise ValueError("the bags do not fit the objects")
        if any(trait.shape != (len(self.tree),) for trait in vars(self.bags.traits).values()):
            raise ValueError("the traits do not fit the objects")

    def extract(self, objects: list[int]) -> Splats:
        """The splats of these objects, their parts included."""
        return self.splats[np.flatnonzero(self.tree.select(objects, self.object_ids))]


@dataclass(frozen=True)
class Sketch:
    """Some of the splats of a build that is still training."""

    splats: Splats
    upright: Floats


def build_folder(directory: Path, uuid: str) -> Path:
    return directory / "builds" / uuid


def photo_path(folder: Path, view: int) -> Path:
    """Where a build, or the stage that placed the photos, keeps a view's undistorted photo."""
    return folder / "photos" / f"{view:05}.png"


def thumbnail_path(folder: Path, object_id: int) -> Path:
    return folder / "thumbnails" / f"{object_id:05}.jpg"


def save_scene(directory: Path, scene: Scene) -> None:
    """Write the build beside any earlier one, then point the manifest at it in one step."""
    records.save(build_folder(directory, scene.uuid), scene)
    records.write_json(directory / MANIFEST, {"format": FORMAT, "build": scene.uuid})


def current_build(directory: Path) -> str:
    """The ID of the build that a scene folder holds."""
    if not directory.is_dir():
        raise InputError(f"There is no scene folder at {directory}.")
    if not (directory / MANIFEST).is_file():
        raise InputError(f"{directory} holds no finished scene: build one there first.")
    try:
        manifest = json.loads((directory / MANIFEST).read_bytes())
        if manifest["format"] > FORMAT:
            raise InputError(f"{directory} was built by a newer Splatpick (format {manifest['format']}): update yours.")
        if not re.fullmatch("[0-9a-f]{32}", manifest["build"]):
            raise ValueError("it names no build")
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{directory / MANIFEST} is damaged ({error}): build the scene again.") from error
    return manifest["build"]


def open_scene(directory: Path) -> Scene:
    folder = build_folder(directory, current_build(directory))
    try:
        return records.load(folder, Scene)
    except (ValueError, TypeError, EOFError, FileNotFoundError) as error:
        raise InputError(f"The scene in {directory} is damaged ({error}): build it again.") from error
