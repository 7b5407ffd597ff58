"""Arranging tracks as parts and wholes."""

import numpy as np
from scipy.ndimage import maximum_filter

from ..core.arrays import Floats
from ..core.objects import NONE, ObjectTree
from .tracks import Track, rows_of

TWINS = 0.88  # share of each of two tracks that lies in or beside the other, from which they are one object
INSIDE = 0.7  # share of a part that must lie in its whole
APART = 0.35  # share of the smaller that two neighbours may have in common


def _containment(tracks: list[Track]) -> tuple[Floats, Floats, Floats]:
    """The shares (T, T) of each row's track that lie in each column's, and in or just beside it; and their sizes (T,).

    Masks in the same view are compared directly. Shared splats are coarser, and count as just one more view.
    """
    seen = tracks[0].seen
    roots = np.sqrt(seen.sum(0))
    vectors = rows_of([track.splats for track in tracks], [roots[track.splats] for track in tracks], len(roots))
    overlaps = (vectors @ vectors.T).toarray()
    sizes = overlaps.diagonal() + 1e-9
    overlaps /= np.array([len(track.masks) for track in tracks])[:, None]
    areas = np.repeat(overlaps.diagonal()[:, None] + 1e-9, len(tracks), 1)
    nearly = overlaps.copy()
    for view in range(len(seen)):
        present = [index for index, track in enumerate(tracks) if view in track.masks]
        if present:
            masks = np.array([tracks[index].masks[view].pixels for index in present])
            both, pairs = (masks, maximum_filter(masks, (1, 3, 3))), np.ix_(present, present)
            pixels, grown = (each.reshape(len(present), -1).astype(np.float32) for each in both)
            overlaps[pairs] += pixels @ pixels.T
            nearly[pairs] += pixels @ grown.T
            areas[pairs] += pixels.sum(1, keepdims=True)
    return overlaps / areas, nearly / areas, sizes


def compatible(tracks: list[Track]) -> list[Track]:
    """The best supported tracks that fit in one tree. A twin hands its masks to the one that is kept."""
    tracks = sorted((track for track in tracks if len(track.splats)), key=lambda track: -track.support)
    if not tracks:
        return []
    inside, nearly, _ = _containment(tracks)
    supports, kept = np.array([track.support for track in tracks]), np.zeros(0, int)
    for index, track in enumerate(tracks):
        less, more = np.sort([inside[index][kept], inside[:, index][kept]], 0)
        alike = np.minimum(nearly[index][kept], nearly[:, index][kept])
        # A speck cannot contradict a table, and two well supported tracks, such as walls at a corner, both stay.
        clashes = (more > APART) & (more < INSIDE) & (less > 0.2) & (supports[kept] > 1.7 * supports[index])
        if alike.max(initial=0) > TWINS:
            tracks[kept[alike.argmax()]].absorb(track)
        elif not clashes.any():
            kept = np.append(kept, index)
    return [tracks[index] for index in kept]


def arrange(tracks: list[Track]) -> tuple[list[Track], ObjectTree]:
    """The tracks, largest first, with the smallest one that holds each as its parent.

    That one's own wholes must hold it too. If some masks of a table run over a shoe, the shoe is still no part of it.
    """
    if not tracks:
        return [], ObjectTree(np.zeros(0, np.int32))
    inside, _, sizes = _containment(tracks)
    order, parents = np.argsort(-sizes), np.full(len(tracks), NONE, np.int32)
    lineages: list[list[int]] = []
    for node, row in enumerate(inside[np.ix_(order, order)]):
        holders = [whole for whole in np.flatnonzero(row[:node] > INSIDE) if row[lineages[whole]].min() > APART]
        parents[node] = max(holders, default=NONE)
        lineages.append([node, *lineages[holders[-1]]] if holders else [node])
    return [tracks[index] for index in order], ObjectTree(parents)
