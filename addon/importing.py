"""Puts a built scene into a Blender scene."""

from pathlib import PurePosixPath

import bpy
import numpy as np
from bpy.types import Collection, Object, Scene
from mathutils import Matrix

from . import clouds, display, links, photos
from .core import arrays, look, scene


def add_scene(target: Scene, built: scene.Scene, link: links.Link, fitted: look.Look | None = None) -> Object:
    """Add a collection with a parent that stands the scene upright and, under it, all the splats. Returns those."""
    name = link.directory.stem
    collection = _add_collection(name, target.collection)
    root = _add_object(name, None, built.upright, collection, link)
    root[links.GROUND] = np.linalg.inv(built.upright)[:3, 3].tolist()
    root.empty_display_size = 0.1 / root.scale.x
    cloud = clouds.create(f"{name} splats", built.splats, built.object_ids, fitted)
    splats = _add_object(cloud.name, cloud, built.upright, collection, link)
    display.dress(splats, target)
    display.suit(target)

    shots = _add_collection(f"{name} cameras", collection)
    cameras = []
    for number, view in enumerate(built.views):
        data = photos.new_camera(PurePosixPath(view.name).stem, view.camera, scene.photo_path(link.folder, number))
        cameras.append(_add_object(data.name, data, photos.pose(view.camera, built.upright), shots, link))
        cameras[-1][links.VIEW] = number
    # As Ctrl+P does, so that a child's Location is in world axes and it stays put if the parent is deleted.
    inverse = root.matrix_basis.inverted()
    for child in splats, *cameras:
        child.parent, child.matrix_parent_inverse = root, inverse
    for layer in target.view_layers:
        layer.update()
        for camera in cameras:
            camera.hide_set(True, view_layer=layer)
    if target.camera is None and cameras:
        photos.use(target, cameras[0])
    return splats


def _add_collection(name: str, parent: Collection) -> Collection:
    collection = bpy.data.collections.new(name)
    parent.children.link(collection)
    return collection


def _add_object(
    name: str, data: bpy.types.ID | None, matrix: arrays.Floats, collection: Collection, link: links.Link
) -> Object:
    added = bpy.data.objects.new(name, data)
    added.matrix_basis = Matrix(matrix.tolist())
    links.attach(added, link)
    collection.objects.link(added)
    return added
