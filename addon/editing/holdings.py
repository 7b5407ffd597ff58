"""Which Blender object holds each of a build's splats now, and moving splats between them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import bpy
import numpy as np
from bpy.types import Context, Object

from .. import clouds, extraction, links, placing
from ..core import arrays, errors, objects, scene

NOBODY = -1


@dataclass(frozen=True)
class Holdings:
    """A snapshot: make another after changing any cloud."""

    link: links.Link
    built: scene.Scene
    members: list[Object]  # with splats, and no copies

    @classmethod
    def of(cls, context: Context, link: links.Link) -> Self:
        members = [each for each in links.splat_objects(context.scene, link.build) if not each.get(links.COPY)]
        # Blender numbers a duplicate, which so comes after its original and counts for less.
        return cls(link, link.open(), sorted(members, key=lambda each: each.name))

    @property
    def rest(self) -> Object:
        if rest := placing.uncut(self.members):
            return rest
        raise errors.InputError("The splats that this was extracted from have been deleted: open the scene again.")

    def points(self, member: Object) -> tuple[arrays.Ints, arrays.Ints]:
        """The member's points that came from the build, and their rows there."""
        ids = clouds.column(clouds.of(member), clouds.SPLAT_ID)
        points = np.flatnonzero((ids >= 0) & (ids < len(self.built.splats)))
        return points, ids[points]

    @cached_property
    def _tables(self) -> tuple[arrays.Ints, arrays.Ints]:
        holders, object_ids = np.full(len(self.built.splats), NOBODY, np.int32), self.built.object_ids.copy()
        for number, member in reversed(list(enumerate(self.members))):
            points, rows = self.points(member)
            ids = clouds.column(clouds.of(member), clouds.OBJECT_ID)[points]
            holders[rows], object_ids[rows] = number, np.where(ids < len(self.built.tree), ids, objects.NONE)
        return holders, object_ids.clip(objects.NONE)

    @property
    def holders(self) -> arrays.Ints:
        """(N,) for each row of the build, its place in `members`, or NOBODY if it was deleted."""
        return self._tables[0]

    @property
    def object_ids(self) -> arrays.Ints:
        """(N,) as they are in Blender now."""
        return self._tables[1]

    def marked(self, member: Object, rows: arrays.Ints) -> arrays.Ints:
        """The member's points that are among these rows of the build."""
        wanted = np.zeros(len(self.built.splats), bool)
        wanted[rows] = True
        points, held = self.points(member)
        return points[wanted[held]]

    def move(self, source: Object, points: arrays.Ints, target: Object, object_ids: arrays.Ints | int) -> None:
        """Take points out of one object and into another, as parts of these objects of the build."""
        if not len(points):
            return
        matrix = placing.placement(target, self.built) @ np.linalg.inv(placing.placement(source, self.built))
        [part] = clouds.split(extraction.own_cloud(source), [points])
        clouds.put(part, clouds.OBJECT_ID, "INT", np.broadcast_to(object_ids, len(points)))
        placing.add_cloud(part, matrix, target)


def link_of(targets: list[Object]) -> links.Link:
    """The one build that all these objects belong to."""
    found = {links.of(target) if links.holds_splats(target) else None for target in targets}
    if len(found) != 1 or not (link := found.pop()):
        raise errors.InputError("Choose splat objects of one Splatpick scene.")
    return link


def require_pieces(pieces: list[Object]) -> links.Link:
    link = link_of(pieces)
    if whole := placing.uncut(pieces):
        raise errors.InputError(f"“{whole.name}” is not an extracted object: extract something from it first.")
    return link


def drop(source: Object, points: arrays.Ints) -> None:
    if len(points):
        bpy.data.batch_remove(clouds.split(extraction.own_cloud(source), [points]))
