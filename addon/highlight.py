"""Marks the listed object in the viewport with an overlay, which touches no data of the file."""

from functools import lru_cache
from itertools import product
from typing import Any

import bpy
import gpu
import numpy as np
from bpy.types import Context, Depsgraph, Object
from gpu_extras.batch import batch_for_shader
from mathutils import Vector

from . import clouds, extraction, links, results
from .core import arrays, errors, objects, scene

MOST = 4000  # dots on each Blender object
COLOUR = 0.1, 0.9, 1.0
EDGES = [(a, a | bit) for a in range(8) for bit in (1, 2, 4) if not a & bit]

marks: list[Vector] = []  # points of the world that the user has clicked
_handler: Any = None
_points: dict[tuple[int, int], arrays.Floats] = {}  # by a cloud's session_uid and an object's ID, in its own axes


def points(context: Context, link: links.Link, object_id: int) -> list[arrays.Floats]:
    """For each visible Blender object that holds some of this object, a sample of those splats' places in the world."""
    found: list[arrays.Floats] = []
    for target in links.splat_objects(context.scene, link.build):
        if target.visible_get() and target.mode == "OBJECT" and len(own := _sample(target, link, object_id)):
            matrix = np.array(target.matrix_world, np.float32)
            found.append(own @ matrix[:3, :3].T + matrix[:3, 3])
    return found


def bounds(places: arrays.Floats) -> arrays.Floats:
    """(2, 3) the low and the high corner, without strays."""
    return np.percentile(places, [extraction.STRAYS, 100 - extraction.STRAYS], axis=0)


def draw() -> None:
    context = bpy.context
    scale = context.preferences.system.ui_scale or 1
    if marks:
        _draw_dots(marks, 10 * scale, 1)
    if not (results.shown().highlight and results.shown().rows):
        return
    if context.space_data and not context.space_data.overlay.show_overlays:  # type: ignore[attr-defined]
        return
    link = links.current(context)
    if not (row := results.active(link)):
        return
    try:
        groups = points(context, link, row.object_id)
    except errors.SplatpickError:  # the panel says what is missing
        return
    lines = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    gpu.state.blend_set("ALPHA")
    for places in groups:
        _draw_dots(places, 2 * scale, 0.35)
        lines.uniform_float("color", (*COLOUR, 0.9))
        lines.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
        lines.uniform_float("lineWidth", 1.5 * scale)
        batch_for_shader(lines, "LINES", {"pos": list(product(*bounds(places).T.tolist()))}, indices=EDGES).draw(lines)
    gpu.state.blend_set("NONE")


def forget() -> None:
    _points.clear()
    _tree.cache_clear()


def notice(depsgraph: Depsgraph) -> None:
    if _points and any(update.is_updated_geometry for update in depsgraph.updates):
        _points.clear()


def attach() -> None:
    global _handler
    _handler = bpy.types.SpaceView3D.draw_handler_add(draw, (), "WINDOW", "POST_VIEW")


def detach() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handler, "WINDOW")


def _draw_dots(places: Any, size: float, alpha: float) -> None:
    dots = gpu.shader.from_builtin("POINT_UNIFORM_COLOR")
    dots.uniform_float("color", (*COLOUR, alpha))
    gpu.state.point_size_set(size)
    batch_for_shader(dots, "POINTS", {"pos": places}).draw(dots)
    gpu.state.point_size_set(1)


def _sample(target: Object, link: links.Link, object_id: int) -> arrays.Floats:
    key = target.data.session_uid, object_id
    if key not in _points:
        rows = np.flatnonzero(extraction.per_point(target, _tree(link).members([object_id])))
        _points[key] = clouds.read(target.data.attributes["position"])[rows[:: len(rows) // MOST + 1]]
    return _points[key]


@lru_cache(4)
def _tree(link: links.Link) -> objects.ObjectTree:
    return objects.ObjectTree(np.array(scene.open_scene(link.directory).tree.parents))  # a copy, to leave no file open
