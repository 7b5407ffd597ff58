"""The photos' cameras, each with its photo as background."""

from pathlib import Path

import bpy
import numpy as np
from bpy.types import Camera, Object, Scene

from . import links
from .core import arrays, cameras, errors, scene

FLIP = np.diag([1.0, -1, -1, 1])  # a Blender camera has y up and looks down -z
SIZE = "splatpick_size"  # on a camera's data: its photo's width and height


def new_camera(name: str, view: cameras.Camera, photo: Path | None = None) -> Camera:
    camera = bpy.data.cameras.new(name)
    camera.sensor_fit = "HORIZONTAL"
    camera.lens = view.fx / view.width * camera.sensor_width
    camera.shift_x = (view.width / 2 - view.cx) / view.width
    camera.shift_y = (view.cy - view.height / 2) / view.width  # both shifts are in widths
    camera.clip_start, camera.display_size = 0.01, 0.1
    camera[SIZE] = view.width, view.height
    if photo and photo.is_file():
        background = camera.background_images.new()
        background.image, background.alpha = bpy.data.images.load(str(photo)), 1
        background.image.name = camera.name
        camera.show_background_images = True
    return camera


def pose(view: cameras.Camera, to_world: arrays.Floats) -> arrays.Floats:
    """The camera object's matrix, without the scale of `to_world`."""
    matrix = to_world @ np.linalg.inv(view.viewmat) @ FLIP
    matrix[:3, :3] /= np.linalg.norm(matrix[:3, :3], axis=0)
    return matrix


def cameras_of(target: Scene, build: str) -> list[Object]:
    """In the photos' order."""
    found = (
        member for member in links.members(target, build) if links.has(member, links.VIEW) and member.type == "CAMERA"
    )
    return sorted(found, key=lambda camera: camera[links.VIEW])


def look_through(target: Scene, build: str, step: int) -> None:
    """Use the camera so many photos on from the one in use, and show only that one."""
    if not (shots := cameras_of(target, build)):
        raise errors.InputError("This scene's cameras are not in the file.")
    index = shots.index(target.camera) + step if target.camera in shots else 0
    for camera in shots:
        if camera.visible_get() and camera == target.camera:
            camera.hide_set(True)
    use(target, shots[index % len(shots)])
    if target.camera.name in bpy.context.view_layer.objects:
        target.camera.hide_set(False)  # a hidden camera shows no background


def use(target: Scene, camera: Object) -> None:
    """Render through this camera, at its photo's size."""
    target.camera = camera
    target.render.resolution_x, target.render.resolution_y = camera.data[SIZE]


def find_again() -> None:
    """Point the backgrounds at the scene folders, wherever those are now."""
    for camera in bpy.data.objects:
        if links.has(camera, links.VIEW) and camera.type == "CAMERA" and (link := links.of(camera)) and link.found:
            path = scene.photo_path(link.folder, camera[links.VIEW])
            for image in filter(None, (background.image for background in camera.data.background_images)):
                ours = image.is_editable and link.build in image.filepath and image.filepath.endswith(path.name)
                if ours and Path(bpy.path.abspath(image.filepath)).resolve() != path:
                    image.filepath = str(path)
