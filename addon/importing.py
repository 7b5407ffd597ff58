"""Puts a built scene into a Blender scene."""

import bpy
import numpy as np
from bpy.types import Collection, Object, Scene
from mathutils import Matrix

from . import clouds, links
from .core import arrays, cameras, scene

FLIP = np.diag([1.0, -1, -1, 1])  # a Blender camera has y up and looks down -z


def add_scene(target: Scene, built: scene.Scene, link: links.Link) -> Object:
    """Add a collection with a parent that stands the scene upright and, under it, all the splats. Returns those."""
    name = link.directory.stem
    collection = bpy.data.collections.new(name)
    target.collection.children.link(collection)
    root = _add_object(name, None, built.upright, collection, link)
    cloud = clouds.create(f"{name} splats", built.splats, built.object_ids)
    children = [_add_object(cloud.name, cloud, built.upright, collection, link)]
    if target.camera is None and built.views:
        view = built.views[0].camera
        pose = built.upright @ np.linalg.inv(view.viewmat) @ FLIP
        pose[:3, :3] /= np.linalg.norm(pose[:3, :3], axis=0)
        target.camera = _add_object(f"{name} camera", _camera(f"{name} camera", view), pose, collection, link)
        target.render.resolution_x, target.render.resolution_y = view.width, view.height
        children.append(target.camera)
    for child in children:
        child.parent = root
        # As Ctrl+P does, so that a child's Location is in world axes and it stays put if the parent is deleted.
        child.matrix_parent_inverse = root.matrix_basis.inverted()
    return children[0]


def _add_object(
    name: str, data: bpy.types.ID | None, matrix: arrays.Floats, collection: Collection, link: links.Link
) -> Object:
    added = bpy.data.objects.new(name, data)
    added.matrix_basis = Matrix(matrix.tolist())
    links.attach(added, link)
    collection.objects.link(added)
    return added


def _camera(name: str, view: cameras.Camera) -> bpy.types.Camera:
    camera = bpy.data.cameras.new(name)
    camera.sensor_fit = "HORIZONTAL"
    camera.lens = view.fx / view.width * camera.sensor_width
    camera.shift_x = (view.width / 2 - view.cx) / view.width
    camera.shift_y = (view.cy - view.height / 2) / view.width  # both shifts are in widths
    camera.clip_start = 0.01
    return camera
