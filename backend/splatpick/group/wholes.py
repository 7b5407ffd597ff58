"""Wholes that SAM offers too seldom, or too differently each time, to make a track: a table with its legs, a lawn.

Their pieces do have tracks, and now and then one mask covers several of them.
"""

from dataclasses import replace
from itertools import groupby

import numpy as np
from scipy.sparse.csgraph import connected_components

from ..core.arrays import Bools, Floats, Ints
from ..core.grouping import Grouping
from ..core.objects import NONE, ObjectTree
from .masks import SMALLEST, Mask

# Shares of the views that see two pieces in which one mask must cover both
SECTORS = 0.35  # for backgrounds
FIRM, LOOSE = 0.25, 0.08  # for things; each gives a whole, and a search picks the one that its text means
LEAST_SUPPORT = 1.2  # the summed quality of those masks, so that one never suffices
COVERED = 0.6  # share of a piece that a mask must hold
TIGHT = 0.7  # share of a mask that its things must fill, or it is a background's that runs over them


def with_wholes(grouping: Grouping, masks: list[Mask], seen: Floats) -> Grouping:
    """`masks` are all that SAM offered, and `seen`, (views, N), the pixels that each splat draws."""
    for things, least in (False, SECTORS), (True, FIRM), (True, LOOSE):
        pieces = _outermost(grouping, things)
        bonds = _bonds(grouping, pieces, masks, seen, things)
        count, groups = connected_components(bonds > least, directed=False)
        wholes = [np.flatnonzero(pieces)[groups[pieces] == group] for group in range(count)]
        grouping = _inserted(grouping, [parts for parts in wholes if len(parts) > 1], things)
    return grouping


def _outermost(grouping: Grouping, things: bool) -> Bools:
    """(M,) the things that are part of no thing, or the backgrounds that are part of nothing."""
    tree = grouping.tree
    if not things:
        return ~grouping.things & (tree.parents == NONE)
    return grouping.things & ~tree.members(np.flatnonzero(grouping.things))[tree.parents]


def _bonds(grouping: Grouping, pieces: Bools, masks: list[Mask], seen: Floats, tight: bool) -> Floats:
    """(M, M) how often one mask covers both of two pieces."""
    count = len(pieces)
    holders = [next((node for node in lineage if pieces[node]), count) for lineage in grouping.tree.lineages]
    owners = np.array([*holders, count])[grouping.object_ids]
    areas = np.array([np.bincount(owners, pixels, count + 1)[:count] for pixels in seen])
    visible = areas > np.clip(0.15 * areas.max(0), SMALLEST, 100)
    support = np.zeros((count, count))
    for view, masks_of_view in groupby(sorted(masks, key=lambda mask: mask.view), lambda mask: mask.view):
        best = np.zeros_like(support)
        for mask in masks_of_view:
            inside = np.bincount(owners[mask.splats], mask.weights, count + 1)[:count]
            covered = np.flatnonzero(visible[view] & (inside > COVERED * areas[view]))
            if not tight or inside[covered].sum() > TIGHT * mask.weights.sum():
                best[np.ix_(covered, covered)] = np.maximum(best[np.ix_(covered, covered)], mask.quality)
        support += best
    return np.where(support > LEAST_SUPPORT, support / (visible.T.astype(float) @ visible + 1), 0)


def _inserted(grouping: Grouping, wholes: list[Ints], things: bool) -> Grouping:
    """Each list of parts gets a whole, which has no mask and no splat of its own, and stands just before them."""
    count, firsts = len(grouping.tree), np.array([parts[0] for parts in wholes], int)
    parents = np.append(grouping.tree.parents, grouping.tree.parents[firsts])
    for whole, parts in enumerate(wholes, count):
        parents[parts] = whole
    order = np.insert(np.arange(count), firsts, np.arange(count, len(parents)))
    renamed = np.append(np.argsort(order), NONE).astype(np.int16)
    stand_ins = np.column_stack([grouping.stand_ins[:, :count], grouping.stand_ins[:, parents[count:]]])
    return replace(
        grouping,
        tree=ObjectTree(renamed[parents[order]].astype(np.int32)),
        object_ids=renamed[grouping.object_ids].astype(np.int32),
        agreement=np.insert(grouping.agreement, firsts, 0),
        things=np.insert(grouping.things, firsts, things),
        labels=renamed[grouping.labels],
        stand_ins=renamed[np.column_stack([stand_ins[:, order], grouping.stand_ins[:, -1]])],
    )
