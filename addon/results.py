"""The sidebar's list of objects. It lives on the window manager, and so stays out of the .blend and its undo stack."""

from collections.abc import Sequence
from typing import Any

import bpy
import bpy.utils.previews
import numpy as np
from bpy.props import BoolProperty, CollectionProperty, FloatProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Context, PropertyGroup

from .core import answers, objects, scene
from .links import Link

_thumbnails: bpy.utils.previews.ImagePreviewCollection | None = None
_names: dict[tuple[str, int], str] = {}  # by build and object: the last text that found it, or the user's own name


def _redraw(self: Any, context: Context) -> None:
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()


def _renamed(row: Any, context: Context) -> None:
    _names[shown().build, row.object_id] = row.name


class Row(PropertyGroup):
    name: StringProperty(name="Name", description="The name that it gets when extracted", update=_renamed)
    object_id: IntProperty()
    depth: IntProperty()  # how many wholes above it are listed
    outermost: IntProperty()  # the ID of the object that it is part of, or its own
    score: FloatProperty(default=-1)  # negative outside a search
    matches: BoolProperty(default=True)  # false if it is only the nearest thing


class Listing(PropertyGroup):
    build: StringProperty()
    title: StringProperty()
    rows: CollectionProperty(type=Row)
    index: IntProperty(name="Object", description="Click to highlight, double-click to rename", update=_redraw)
    trail: IntProperty(default=-1)  # the innermost object visited, which a step down heads for
    highlight: BoolProperty(
        name="Highlight", description="Mark the listed object in the viewport", default=True, update=_redraw
    )


CLASSES = (Row, Listing)


def shown() -> Any:
    return bpy.context.window_manager.splatpick  # type: ignore[attr-defined]


def listing(link: Link | None) -> Any:
    """The list, if it is about this build."""
    return shown() if link and shown().build == link.build else None


def active(link: Link | None) -> Any:
    listed = listing(link)
    return listed.rows[listed.index] if listed and 0 <= listed.index < len(listed.rows) else None


def unfolded(listed: Any) -> list[bool]:
    """Which rows to show. Parts outnumber objects, so an object's appear only while one of them is active."""
    parts = {index: row.outermost for index, row in enumerate(listed.rows) if row.outermost != row.object_id}
    return [index not in parts or parts[index] == parts.get(listed.index) for index in range(len(listed.rows))]


def keep(link: Link, *found: answers.Answer) -> None:
    """List each text's matches, or else what comes nearest."""
    missed = ", ".join(f"“{answer.text}”" for answer in found if not answer.matches)
    texts = ", ".join(f"“{answer.text}”" for answer in found)
    count = sum(len(answer.matches) for answer in found)
    _begin(link, f"No match for {missed}" if missed else f"Matches for {texts}: {count}")
    for answer in sorted(found, key=lambda answer: not answer.matches):
        for match in answer.matches or answer.nearest:
            if answer.matches:
                _names[link.build, match.object_id] = answer.text
            row = _add(link, match.object_id)
            row.score, row.matches = match.score, bool(answer.matches)


def browse(link: Link, built: scene.Scene, chosen: int | None = None) -> None:
    """List all objects, things before backgrounds and the large first, each whole above its parts."""
    tree, traits = built.tree, built.bags.traits
    counts = tree.counts(built.object_ids)
    order = [
        node for node in np.lexsort((-counts, ~traits.things.astype(bool))).tolist() if counts[node] or node == chosen
    ]
    ranks = {node: rank for rank, node in enumerate(order)}
    order.sort(key=lambda node: [ranks.get(whole, -1) for whole in reversed(tree.lineages[node])])
    owners = {node: traits.outermost(tree.lineages[node]) for node in order}
    listed = _begin(link, f"Objects: {sum(not traits.is_group(node) for node in set(owners.values()))}")
    for node, owner in owners.items():
        kind = "Group" if traits.is_group(node) else "Object" if traits.things[node] else "Background"
        row = _add(link, node, kind if owner == node else "Part")
        row.depth, row.outermost = len(tree.lineages[node]) - 1, owner
    listed.index = order.index(chosen) if chosen in ranks else 0


def go_to(link: Link, built: scene.Scene, object_id: int, trail: int) -> None:
    """Make this the active row, and list all objects if it has none."""
    ids: Sequence[int] = [row.object_id for row in listing(link).rows] if listing(link) else []
    if object_id in ids:
        shown().index = ids.index(object_id)
    else:
        browse(link, built, object_id)
    shown().trail = trail


def learn(link: Link, names: dict[int, str]) -> None:
    _names.update({(link.build, object_id): name for object_id, name in names.items()})


def name(link: Link, object_id: int, kind: str = "Object") -> str:
    return _names.get((link.build, object_id)) or f"{kind} {object_id}"


def icon(link: Link, object_id: int) -> int:
    """The icon ID of an object's thumbnail, or 0. Blender reads the picture when it is first drawn."""
    global _thumbnails
    if _thumbnails is None:
        _thumbnails = bpy.utils.previews.new()
    path = scene.thumbnail_path(link.folder, object_id)
    if str(path) not in _thumbnails and object_id != objects.NONE and path.is_file():
        _thumbnails.load(str(path), str(path), "IMAGE")
    return _thumbnails[str(path)].icon_id if str(path) in _thumbnails else 0


def clear() -> None:
    global _thumbnails
    if _thumbnails is not None:
        bpy.utils.previews.remove(_thumbnails)
    _thumbnails = None
    _names.clear()
    shown().build = ""
    shown().rows.clear()


def attach() -> None:
    bpy.types.WindowManager.splatpick = PointerProperty(type=Listing)  # type: ignore[attr-defined]


def detach() -> None:
    del bpy.types.WindowManager.splatpick  # type: ignore[attr-defined]


def _begin(link: Link, title: str) -> Any:
    listed = shown()
    listed.rows.clear()
    listed.build, listed.title, listed.index, listed.trail = link.build, title, 0, objects.NONE
    return listed


def _add(link: Link, object_id: int, kind: str = "Object") -> Any:
    row = shown().rows.add()
    row.object_id = row.outermost = object_id
    row.name = name(link, object_id, kind)
    return row
