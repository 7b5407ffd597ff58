"""Putting transforms and colour changes into the splats themselves, in Blender or in a file."""

from pathlib import Path

import numpy as np
from bpy.types import Context, Object
from bpy_extras import anim_utils
from mathutils import Matrix

from .. import api, clouds, extraction, placing
from ..core import arrays, errors, grades, splats, transforms
from ..core import export as files
from . import colouring
from .holdings import Holdings
from .steps import leave_edit_mode

Y_DOWN = np.array([[1.0, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])  # from Z up
AXES = {
    "WORLD": ("Blender", "Blender's importers put the splats back where they are"),
    "VIEWER": ("Splat Viewers", "Upright in programs that expect a trainer's axes, whose Y points down"),
    "CAPTURE": ("Capture", "The coordinates of the photos' cameras, as the command line writes"),
}


def bake_transform(context: Context, target: Object, location: bool = True) -> None:
    """Move the object's rotation and scale, and its location if wanted, into its splats. Nothing seems to change."""
    if not colouring.holds_gaussians(target):
        raise errors.InputError(f"“{target.name}” is not a splat object.")
    if _moves(target):
        raise errors.InputError(f"“{target.name}” is animated, and its keys would transform it a second time.")
    leave_edit_mode()
    kept = Matrix.Identity(4) if location else Matrix.Translation(target.matrix_basis.translation[:])
    baked = kept.inverted() @ target.matrix_basis
    if not _invertible(np.array(baked)):
        raise errors.InputError(f"“{target.name}” is scaled to nothing along an axis.")
    placing.transform(extraction.own_cloud(target), np.array(baked, float))
    target.delta_location, target.delta_scale = (0, 0, 0), (1, 1, 1)
    target.delta_rotation_euler, target.delta_rotation_quaternion = (0, 0, 0), (1, 0, 0, 0)
    target.matrix_basis = kept
    for child in target.children:
        child.matrix_parent_inverse = baked @ child.matrix_parent_inverse
    context.view_layer.update()


def export(
    context: Context, path: Path, chosen: list[Object] | None = None, axes: str = "WORLD", fitted: bool = False
) -> int:
    """Write these splat objects, or all that a render shows, to a PLY or SPZ file. Returns how many splats.

    `fitted` keeps the changes that suit the splats to Blender's way of drawing them, which other viewers do not want.
    """
    files.check_name(path)
    leave_edit_mode()
    outer = _from_world(context, axes, path)
    parts = [
        baked(target, matrix, fitted)
        for target in (rendered(context) if chosen is None else filter(colouring.holds_gaussians, chosen))
        if len(target.data.points) and _invertible(matrix := outer @ np.array(target.matrix_world))
    ]
    if not parts:
        raise errors.InputError("There are no splats to export: select a splat object.")
    files.export(parts, path)
    return sum(map(len, parts))


def baked(target: Object, matrix: arrays.Floats, fitted: bool = False, most: int = 16) -> splats.Splats:
    """A copy of the object's splats through a matrix, with its colour change and at most so many harmonics."""
    result = clouds.drawn(clouds.of(target), most)
    if not fitted and (look := clouds.look_of(clouds.of(target))):
        (-look).apply(result)
    grades.recolour(result, colouring.grade_of(target))
    transforms.transform(result, matrix)
    return result


def rendered(context: Context) -> list[Object]:
    """The splat objects that a render of this view layer shows."""
    found: dict[Object, None] = {}
    layers = [context.view_layer.layer_collection]
    for layer in layers:
        if not layer.collection.hide_render:
            layers += layer.children
            found |= dict.fromkeys([] if layer.exclude else layer.collection.objects)
    return [target for target in found if colouring.holds_gaussians(target) and not target.hide_render]


def _from_world(context: Context, axes: str, path: Path) -> arrays.Floats:
    if axes not in AXES:
        raise errors.InputError(f"There are no axes called {axes!r}: choose one of {', '.join(AXES)}.")
    if axes != "CAPTURE":  # Blender stands an SPZ upright, and takes a PLY as it is
        return Y_DOWN if axes == "VIEWER" or path.suffix.lower() == ".spz" else np.eye(4)
    held = Holdings.of(context, api.current_link(context))
    return np.linalg.inv(placing.to_world(held.rest, held.built))


def _invertible(matrix: arrays.Floats) -> bool:
    return np.linalg.matrix_rank(matrix[:3, :3].astype(np.float32)) == 3


def _moves(target: Object) -> bool:
    if not (animation := target.animation_data):
        return False
    keys = anim_utils.action_get_channelbag_for_slot(animation.action, animation.action_slot)
    paths = (curve.data_path.removeprefix("delta_") for curve in (*animation.drivers, *(keys.fcurves if keys else ())))
    return any(path.startswith(("location", "rotation_", "scale")) for path in paths)
