"""Moving through a scene's objects without typing. The place is the active row of the sidebar's list."""

from typing import Any

import numpy as np
from bpy.types import Context
from mathutils import Vector

from . import highlight, links, picking, results, selection, viewport
from .core import corrections, errors, objects


def browse(context: Context) -> None:
    """List all objects in the sidebar."""
    link = links.required(context)
    corrected = corrections.load_corrections(link.directory, built := link.open())
    results.learn(link, corrected.names)
    results.browse(link, corrected.applied_to(built))


def pick(context: Context, origin: Vector, direction: Vector) -> int | None:
    """Make the object on this ray the sidebar's active row, and return its ID."""
    hit = picking.pick(context, Vector(origin[:]), Vector(direction[:]))
    if not hit:
        return None
    link = links.of(hit.target)
    built = link.open()
    if not 0 <= hit.object_id < len(built.tree):
        return None
    if links.current(context) != link:
        selection.select(context, [hit.target])
    object_id = built.bags.traits.outermost(built.tree.lineages[hit.object_id])
    results.go_to(link, built, object_id, hit.object_id)
    return object_id


def step(context: Context, up: bool) -> int | None:
    """Go from the active row to its whole, or to a part: the one last picked or left, else the largest."""
    link, row = _active_row(context)
    built = link.open()
    lineages, trail = built.tree.lineages, results.shown().trail
    if not (0 <= trail < len(lineages) and row.object_id in lineages[trail]):
        trail = row.object_id
    if up:
        object_id = int(built.tree.parents[row.object_id])
    else:
        parts, counts = built.tree.parts(row.object_id).tolist(), built.tree.counts(built.object_ids)
        object_id = max(parts, key=lambda part: (part in lineages[trail], counts[part]), default=objects.NONE)
    if object_id == objects.NONE:
        return None
    results.go_to(link, built, object_id, trail)
    return object_id


def frame(context: Context) -> None:
    """Fill the viewport with the active row's object."""
    link, row = _active_row(context)
    link.require_folder()
    context.view_layer.update()
    if not (groups := highlight.points(context, link, row.object_id)):
        raise errors.InputError(f"“{row.name}” is hidden, or has been deleted.")
    viewport.frame(context, *highlight.bounds(np.concatenate(groups)))


def _active_row(context: Context) -> tuple[links.Link, Any]:
    link = links.required(context)
    if row := results.active(link):
        return link, row
    raise errors.InputError("Search, browse or pick an object first.")
