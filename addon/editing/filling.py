"""Mending the surfaces that objects stood on, and closing the objects' own bases."""

import bpy
import numpy as np
from bpy.types import Context, Object

from .. import api, clouds, links, placing, returning
from ..core import arrays, edits, errors, messages, objects, splats
from ..flows import Steps
from . import grids, proxies
from .holdings import NOBODY, Holdings, drop, require_pieces
from .steps import again, ask, leave_edit_mode

MOST_LEFT = 0.1  # of an object's splats, for it to count as deleted
SURFACE, CAP = "splat_fill", "splat_cap"  # attributes that mark the new splats


def filling(context: Context, pieces: list[Object], cap: bool = True) -> Steps[int]:
    """Fill beneath these objects or, given none, beneath all that were deleted. Returns how many had a surface."""
    link = require_pieces(pieces) if pieces else api.current_link(context)
    leave_edit_mode()
    held = Holdings.of(context, link)
    gone = _gone(held, pieces)
    uids, bodies = _holes(held, pieces, gone) if pieces else ([], _deleted(held))
    if not bodies:
        raise errors.InputError("Nothing has left a hole: select an object that was extracted without Copy.")
    holes = edits.Holes(np.concatenate(bodies), np.cumsum([len(body) for body in bodies]), gone)
    mends = yield from ask(messages.Fill, link, holes, edits.Mend, len(bodies))
    leave_edit_mode()
    owners = [again(uid) for uid in uids]
    for mend in mends:
        _mend(Holdings.of(bpy.context, link), mend, owners)
    for piece, mend in zip(owners, mends) if cap else []:
        if len(mend.cap):
            drop(piece, _flagged(piece, CAP))
            _add(Holdings.of(bpy.context, link), mend.cap, piece[links.EXTRACTED], piece, CAP)
    return sum(bool(len(mend.patch)) for mend in mends)


def removing(context: Context, pieces: list[Object]) -> Steps[int]:
    """Delete these objects, and fill beneath them. Returns how many had a surface."""
    held, uids = Holdings.of(context, require_pieces(pieces)), [piece.session_uid for piece in pieces]
    leave_edit_mode()
    filled = (yield from filling(context, pieces, cap=False)) if _holes(held, pieces, _gone(held, pieces))[0] else 0
    for piece in [again(uid) for uid in uids]:
        for child in piece.children:
            if child.get(proxies.ROLE):
                returning.delete(child)
        returning.delete(piece)
    return filled


def _gone(held: Holdings, leaving: list[Object]) -> arrays.Bools:
    """The rows of the build that nothing holds in their old places, once these objects have left too."""
    gone, home = np.ones(len(held.built.splats), bool), placing.to_world(held.rest, held.built)
    for member in held.members:
        rows = held.points(member)[1]
        if member not in leaving and len(rows):
            means = held.built.splats.means[grids.few(rows)]
            change = np.linalg.inv(home) @ placing.to_world(member, held.built) - np.eye(4)
            if np.abs(means @ change[:3, :3].T + change[:3, 3]).mean() < 0.01 * grids.size(means):
                gone[rows] = False
    # What an earlier patch replaced is still a part of its surface, and never hid that from the photos.
    classes = held.object_ids - objects.NONE
    standing = 2 * np.bincount(classes, gone) < np.bincount(classes)
    return gone & ~((held.holders == NOBODY) & standing[classes])


def _holes(held: Holdings, pieces: list[Object], gone: arrays.Bools) -> tuple[list[int], list[arrays.Ints]]:
    """The `session_uid` and the rows of each piece that leaves a hole, as a copy does not."""
    bodies = {piece.session_uid: np.unique(held.points(piece)[1]) for piece in pieces}
    bodies = {uid: rows for uid, rows in bodies.items() if 2 * gone[rows].sum() > len(rows)}
    return list(bodies), list(bodies.values())


def _deleted(held: Holdings) -> list[arrays.Ints]:
    tree, ids, missing = held.built.tree, held.object_ids, held.holders == NOBODY
    deleted = (tree.counts(ids[~missing]) < MOST_LEFT * tree.counts(ids)) & held.built.bags.traits.things.astype(bool)
    wholes = [node for node in np.flatnonzero(deleted).tolist() if not deleted[list(tree.lineages[node][1:])].any()]
    return [np.flatnonzero(tree.select([node], ids) & missing) for node in wholes]


def _mend(held: Holdings, mend: edits.Mend, owners: list[Object]) -> None:
    if not len(mend.patch):
        return
    holders = held.holders[held.object_ids == mend.support]
    holders = holders[holders != NOBODY]
    ground = held.members[np.bincount(holders).argmax()] if len(holders) else held.rest
    stale = np.union1d(mend.cleared, mend.strays)
    for number in np.unique(held.holders[stale]):
        if number != NOBODY and held.members[number] not in (ground, *owners):
            drop(held.members[number], held.marked(held.members[number], stale))
    drop(ground, np.union1d(held.marked(ground, stale), _overlaid(held, ground, mend.patch)))
    _add(held, mend.patch, mend.support, ground, SURFACE)


def _overlaid(held: Holdings, ground: Object, patch: splats.Splats) -> arrays.Ints:
    """The points of earlier patches that this one replaces, or they would show through with their shadows."""
    if not len(points := _flagged(ground, SURFACE)):
        return points
    back = np.linalg.inv(placing.placement(ground, held.built))
    earlier = clouds.drawn(clouds.of(ground), 1)[points]
    found = grids.neighbours(earlier.means @ back[:3, :3].T + back[:3, 3], patch.means, 2 * float(patch.scales.max()))
    return points[(found >= 0) & (patch.opacities[found] > 0.7 * earlier.opacities)]


def _flagged(target: Object, flag: str) -> arrays.Ints:
    attribute = target.data.attributes.get(flag)
    return np.flatnonzero(clouds.read(attribute) if attribute else [])


def _add(held: Holdings, new: splats.Splats, object_id: int, target: Object, flag: str) -> None:
    """Add splats, given in the capture's coordinates, under IDs that no other has."""
    members = links.splat_objects(bpy.context.scene, held.link.build)
    last = max(clouds.column(clouds.of(member), clouds.SPLAT_ID).max(initial=0) for member in members)
    cloud = clouds.create(flag, new, np.full(len(new), object_id))
    clouds.put(cloud, clouds.SPLAT_ID, "INT", max(last + 1, len(held.built.splats)) + np.arange(len(new)))
    clouds.put(cloud, flag, "BOOLEAN", np.ones(len(new), bool))
    placing.add_cloud(cloud, placing.placement(target, held.built), target)
