"""The scene folder. docs/format.md describes it."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from . import foreign, records
from .arrays import Floats, Ints
from .cameras import View
from .errors import InputError, NewerFormatError
from .objects import NONE, Bags, ObjectTree
from .splats import Splats

FORMAT = 1
MANIFEST = "scene.json"
LOCK = ".splatpick.lock"  # marks a folder as a scene's from the start of its first build, and is never removed
BUILDS, STAGES, CORRECTIONS = "builds", "stages", "corrections"
_DAMAGE = (ValueError, TypeError, LookupError, OverflowError, EOFError, RecursionError)
_MISSING = (FileNotFoundError, IsADirectoryError, NotADirectoryError)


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
    return directory / BUILDS / uuid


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
        foreign.check_plain([directory / MANIFEST])
        manifest = json.loads((directory / MANIFEST).read_bytes())
        if manifest["format"] > FORMAT:
            raise NewerFormatError(
                f"{directory} was built by a newer Splatpick (format {manifest['format']}): update yours."
            )
        if not re.fullmatch("[0-9a-f]{32}", manifest["build"]):
            raise ValueError("it names no build")
    except _DAMAGE as error:
        raise InputError(f"{directory / MANIFEST} is damaged ({error}): build the scene again.") from error
    return manifest["build"]


def open_scene(directory: Path, views: bool = True) -> Scene:
    """A search needs no `views`, which take most of the time."""
    folder = build_folder(directory, current_build(directory))
    try:
        check_links(directory, [folder, directory / CORRECTIONS])
        scene = records.load(folder, Scene) if views else records.load(folder, Scene, views=[])
        foreign.check_arrays(scene.splats, scene.object_ids, scene.tree, scene.bags, scene.upright)
        if views:
            foreign.check_views(scene.views)
        if scene.uuid != folder.name:
            raise ValueError("its build has another's ID")
    except (*_DAMAGE, *_MISSING) as error:
        raise InputError(f"The scene in {directory} is damaged ({error}): build it again.") from error
    return scene


def check_links(directory: Path, folders: list[Path]) -> None:
    """Raises ValueError if reading these folders of a scene, or writing its files, could reach outside it."""
    foreign.check_plain([directory / BUILDS, directory / LOCK, *directory.glob("*.partial")], below=False)
    foreign.check_plain(folders)


def is_scene_folder(directory: Path) -> bool:
    """Whether a build has written here. Other programs have a `scene.json` too, and copying may lose hidden files."""
    if (directory / LOCK).exists():
        return True
    try:
        current_build(directory)
    except InputError as error:
        return isinstance(error, NewerFormatError) and (directory / BUILDS).is_dir()
    return True
