"""Ties a splat object that came from elsewhere to a build of it. Its splats stay exactly as they are."""

from itertools import count
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Context, Object

from . import clouds, extraction, importing, links
from .core import arrays, errors, scene

NEEDED = "position", "scale", "rotation", clouds.BASE


def is_stranger(target: Object | None) -> bool:
    """Whether this is a splat object that belongs to no build."""
    if not (target and target.type == "POINTCLOUD" and target.is_editable) or links.of(target):
        return False
    return all(name in target.data.attributes for name in NEEDED)


def check(target: Object | None) -> None:
    if links.of(target):
        raise errors.InputError(f"“{target.name}” is searchable already.")
    if not is_stranger(target):
        raise errors.InputError("Select an object of Gaussian splats first, or pick a splat file.")
    if target.mode != "OBJECT":
        raise errors.InputError("Switch to Object Mode first.")


def places(target: Object) -> arrays.Floats:
    return np.nan_to_num(clouds.read(target.data.attributes["position"]), posinf=0, neginf=0)


def default_directory(target: Object) -> Path:
    """Beside the .blend, or else in the home folder, and never where another scene is finished."""
    home = Path(bpy.data.filepath).parent if bpy.data.filepath else Path.home() / "Splatpick"
    name = bpy.path.clean_name(target.name)
    folders = (home / f"{name}{f'-{number}' if number > 1 else ''}.splatpick" for number in count(1))
    return next(folder for folder in folders if not (folder / scene.MANIFEST).exists())


def adopt(context: Context, target: Object, directory: Path, rows: arrays.Ints) -> None:
    """`rows` holds the build's nearest splat to each point, as a build drops those that hardly show."""
    built = scene.open_scene(directory)
    link = links.Link(built.uuid, directory.resolve())
    cloud = extraction.own_cloud(target)
    clouds.put(cloud, clouds.SPLAT_ID, "INT", rows)
    clouds.put(cloud, clouds.OBJECT_ID, "INT", built.object_ids[rows])
    links.attach(target, link)
    context.view_layer.update()
    importing.add_surroundings(context.scene, target, built, link)
    importing.make_current(context, target)
