"""What ties a Blender object to its build. Plain custom properties, so they are kept without the add-on too."""

from dataclasses import dataclass
from pathlib import Path

from bpy.types import Context, Object, Scene

from . import clouds, settings

BUILD = "splatpick_build"
DIRECTORY = "splatpick_directory"
EXTRACTED = "splatpick_object"  # the ID of the match that the object was cut out as


@dataclass(frozen=True)
class Link:
    build: str  # its UUID
    directory: Path


def attach(target: Object, link: Link) -> None:
    target[BUILD] = link.build
    target[DIRECTORY] = str(link.directory)


def of(target: Object | None) -> Link | None:
    if target and target.get(BUILD) and target.get(DIRECTORY):
        return Link(target[BUILD], Path(target[DIRECTORY]))
    return None


def current(context: Context) -> Link | None:
    """The build to search: the active object's, else the one opened last, else any in the Blender scene."""
    if link := of(context.view_layer.objects.active):
        return link
    found = {link.build: link for target in context.scene.objects if (link := of(target))}
    return found.get(settings.of(context.scene).build) or next(iter(found.values()), None)


def members(scene: Scene, build: str) -> list[Object]:
    return [target for target in scene.objects if target.get(BUILD) == build and target.is_editable]


def splat_objects(scene: Scene, build: str) -> list[Object]:
    """The members that hold splats and still know which object each belongs to."""
    return [
        target
        for target in members(scene, build)
        if target.type == "POINTCLOUD" and clouds.OBJECT_ID in target.data.attributes
    ]
