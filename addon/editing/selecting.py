"""Correcting which splats an extracted object has. Splats only change hands, so an unmoved scene looks the same."""

import re

import numpy as np
from bpy.types import Context, Object

from .. import api, clouds, links, results, returning
from ..core import arrays, corrections, errors, objects
from . import grids
from .holdings import NOBODY, Holdings, link_of, require_pieces
from .steps import leave_edit_mode

REACH = 0.02  # of an object's size
GAP = 0.04  # likewise, the least that parts a floater from it
SPECK = 0.03  # the share of an object's splats below which a part that floats is a floater


def grow(context: Context, piece: Object, reach: float = REACH) -> int:
    """Take in the splats that lay within `reach`, a share of its size, of the object. Returns how many."""
    held = _holdings(context, [piece])
    means, own = held.built.splats.means, held.points(piece)[1]
    near = grids.neighbours(means, means[own], reach * _size(held, own)) >= 0
    near[own] = False
    for number, member in enumerate(held.members):
        if len(rows := np.flatnonzero(near & (held.holders == number))):
            held.move(member, held.marked(member, rows), piece, piece[links.EXTRACTED])
    return int((near & (held.holders != NOBODY)).sum())


def shrink(context: Context, piece: Object, reach: float = REACH) -> int:
    """Give the splats that lay within `reach` of another object to that one. Returns how many."""
    held = _holdings(context, [piece])
    points, own = held.points(piece)
    beside = _beside(held, own, own, reach * _size(held, own))
    return _give_away(held, piece, points[beside >= 0], beside[beside >= 0])


def drop_floaters(context: Context, piece: Object, gap: float = GAP) -> int:
    """Give back the small groups of splats that lie apart from the object. Returns how many."""
    held = _holdings(context, [piece])
    points, own = held.points(piece)
    size, splats = _size(held, own), held.built.splats
    # A thin thing is a string of few, long splats, which must still touch.
    cell = max(gap * size / 1.5, 1.5 * float(np.median(splats.scales[grids.few(own)].max(1))))
    islands = grids.islands(splats.means[own], cell)
    counts = np.bincount(islands)
    loose = (counts < min(SPECK * len(own), float(counts.max())))[islands]
    return _give_away(held, piece, points[loose], _beside(held, own[loose], own, REACH * size))


def merge(context: Context, piece: Object, others: list[Object]) -> Object:
    """Make other extracted objects parts of this one. Each takes the place against it that it had in the capture."""
    others = [other for other in dict.fromkeys(others) if other != piece]
    if not others:
        raise errors.InputError("Select two or more extracted objects to merge.")
    held = _holdings(context, [piece, *others])
    for other in others:
        _take(held, other, np.arange(len(other.data.points)), piece)
    for other in others:
        returning.delete(other)
    api.select(context, [piece])
    return piece


def add_points(context: Context, source: Object, piece: Object) -> int:
    """Move the points that are selected in `source` into an extracted object. Returns how many."""
    link_of([source, piece])
    if source == piece or source.get(links.COPY):
        raise errors.InputError(f"“{source.name}” is a copy, or that object itself: select the points in another.")
    held = _holdings(context, [piece])
    return _take(held, source, _selected(source), piece)


def remove_points(context: Context, piece: Object) -> int:
    """Give the points that are selected in an extracted object back to the scene. Returns how many."""
    held = _holdings(context, [piece])
    chosen, (points, own) = _selected(piece), held.points(piece)
    beside, known = np.full(len(piece.data.points), -1), np.isin(points, chosen)
    beside[points[known]] = _beside(held, own[known], own, REACH * _size(held, own))
    return _give_away(held, piece, chosen, beside[chosen])


def save_corrections(context: Context) -> corrections.Corrections:
    """Store in the scene folder which object each splat now belongs to, and the extracted objects' names."""
    leave_edit_mode()
    held = Holdings.of(context, api.current_link(context))
    directory, built = held.link.directory, held.built
    names = {
        member[links.EXTRACTED]: name
        for member in reversed(held.members)
        if 0 <= member.get(links.EXTRACTED, objects.NONE) < len(built.tree)
        and not re.fullmatch(r"Object \d+", name := re.sub(r"\.\d{3,}$", "", member.name))
    }
    rows = np.flatnonzero(held.holders != NOBODY)
    now = corrections.Corrections(rows, held.object_ids[rows], names)
    both = corrections.load_corrections(directory, built).updated(now, built)
    corrections.save_corrections(directory, built, both)
    results.learn(held.link, both.names)
    return both


def _holdings(context: Context, pieces: list[Object]) -> Holdings:
    link = require_pieces(pieces)
    if copy := next((piece for piece in pieces if piece.get(links.COPY)), None):
        raise errors.InputError(f"“{copy.name}” is a copy: extract it without Copy to correct it.")
    leave_edit_mode()
    return Holdings.of(context, link)


def _size(held: Holdings, rows: arrays.Ints) -> float:
    if not len(rows):
        raise errors.InputError("The object has none of the scene's splats left.")
    return grids.size(held.built.splats.means[grids.few(rows)])


def _selected(source: Object) -> arrays.Ints:
    selection = source.data.attributes.get(".selection")  # without one, Blender shows all points as selected
    chosen = np.flatnonzero(clouds.read(selection) > 0) if selection else np.arange(len(source.data.points))
    if len(chosen) in (0, len(source.data.points)):
        raise errors.InputError(f"Select some of the points of “{source.name}” in Edit Mode, but not all.")
    return chosen


def _beside(held: Holdings, rows: arrays.Ints, own: arrays.Ints, reach: float) -> arrays.Ints:
    """For each of these rows of the build, a row near it that is not among `own`, or -1."""
    theirs = np.ones(len(held.built.splats), bool)
    theirs[own] = False
    others, means = np.flatnonzero(theirs), held.built.splats.means
    return np.append(others, -1)[grids.neighbours(means[rows], means.take(others, axis=0), reach)]


def _take(held: Holdings, source: Object, points: arrays.Ints, piece: Object) -> int:
    match = piece[links.EXTRACTED]
    ids = clouds.column(clouds.of(source), clouds.OBJECT_ID)[points].clip(objects.NONE, len(held.built.tree))
    held.move(source, points, piece, np.where(held.built.tree.select([match], ids), ids, match))
    return len(points)


def _give_away(held: Holdings, piece: Object, points: arrays.Ints, beside: arrays.Ints) -> int:
    """Each point joins the row beside it. Without one it goes to the uncut splats, as a part of no object."""
    if len(points) == len(piece.data.points):
        raise errors.InputError(f"That would leave nothing of “{piece.name}”.")
    ids = np.where(beside < 0, objects.NONE, held.object_ids[beside])
    ids[held.built.tree.select([piece[links.EXTRACTED]], ids)] = objects.NONE  # or a search would bring it back
    homes = np.where(beside < 0, NOBODY, held.holders[beside])
    if (homes == NOBODY).any():
        homes[homes == NOBODY] = held.members.index(held.rest)
    left = np.arange(len(piece.data.points))  # the numbers that the points still in it had at first
    for number in np.unique(homes):
        going = np.searchsorted(left, points[homes == number])
        held.move(piece, going, held.members[number], ids[homes == number])
        left = np.delete(left, going)
    return len(points)
