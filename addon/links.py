"""What ties a Blender object to its build. Plain custom properties, so they are kept without the add-on too."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import bpy
from bpy.types import Context, Object, Scene

from . import clouds, settings
from .core import errors
from .core import scene as scenes

BUILD = "splatpick_build"
DIRECTORY = "splatpick_directory"
BESIDE = "splatpick_relative"  # the scene folder as seen from the .blend, when that was saved
EXTRACTED = "splatpick_object"  # the ID of the match that the object was cut out as
COPY = "splatpick_copy"  # set if the object was copied rather than cut
GROUND = "splatpick_ground"  # on the parent: the point that it stands on, in its own axes
VIEW = "splatpick_view"  # on a camera: the number of its photo


@dataclass(frozen=True)
class Link:
    build: str  # its UUID
    directory: Path

    @property
    def folder(self) -> Path:
        return scenes.build_folder(self.directory, self.build)

    @property
    def found(self) -> bool:
        return os.path.isdir(self.folder)  # noqa: PTH112, as Path.is_dir raises where access is denied

    def require_folder(self) -> None:
        if not self.directory.is_dir():
            raise errors.InputError(f"There is no scene folder at {self.directory}: press Locate in the sidebar.")

    def open(self) -> scenes.Scene:
        self.require_folder()
        built = scenes.open_scene(self.directory)
        if built.uuid != self.build:
            raise errors.InputError(f"{self.directory} was built again since it was opened: open it again.")
        return built


def attach(target: Object, link: Link) -> None:
    target[BUILD] = link.build
    target[DIRECTORY] = str(link.directory)
    target.pop(BESIDE, None)


def of(target: Object | None) -> Link | None:
    if not (target and target.get(BUILD) and target.get(DIRECTORY)):
        return None
    stored = Link(target[BUILD], Path(target[DIRECTORY]))
    if blend := bpy.path.abspath(target.library.filepath) if target.library else bpy.data.filepath:
        home = Path(blend).parent
        beside = Link(stored.build, Path(os.path.normpath(home / target.get(BESIDE, stored.directory))))
        sibling = Link(stored.build, home / stored.directory.name)
        return next((link for link in (beside, stored, sibling) if link.found), stored)
    return stored


def note_places(blend: Path) -> None:
    """Before a save: record where each scene folder is, both in full and from the .blend."""
    for target in bpy.data.objects:
        if target.is_editable and (link := of(target)) and link.found:
            attach(target, link)
            with suppress(ValueError):  # they are on different drives
                target[BESIDE] = Path(os.path.relpath(link.directory, blend.parent)).as_posix()


def current(context: Context) -> Link | None:
    """The build to search: the active object's, else the one opened last, else any in the Blender scene."""
    if link := of(context.view_layer.objects.active):
        return link
    found = builds(context.scene)
    return of(found.get(settings.of(context.scene).build) or next(iter(found.values()), None))


def required(context: Context) -> Link:
    if link := current(context):
        return link
    raise errors.InputError("There is no Splatpick scene here: build or open one first.")


def builds(scene: Scene) -> dict[str, Object]:
    """One member of each build in the Blender scene, by UUID."""
    return {target[BUILD]: target for target in scene.objects if target.get(BUILD)}


def members(scene: Scene, build: str) -> list[Object]:
    return [target for target in scene.objects if target.get(BUILD) == build and target.is_editable]


def splat_objects(scene: Scene, build: str) -> list[Object]:
    """The members that hold splats and still know which object each belongs to."""
    return [target for target in members(scene, build) if holds_splats(target)]


def uncut(scene: Scene, build: str) -> Object | None:
    """The object that holds whatever has not been extracted."""
    return next((target for target in splat_objects(scene, build) if not has(target, EXTRACTED)), None)


def has(target: Object, mark: str) -> bool:
    """Whether an object carries this custom property."""
    return target.get(mark) is not None


def holds_splats(target: Object) -> bool:
    return target.type == "POINTCLOUD" and clouds.OBJECT_ID in target.data.attributes
