"""Puts a built scene into a Blender scene."""

from pathlib import Path, PurePosixPath

import bpy
import numpy as np
from bpy.types import Collection, Context, Object, Scene
from mathutils import Matrix

from . import clouds, display, links, photos, selection, settings, viewport
from .core import arrays, corrections, look, scene


def open_scene(context: Context, directory: Path) -> Object:
    """Load a scene folder, and return the object with its splats. If those are here already, only link them to it."""
    built = corrections.open_corrected(directory)
    link = links.Link(built.uuid, directory.resolve())
    relink(link)
    if not (splats := links.uncut(context.scene, link.build)):
        name = link.directory.stem
        cloud = clouds.create(f"{name} splats", built.splats, built.object_ids, look.stored_look(directory, built))
        splats = _add_object(cloud.name, cloud, built.upright, _add_collection(name, context.scene.collection), link)
        context.view_layer.update()
        add_surroundings(context.scene, splats, built, link)
        viewport.stand_at(context, photos.pose(built.views[0].camera, built.upright))
    make_current(context, splats)
    return splats


def add_surroundings(target: Scene, splats: Object, built: scene.Scene, link: links.Link) -> None:
    """Give a build's splats a parent that stands where they do, their cameras, and the modifiers that show them."""
    name, collection, to_world = link.directory.stem, splats.users_collection[0], np.array(splats.matrix_world)
    root = _add_object(name, None, to_world, collection, link)
    root[links.GROUND] = np.linalg.inv(built.upright)[:3, 3].tolist()
    root.empty_display_size = 0.1 / float(np.linalg.norm(built.upright[:3, 0]))
    for field in "parent", "parent_type", "parent_bone", "matrix_parent_inverse", "matrix_basis":
        setattr(root, field, getattr(splats, field))
    # As Ctrl+P does, so that a child's Location is in world axes and it stays put if the parent is deleted.
    splats.parent, splats.parent_type = root, "OBJECT"
    splats.matrix_parent_inverse = root.matrix_basis.inverted_safe()

    shots = _add_collection(f"{name} cameras", collection)
    cameras = []
    for number, view in enumerate(built.views):
        data = photos.new_camera(PurePosixPath(view.name).stem, view.camera, scene.photo_path(link.folder, number))
        cameras.append(camera := _add_object(data.name, data, photos.pose(view.camera, to_world), shots, link))
        camera[links.VIEW], camera.parent = number, root
        camera.matrix_parent_inverse = Matrix(to_world.tolist()).inverted_safe()
    for layer in target.view_layers:
        layer.update()
        for camera in cameras:
            if camera.name in layer.objects:  # not so in an excluded collection
                camera.hide_set(True, view_layer=layer)
    if target.camera is None:
        photos.use(target, cameras[0])
    display.dress(splats, target)
    display.suit(target)


def make_current(context: Context, splats: Object) -> None:
    settings.of(context.scene).build = splats[links.BUILD]
    selection.select(context, [splats])


def relink(link: links.Link) -> None:
    for member in bpy.data.objects:
        if member.get(links.BUILD) == link.build and member.is_editable:
            links.attach(member, link)
    photos.find_again()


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
