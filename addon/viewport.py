"""Moves 3D viewports, and turns a click in one into a ray."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from bpy.types import Context, Event
from bpy_extras import view3d_utils
from mathutils import Matrix, Vector

from .core import arrays

MARGIN = 1.4
SUBJECT = 2.0  # how far a camera of an upright scene typically is from what it shows


def spaces(context: Context) -> Iterator[Any]:
    """The viewport that the user is in, or else all those on the screen."""
    areas = [context.area] if context.area and context.area.type == "VIEW_3D" else getattr(context.screen, "areas", [])
    return (area.spaces.active for area in areas if area.type == "VIEW_3D")


def frame(context: Context, low: arrays.Floats, high: arrays.Floats) -> None:
    for space in spaces(context):
        view = space.region_3d
        if view.view_perspective == "CAMERA":
            view.view_rotation, view.view_perspective = view.view_matrix.inverted().to_quaternion(), "PERSP"
        view.view_location = (low + high) / 2
        view.view_distance = max(MARGIN * float(np.linalg.norm(high - low)) * space.lens / 50, 10 * space.clip_start)


def stand_at(context: Context, camera: arrays.Floats) -> None:
    """Look from where a camera with this matrix stands. Splats look right only from near their photos."""
    rotation = Matrix(camera.tolist()).to_quaternion()
    for space in spaces(context):
        view = space.region_3d
        if view.view_perspective != "CAMERA":
            view.view_perspective, view.view_rotation, view.view_distance = "PERSP", rotation, SUBJECT
            view.view_location = camera[:3, 3] - SUBJECT * camera[:3, 2]


def follow(context: Context, scaling: Matrix) -> None:
    """Keep the picture as it was before the world was scaled."""
    for space in spaces(context):
        space.region_3d.view_location = scaling @ space.region_3d.view_location
        space.region_3d.view_distance *= scaling.median_scale


def ray(context: Context, event: Event) -> tuple[Vector, Vector] | None:
    """The origin and direction of the ray under the mouse. None if that is not over the picture itself."""
    under = [
        region
        for region in context.area.regions
        if 0 <= event.mouse_x - region.x < region.width and 0 <= event.mouse_y - region.y < region.height
    ]
    if not under or any(region.type in ("UI", "TOOLS", "HEADER") for region in under) or under[-1].type != "WINDOW":
        return None
    place = under[-1], under[-1].data, (event.mouse_x - under[-1].x, event.mouse_y - under[-1].y)
    return view3d_utils.region_2d_to_origin_3d(*place), view3d_utils.region_2d_to_vector_3d(*place)
