"""Cuts objects out of a build's point clouds, as those are now: moved, duplicated, edited or cut before."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Object, PointCloud
from mathutils import Vector

from . import clouds, links
from .core import arrays, objects

STRAYS = 1.0  # percent of an object's splats that may lie beyond each side of it


def extract(
    sources: list[Object], tree: objects.ObjectTree, wanted: Sequence[int], name: str, copy: bool = False
) -> list[Object]:
    """The objects that hold the wanted IDs and nothing else, in their order.

    A source that holds more is cut. One that does not, such as a match or a part extracted earlier, is returned as
    it is. With `copy`, the sources stay whole and every object is new.
    """
    ranks = np.full(len(tree) + 1, objects.NONE, np.int32)  # by object ID, its place in `wanted`
    for rank, object_id in enumerate(wanted):
        ranks[tree.members([object_id])] = rank
    found: list[tuple[int, Object]] = []
    for copies in False, True:  # earlier copies count only once the originals are gone
        for source in [] if found else [source for source in sources if bool(source.get(links.COPY)) == copies]:
            owners = per_point(source, ranks)
            present = np.unique(owners[owners != objects.NONE]).tolist()
            groups = [np.flatnonzero(owners == rank) for rank in present]
            if groups and len(groups[0]) == len(owners) and not copy:
                found.append((present[0], source))
            elif groups:
                for rank, piece in zip(present, _cut(source, groups, name, copy)):
                    piece[links.EXTRACTED] = wanted[rank]
                    found.append((rank, piece))
    return [piece for _, piece in sorted(found, key=lambda pair: pair[0])]


def per_point(source: Object, table: np.ndarray) -> np.ndarray:
    """Each point's entry in a table by object ID. IDs that the table lacks get its last entry, as NONE does."""
    return table[clouds.column(clouds.of(source), clouds.OBJECT_ID).clip(objects.NONE, len(table) - 1)]


def own_cloud(source: Object) -> PointCloud:
    """The object's cloud, after making sure that no other object shares it."""
    if source.data.users > 1 or not source.data.is_editable:
        source.data = source.data.copy()
    return clouds.of(source)


def _cut(source: Object, groups: Sequence[arrays.Ints], name: str, copy: bool) -> list[Object]:
    if copy:
        parts = [clouds.subset(clouds.of(source), rows) for rows in groups]
    else:
        parts = clouds.split(own_cloud(source), groups)
    pieces = []
    for cloud in parts:
        piece = source.copy()  # with its parent, transform, modifiers and properties
        piece.data = cloud
        piece.name = cloud.name = name
        piece.hide_viewport = piece.hide_select = False
        if copy:
            piece[links.COPY] = True
        for collection in source.users_collection:
            collection.objects.link(piece)
        # Keys and constraints place the origin, so with another origin they would carry the piece away.
        if not (source.animation_data or source.constraints):
            _put_origin_at_base(piece, np.array(source.matrix_world))
        pieces.append(piece)
    return pieces


def _put_origin_at_base(piece: Object, to_world: arrays.Floats) -> None:
    position = piece.data.attributes["position"]
    means = clouds.read(position)
    sample = means[:: max(1, len(means) // 20_000)] @ to_world[:3, :3].T
    low, high = np.percentile(sample, [STRAYS, 100 - STRAYS], axis=0)
    base = np.linalg.pinv(to_world[:3, :3]) @ [*(low[:2] + high[:2]) / 2, low[2]]  # in the piece's own axes
    clouds.write(position, means - base.astype(np.float32))
    piece.location += piece.matrix_basis.to_3x3() @ Vector(base)
